from collections.abc import Iterator

from recommender.formats.history import Entry
from recommender.formats.history.writing import write_history
from recommender.formats.records import FilmRecord
from recommender.models import Film, ImportRow, Mark, User
from recommender.services.histories.rows import record_of, rows_of


def export(user: User, layout: str = "recsite") -> str:
    return write_history(_entries(user), layout)


def _entries(user: User) -> Iterator[Entry]:
    for rating in user.ratings.select_related("film").order_by("film__search_keys", "film"):
        yield Entry("", 0, _record(rating.film), "rated", rating.stars, rating.rated_at)
    marks = user.marks.exclude(kind=Mark.Kind.SEEN, film__in=user.ratings.values("film"))
    for mark in marks.select_related("film").order_by("kind", "film__search_keys", "film"):
        yield Entry("", 0, _record(mark.film), mark.kind, when=mark.marked_at)
    unmatched = rows_of(user).filter(outcome__in=ImportRow.OPEN)
    for row in {(row.key, row.status, row.stars, row.when): row for row in unmatched}.values():
        # Unmatched rows go out without ids, unless an id is all that they have.
        film = FilmRecord("", row.title, row.year) if row.title else record_of(row)
        yield Entry("", 0, film, row.status, row.stars, row.when)


def _record(film: Film) -> FilmRecord:
    return FilmRecord("", film.title, film.year, imdb_id=film.imdb_id, tmdb_id=film.tmdb_id)
