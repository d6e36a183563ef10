"""Histories that are tables: every site's but Trakt's JSON, and people's own spreadsheets."""

import re
from dataclasses import replace
from typing import Any

from recommender.formats.errors import FormatError
from recommender.formats.history import (
    columns,
    entries,
    letterboxd_lists,
    lists,
    netflix,
    ratings,
    sheet_diaries,
    sheet_lists,
    sources,
    statuses,
)
from recommender.formats.history.dates import is_day_first, means_unknown, read_date
from recommender.formats.history.entries import LIST, LISTED, Entry, ImportFile, ListDetails, storable, tidy
from recommender.formats.history.formulas import unguarded
from recommender.formats.history.questions import Answers, Question
from recommender.formats.history.sources import NETFLIX, SPREADSHEET, Source
from recommender.formats.history.viewings import DIARY
from recommender.formats.history.writer import read_list
from recommender.formats.matching.titles import parse_title
from recommender.formats.records import LONGEST_TITLE, FilmRecord
from recommender.formats.scales import Scale
from recommender.formats.tables import Layout, Row, heading_key

ROWS_SHOWN, COLUMNS_SHOWN = 5, 8
WIDEST = 200
MOST_CELLS = 2_000_000
_SOURCES_WITH_ZERO = ("Criticker", "Yamtrack", SPREADSHEET)
_DATE_COLUMNS = ("date", "viewed", "dated", "logged")
_LETTERBOXD_FILM = re.compile(r"https?://(boxd\.it/\w+|(www\.)?letterboxd\.com/film/[^/\s]+)/?")
_LETTERBOXD_BY_ID = re.compile(r"https://letterboxd\.com/(imdb/(?P<imdb>tt\d+)|tmdb/(?P<tmdb>\d+))/?")


def read_sheet(text: str, name: str, answers: Answers) -> ImportFile:
    details, text = letterboxd_lists.split_list(text, name)
    layout = sources.find_columns(text, name)
    if layout.width > WIDEST:
        raise FormatError(f"{name} has more than {WIDEST} columns. Delete those that are not needed.")
    rows = _rows_within_limits(layout, text, answers.profile)
    if details and not rows and not answers.unrated:  # An empty list can be nothing else.
        answers = answers._replace(unrated=LIST)
    try:
        return _read_rows(layout, rows, answers, details)
    except Question as question:
        question.rows = _rows_to_show(layout, rows)
        raise


def _rows_within_limits(layout: Layout, text: str, profile: str | None) -> list[Row]:
    """The rows, without the empty cells at their ends, which spreadsheets add by the million."""
    rows = []
    cells = 0
    for row in layout.rows(text, forgiving=True):
        if profile and "profile" in layout.positions and netflix.profile_of(row) != profile:
            continue
        width = len(row.cells)
        while width and not row.cells[width - 1]:
            width -= 1
        rows.append(Row(layout, row.line, row.cells[:width]))
        entries.check_length(len(rows))
        cells += width
        if cells > MOST_CELLS:
            raise FormatError(
                f"{layout.name} has more than {MOST_CELLS:,} cells. Delete the columns that are not needed."
            )
    return rows


def _read_rows(layout: Layout, rows: list[Row], answers: Answers, details: ListDetails | None) -> ImportFile:
    source = sources.recognise(layout, rows)
    is_a_list = answers.unrated == LIST and _can_be_a_list(source, layout)
    if is_a_list:
        source = sheet_lists.with_list_columns(source)._replace(unrated=LISTED)
    layout = columns.with_columns_by_cells(sources.with_own_columns(layout, source), rows)
    heading = ""
    if (position := _rating_column(source, layout, rows, answers)) is not None:
        layout = replace(layout, positions={**layout.positions, "rating": position})
        heading = layout.header[position]
    rows = [Row(layout, row.line, row.cells) for row in rows]
    source = _with_scales(source, heading, [ratings.rating_in(row) for row in rows], answers)
    source = source._replace(unrated=_unrated(source, layout, rows, answers))
    day_first = is_day_first(map(_date, rows), answers.dates)
    why_no_films = sources.why_no_films(layout, source)
    read = [_entry(row, source, day_first, why_no_films) for row in rows]
    if rows and not source.is_ours and _is_totals(rows[-1]):
        read[-1] = Entry(
            layout.name, rows[-1].line, FilmRecord("", ""), "invalid", note="It is a row of totals."
        )
    if source.name == NETFLIX and not is_a_list:
        read = netflix.as_netflix_means(rows, read)
    elif source.has_viewings:
        read = sheet_diaries.with_diary(rows, read, source, day_first)
    if is_a_list:
        read = sheet_lists.as_one_list(rows, read, source, lists.details_for(layout.name, details))
    elif source.name == "recsite":
        read = sheet_lists.with_our_lists(rows, read)
    reads_links = any(entry.film.letterboxd_uri or entry.viewing_uri or entry.on_list for entry in read)
    unread = columns.unread_columns(layout, rows, reads_links=reads_links)
    return ImportFile(source.name, read, [(layout.name, unread)] if unread else [])


