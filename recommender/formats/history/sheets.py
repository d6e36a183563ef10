"""Histories that are tables: every site's but Trakt's, and people's own spreadsheets."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import islice
from typing import Any

from recommender.formats.errors import FormatError
from recommender.formats.history import entries, sources
from recommender.formats.history.dates import is_day_first, read_date
from recommender.formats.history.entries import Answers, Entry, History, Question, tidy
from recommender.formats.history.sources import Source
from recommender.formats.history.writing import unguarded
from recommender.formats.records import FilmRecord
from recommender.formats.scales import Scale
from recommender.formats.tables import Row, to_number
from recommender.formats.titles import parse_title

MARKS = ("seen", "watchlist", "dismissed")


def read_sheet(text: str, name: str, answers: Answers) -> History:
    layout = sources.find_columns(text, name)
    rows = list(islice(layout.rows(text, forgiving=True), entries.MOST_ROWS + 1))
    entries.check_length(len(rows))
    source = sources.recognise(layout)
    source = source._replace(scale=_scale(source, rows, answers), unrated=_unrated(source, rows, answers))
    day_first = is_day_first((row["date"] or row["logged"] for row in rows), answers.dates)
    read = [_entry(row, source, day_first) for row in rows]
    is_one_row_a_film = source.name == "Letterboxd" and len(layout.header) <= 5
    return History(source.name, _with_namesakes(read, rows) if is_one_row_a_film else read)


def _rating(cell: str) -> tuple[float | None, int | None]:
    """The number, and the scale if the cell gives it away: "7/10", "80%", "★★★½", "4 stars"."""
    if re.fullmatch(r"[★⭐*]*½?☆*", glyphs := cell.replace("\ufe0f", "")) and glyphs.strip("☆"):
        return len(glyphs.rstrip("½☆")) + 0.5 * ("½" in glyphs), 5
    cell = re.sub(r"\s*½", ".5", cell.lstrip("'"))
    parts = re.fullmatch(r"(?i)(.{1,12}?)\s*(?:(?:/|out of)\s*(100|10|5)|(%)|(stars?|★))", cell)
    if not parts:
        return to_number(cell), None
    return to_number(parts[1]), 100 if parts[3] else 5 if parts[4] else int(parts[2])


def _scale(source: Source, rows: list[Row], answers: Answers) -> int:
    if source.scale and source.name != "Criticker":
        return source.scale
    ratings = (_rating(row["rating"]) for row in rows)
    values = [value for value, scale in ratings if value is not None and not scale]
    if answers.scale or not values:
        return answers.scale or source.scale or 5
    if source.scale and max(values) > 10:
        return source.scale
    # Nobody who marks out of ten stays at five and under, and uses halves too.
    if not source.scale and max(values) <= 5 and any(value % 1 == 0.5 for value in values):
        return 5
    raise Question(
        f"What are these ratings out of? They run from {min(values):g} to {max(values):g}.", "scale"
    )


def _unrated(source: Source, rows: list[Row], answers: Answers) -> str:
    if source.unrated != "ask":
        return source.unrated
    if any(row["rating"] for row in rows):
        return answers.unrated or "invalid"
    if rows and not answers.unrated:
        raise Question(
            "This list has no ratings. Is it films that you have seen, or your watchlist?", "unrated"
        )
    return answers.unrated or "invalid"


def _entry(row: Row, source: Source, day_first: bool) -> Entry:
    film = _film(row)
    entry = Entry(row.layout.name, row.line, film, "invalid")
    try:
        row.check()
    except FormatError as error:
        return replace(entry, note=f"It cannot be read: {str(error).rpartition(f'line {row.line}: ')[2]}")
    if sources.is_not_a_film(row["type"]):
        return replace(entry, status="not_a_film", note=f"It is listed as {tidy(row['type'])[:40]!r}.")
    if not (film.title or film.imdb_id or film.tmdb_id):
        return replace(entry, note="It has neither a title nor an id.")
    date = row["date"] or row["logged"]
    when = read_date(date, day_first=day_first) if date else None
    note = f"{tidy(date)[:40]!r} is not a date in the past, so it has none." if date and not when else ""
    return replace(entry, **{"when": when, "note": note, **_verdict(row, source)})


def _verdict(row: Row, source: Source) -> dict[str, Any]:
    given, status = row["rating"], row["status"].lower()
    if source.name == "recsite" and status in MARKS and not given:
        return {"status": status}
    if not given:
        is_cut_short = source.name == "IMDb" and not row["title"]
        status = "invalid" if is_cut_short else source.unrated
        return {"status": status} | ({"note": "It has no rating."} if status == "invalid" else {})
    value, scale = _rating(given)
    scale = scale or source.scale or 5
    if stars := Scale(scale).stars_for(value):
        return {"status": "rated", "stars": stars}
    return {"note": entries.off_the_scale(given, scale)}


def _film(row: Row) -> FilmRecord:
    title, year = tidy(unguarded(row["title"])), entries.year_in(row["year"])
    others = [tidy(row["original"])]
    if not year and (parsed := parse_title(title)).year:
        title, year, others = parsed.title, entries.year_in(str(parsed.year)), [*others, *parsed.other_titles]
    link = row["link"]
    return FilmRecord(
        outside_id="",
        title=title,
        year=year,
        other_titles=tuple(other for other in others if other and other != title),
        genres=tuple(genre for part in re.split(r"[,|;/]", row["genres"])[:10] if (genre := tidy(part))),
        imdb_id=entries.imdb_id(row["imdb"])
        or entries.imdb_id(link if "tt" in link and "boxd" not in link else ""),
        tmdb_id=entries.tmdb_id(row["tmdb"]) or entries.tmdb_id(link if "themoviedb" in link else ""),
    )


def _with_namesakes(read: list[Entry], rows: list[Row]) -> list[Entry]:
    links: dict[FilmRecord, dict[str, int]] = defaultdict(dict)
    return [
        replace(entry, namesake=links[entry.film].setdefault(row["link"], len(links[entry.film])))
        for entry, row in zip(read, rows, strict=True)
    ]
