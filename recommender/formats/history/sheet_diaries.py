"""Which of a table's rows are viewings, and the notes, tags and hearts that go with them."""

from collections.abc import Sequence
from dataclasses import replace

from recommender.formats.history.dates import lacks_day, read_date
from recommender.formats.history.entries import Entry, tidy
from recommender.formats.history.formulas import unguarded
from recommender.formats.history.reviews import review_as_text
from recommender.formats.history.sources import SPREADSHEET, Source
from recommender.formats.history.statuses import tick_in
from recommender.formats.history.tags import tags_in
from recommender.formats.history.viewings import DIARY, WATCHED, with_viewing
from recommender.formats.history.writer import film_key
from recommender.formats.records import HALF_STARS
from recommender.formats.tables import Row, heading_key, to_number


def with_diary(rows: Sequence[Row], entries: Sequence[Entry], source: Source, day_first: bool) -> list[Entry]:
    read = [_with_viewing(row, entry, source, day_first) for row, entry in zip(rows, entries, strict=True)]
    if source.name != "Letterboxd" or not source.is_ours:
        return read
    hearts = {
        film_key(entry): replace(entry, status="liked", stars=None, when=None, viewing=None)
        for row, entry in zip(rows, read, strict=True)
        if tick_in(row["hearted"]) and entry.status != "invalid"
    }
    # In our export, a rating with no date is today's, and the dated ones are those of their viewings.
    rated_since = {film_key(entry) for entry in read if entry.status == "rated" and not entry.when}
    return [
        replace(entry, status=DIARY, stars=None)
        if entry.when and entry.viewing and film_key(entry) in rated_since
        else entry
        for entry in read
    ] + list(hearts.values())


def _with_viewing(row: Row, entry: Entry, source: Source, day_first: bool) -> Entry:
    if entry.status == "not_a_film":  # It may prove to be one.
        as_film = _with_viewing(row, replace(entry, status=entry.status_if_film), source, day_first)
        return replace(entry, viewing=as_film.viewing, viewing_uri=as_film.viewing_uri)
    uri = row["link"] if source.name == "Letterboxd" and not source.links_films else ""
    date = _date_of_viewing(row, entry, source)
    when = read_date(date, day_first=day_first, keeps_day=True)
    if when and entry.status in WATCHED and lacks_day(date):
        when = None
        entry = replace(entry, note=f"{tidy(date)[:40]!r} names no day, so the film has none in your diary.")
    is_rewatch = bool(tick_in(row["rewatch"]))
    note = as_text(row["note"], source)
    tags = tags_in(unguarded(row["tags"]) if source.name == "recsite" else row["tags"])
    entry = with_viewing(entry, when, note, is_rewatch=is_rewatch, uri=uri, written_day=date, tags=tags)
    if entry.viewing and (stars := to_number(row["rating_then"])) in HALF_STARS:
        return replace(entry, viewing=entry.viewing._replace(stars=stars))
    return entry


def as_text(cell: str, source: Source) -> str:
    """A note's words, without the source's HTML or our own guards."""
    if source.name == "Letterboxd":
        return review_as_text(cell)
    return unguarded(cell) if source.name == "recsite" else cell


def _date_of_viewing(row: Row, entry: Entry, source: Source) -> str:
    """A site's plain date is that of the rating. In a sheet of one's own, it is the day of watching."""
    if entry.status == DIARY:
        return row["date"]
    layout = row.layout
    for column in ("viewed", "date", "dated") if source.name == SPREADSHEET else ("viewed",):
        if column in layout.positions and not _is_about_rating(layout.header[layout.positions[column]]):
            return row[column]
    return ""


def _is_about_rating(heading: str) -> bool:
    return any(word in heading_key(heading) for word in ("rated", "rating", "listed"))