def _can_be_a_list(source: Source, layout: Layout) -> bool:
    """A site's diary or file of ratings says what it is. iCheckMovies has one layout for everything."""
    if source.name == "recsite":
        return False
    return not source.unrated or source.name == "iCheckMovies" or letterboxd_lists.is_from_a_zip(layout.name)


def _is_totals(row: Row) -> bool:
    """A sum of TMDB ids is some other film's id."""
    label = next(filter(None, row.cells), "")
    return heading_key(label) in ("total", "totals", "grandtotal", "sum", "average") and not row[
        "imdb"
    ].startswith("tt")


def _with_scales(source: Source, heading: str, cells: list[str], answers: Answers) -> Source:
    stated = ratings.top_mark_in(heading) or source.scale
    usual = 100 if source.name == "Criticker" else None
    return source._replace(
        scale=stated or ratings.choose_top_mark(cells, answers.scale, usual),
        stars_out_of=ratings.choose_stars_out_of(cells, stated, answers.scale),
    )


def _rows_to_show(layout: Layout, rows: list[Row]) -> list[list[str]]:
    """The header and the first rows. Of many columns, those that name and rate the films are kept."""
    filled = [position for position, heading in enumerate(layout.header) if heading]
    known = layout.positions.values()
    filled.sort(key=lambda n: not (n in known or ratings.is_rating_heading(layout.header[n])))
    shown = sorted(filled[:COLUMNS_SHOWN])
    table = [layout.header, *(row.cells for row in rows[:ROWS_SHOWN])]
    return [[tidy(cells[n])[:40] if n < len(cells) else "" for n in shown] for cells in table]


def _rating_column(source: Source, layout: Layout, rows: list[Row], answers: Answers) -> int | None:
    if source.rating is None:
        return ratings.choose_column(layout, rows, answers.column)
    keys = [heading_key(heading) for heading in layout.header]
    return keys.index(source.rating) if source.rating and source.rating in keys else None


def _unrated(source: Source, layout: Layout, rows: list[Row], answers: Answers) -> str:
    """The status of a row that has neither a rating nor a status of its own."""
    if source.unrated:
        return source.unrated
    if source.name == "IMDb" and answers.is_at_hand and not answers.unrated:
        _offer_to_keep_a_rated_list(layout, rows)
    if all(
        ratings.rating_in(row) or _status(row, source) or row["status"] or _is_meant_as_date(row["viewed"])
        for row in rows
    ):
        return "invalid"
    # On IMDb's lists a rating is beside the point. Elsewhere, a gap among ratings is no cause to ask.
    if source.name != "IMDb" and any(ratings.rating_in(row) or _status(row, source) for row in rows):
        return answers.unrated or "invalid"
    is_named_by_site = source.rating is not None or "letterboxduri" in map(heading_key, layout.header)
    read_name = statuses.status_in_sites_name if is_named_by_site else statuses.status_in_name
    return statuses.status_of_list(read_name(layout.name), answers)


def _offer_to_keep_a_rated_list(layout: Layout, rows: list[Row]) -> None:
    """With no unrated film there is no other question, so its owner could not say that it is a list."""
    if rows and all(map(ratings.rating_in, rows)) and not statuses.status_in_sites_name(layout.name):
        choices = {"seen": "Only my ratings", LIST: "My ratings and the list"}
        raise Question(
            "You have rated every film on this list. What should be kept?", "unrated", choices=choices
        )


def _status(row: Row, source: Source) -> str | None:
    """What the row's own words and ticks say."""
    if source.name == "recsite" and row["status"] in (DIARY, LISTED):
        return row["status"]
    if named := source.statuses.get(heading_key(row["status"])) or statuses.status_named(row["status"]):
        return named
    if named := statuses.status_named(row["ticked"]) or statuses.status_named(row["wished"]):
        return named
    is_watched = statuses.tick_in(row["ticked"])
    if is_watched:
        return "seen"
    if _is_meant_as_date(row["viewed"]):
        return None
    if statuses.tick_in(row["disliked"]):
        return "dismissed"
    if "wished" in row.layout.positions:
        return "watchlist" if statuses.tick_in(row["wished"]) else None
    return "watchlist" if is_watched is False else None


def _date(row: Row) -> str:
    for column in _DATE_COLUMNS:
        cell = row[column]
        if cell and statuses.tick_in(cell) is None and not statuses.status_named(cell):
            return "" if means_unknown(cell) else cell
    return ""


def _is_meant_as_date(cell: str) -> bool:
    return bool(re.search(r"\d", cell)) and statuses.tick_in(cell) is None


def _entry(row: Row, source: Source, day_first: bool, why_no_films: str) -> Entry:
    film = _our_film(row, source) if source.is_ours else _film(row, source)
    entry = Entry(row.layout.name, row.line, film, "invalid")
    try:
        row.check()
        if source.name == "recsite":
            entry = _with_our_columns(entry, row)
    except FormatError as error:
        return replace(entry, note=f"It cannot be read: {str(error).rpartition(f'line {row.line}: ')[2]}")
    if film.title or film.imdb_id or film.tmdb_id:
        date = _date(row)
        when = read_date(date, day_first=day_first, keeps_day=True)
        note = f"{tidy(date)[:40]!r} is not a date in the past, so it has none." if date and not when else ""
        entry = replace(entry, **{"when": when, "note": note, **_status_fields(row, source, bool(when))})
    else:
        entry = replace(entry, note="It has neither a title nor an id.")
    why_not = sources.why_not_a_film(row, source) or (
        "" if statuses.is_film_kind(row["type"]) else why_no_films
    )
    return entries.as_not_a_film(entry, why_not) if why_not else entry


