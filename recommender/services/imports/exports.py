"""A member's whole history, as entries to write to a file."""

from collections.abc import Iterator
from typing import cast

from django.db.models import F

from recommender.formats.history import Entry
from recommender.formats.history.entries import LISTED
from recommender.formats.history.viewings import DIARY
from recommender.models import Film, ImportRow, Mark, User
from recommender.services.histories import row_viewings, rulebook
from recommender.services.histories.import_rows import by_naming, record_of, rows_of, statements_from
from recommender.services.imports.exported_films import films_that_it_is_not, record_for
from recommender.services.imports.list_exports import own_lists


def entries_of(user: User) -> Iterator[Entry]:
    """Their viewings, ratings and marks, what their unmatched rows come to, and then their lists."""
    in_order = ("film__search_keys", "film", F("watched_on").asc(nulls_first=True), "pk")
    for viewing in user.viewings.select_related("film").order_by(*in_order):
        yield Entry(
            "",
            0,
            record_for(cast(Film, viewing.film)),
            DIARY,
            site_id=viewing.film_id,
            viewing=viewing.viewed,
        )
    for rating in user.ratings.select_related("film").order_by("film__search_keys", "film"):
        yield Entry(
            "", 0, record_for(rating.film), "rated", rating.stars, rating.rated_at, site_id=rating.film_id
        )
    marks = user.marks.exclude(kind=Mark.Kind.SEEN, film__in=user.ratings.values("film"))
    for mark in marks.select_related("film").order_by("kind", "film__search_keys", "film"):
        yield Entry("", 0, record_for(mark.film), mark.kind, when=mark.marked_at, site_id=mark.film_id)
    unmatched = rows_of(user).filter(outcome__in=ImportRow.OPEN, is_film=True).exclude(status=LISTED)
    groups = by_naming(unmatched.prefetch_related("rejected", "candidates"))
    viewings = row_viewings.unplaced_viewings(user, groups)
    for naming, rows in groups.items():
        statements = statements_from(rows, user)
        film = record_of(rows[-1])
        not_these = films_that_it_is_not(rows)
        for viewed in viewings.get(naming, ()):
            yield Entry("", 0, film, DIARY, not_these=not_these, viewing=viewed)
        for said in rulebook.standing_from(statements).as_statements():
            yield Entry("", 0, film, said.kind, said.stars, said.said_at, not_these=not_these)
    yield from own_lists(user)