def _status_fields(row: Row, source: Source, is_dated: bool) -> dict[str, Any]:
    given = ratings.rating_in(row)
    status = _status(row, source)
    value, scale = ratings.read_rating(given, source.stars_out_of)
    scale = scale or source.scale or 5
    if value == 0 and source.name in _SOURCES_WITH_ZERO and status != "watchlist":
        return {"status": "rated", "stars": 0.5}
    if stars := Scale(scale).stars_for(value or None):
        return {"status": "rated", "stars": stars}
    if given and value != 0:
        return {"note": entries.off_the_scale(given, scale)}
    if status:
        return {"status": status}
    if row["status"] and row["status"].lower() != "rated" and source.unrated == "invalid":
        return {"note": f"It has no rating, and {tidy(row['status'])[:40]!r} is not a status that we know."}
    if status := _status_implied(row, source, is_dated):
        return {"status": status}
    if source.name == "iCheckMovies":
        return {"note": "It is neither checked nor on your watchlist."}
    return {"note": "It has no rating."}


def _status_implied(row: Row, source: Source, is_dated: bool) -> str | None:
    """For a row with neither a rating nor a status: by the day it was watched, or else by its list."""
    if is_dated and _is_meant_as_date(row["viewed"]):
        return "seen"
    is_cut_short = source.name == "IMDb" and "title" in row.layout.positions and not row["title"]
    if source.unrated != "invalid" and not is_cut_short:
        return source.unrated
    if source.name != SPREADSHEET:
        return None
    is_in_a_diary = (
        is_dated and "rating" in row.layout.positions and _is_meant_as_date(row["date"] or row["dated"])
    )
    return statuses.status_in_name(row.layout.name) or ("seen" if is_in_a_diary else None)


def _film(row: Row, source: Source) -> FilmRecord:
    title = tidy(unguarded(row["title"]))
    year = entries.year_in(tidy(row["year"]))
    others = [tidy(row["original"])]
    if not year and (parsed := parse_title(title)).year:
        title = parsed.title
        year = entries.year_in(str(parsed.year))
        others += parsed.other_titles
    link = row["link"]
    imdb_id = entries.imdb_id(row["imdb"])
    if not imdb_id and "tt" in link and "boxd" not in link:
        imdb_id = entries.imdb_id(link)
    by_id = _LETTERBOXD_BY_ID.fullmatch(link)
    if by_id and not imdb_id:
        imdb_id = entries.imdb_id(by_id["imdb"] or "")
    if source.name == "Trakt" and row["type"] in ("season", "episode"):
        imdb_id = entries.imdb_id(row["episode_imdb"])  # The other is the whole series'.
    tmdb = tidy(row["tmdb"]) if row["id_site"] in ("", "tmdb") else ""
    if by_id and not tmdb:
        tmdb = by_id["tmdb"] or ""
    is_films_link = len(link) <= entries.LONGEST_URI and _LETTERBOXD_FILM.fullmatch(link)
    return FilmRecord(
        outside_id="",
        title=title,
        year=year,
        other_titles=tuple(other for other in others if other and other != title),
        genres=tuple(genre for part in re.split(r"[,|;/]", row["genres"])[:10] if (genre := tidy(part))),
        imdb_id=imdb_id,
        tmdb_id=entries.tmdb_id(tmdb) or entries.tmdb_id(tidy(link) if "themoviedb" in link else ""),
        letterboxd_uri=storable(link) if source.links_films and is_films_link else "",
    )


def _our_film(row: Row, source: Source) -> FilmRecord:
    """The film as we wrote it, with nothing read into its title."""
    title, link = row["title"], row["link"]
    if not row.layout.escape:  # What Letterboxd is to read has no guards.
        title, link = unguarded(title), unguarded(link)
    has_link = "letterboxd" in row.layout.header[row.layout.positions.get("link", 0)].lower()
    return replace(
        _film(row, source),
        title=storable(title)[:LONGEST_TITLE],
        year=entries.year_in(tidy(row["year"])),
        other_titles=(),
        imdb_id=entries.imdb_id(row["imdb"]),
        tmdb_id=entries.tmdb_id(tidy(row["tmdb"])),
        letterboxd_uri=storable(link) if has_link and len(link) <= entries.LONGEST_URI else "",
    )


def _with_our_columns(entry: Entry, row: Row) -> Entry:
    site_id = re.fullmatch(r"([0-9]{1,18})(?:[.,]0+)?", row["site_id"])
    return replace(
        entry,
        film=replace(entry.film, other_titles=read_list(row, "other_titles")),
        site_id=int(site_id[1]) if site_id else None,
        not_these=read_list(row, "not_these"),
    )
