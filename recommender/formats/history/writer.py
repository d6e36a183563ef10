"""A history as CSV: our own layout, which holds everything, or the one that Letterboxd imports."""

import csv
import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from recommender.formats.history import letterboxd_lists
from recommender.formats.history.entries import LIST, LISTED, Entry, Viewed, storable
from recommender.formats.history.formulas import guarded, unguarded
from recommender.formats.history.reviews import note_as_review
from recommender.formats.history.tags import tags_as_text
from recommender.formats.records import LONGEST_TITLE
from recommender.formats.tables import Row

LAYOUTS = ("recsite", "letterboxd")
OUR_HEADER = (
    *("imdb_id", "tmdb_id", "title", "year", "rating", "status", "rated_at"),
    *("site_id", "letterboxd_uri", "other_titles", "not_these"),
    *("note", "rewatch", "rating_then"),
)
# Only a history with tags or lists has these, so that any other suits a program that counts columns.
OUR_EXTRA_HEADER = ("tags", "list", "list_number", "position")
LETTERBOXD_HEADER = (
    *("imdbID", "tmdbID", "Title", "Year", "Rating", "WatchedDate", "LetterboxdURI"),
    *("Rewatch", "Review", "Liked"),
)
LARGEST_FOR_LETTERBOXD = 1_000_000
_LONGEST_LISTED = LONGEST_TITLE + len(" (1999)")


class Download(NamedTuple):
    name: str
    content_type: str
    content: bytes


def write_history(entries: Iterable[Entry], layout: str = "recsite") -> str:
    """All of it as one text, however long. In Letterboxd's layout, that leaves the lists out."""
    if layout == "letterboxd":
        return "".join(_letterboxd_lines(entries))
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    table = [_our_cells(entry) for entry in entries]
    has_extras = any(any(cells[len(OUR_HEADER) :]) for cells in table)
    header = OUR_HEADER + OUR_EXTRA_HEADER if has_extras else OUR_HEADER
    rows.writerow(header)
    rows.writerows(cells[: len(header)] for cells in table)
    return text.getvalue()


def write_files(entries: Iterable[Entry], layout: str) -> dict[str, str]:
    """Texts by file name: one, or for Letterboxd as many as its limit on size calls for, and one a list."""
    if layout != "letterboxd":
        return {f"films-{layout}.csv": write_history(entries, layout)}
    entries = list(entries)
    return _letterboxd_parts(entries) | _letterboxd_lists(entries)


def _letterboxd_lists(entries: Sequence[Entry]) -> dict[str, str]:
    lists = [entry.on_list for entry in entries if entry.on_list and entry.status == LIST]
    films = defaultdict(list)
    for entry in entries:
        if entry.on_list and entry.status == LISTED:
            films[entry.on_list.key].append(entry)
    paths = letterboxd_lists.paths_in_zip(details.name for details in lists)
    return {
        path: letterboxd_lists.write_list(details, films[details.key])
        for path, details in zip(paths, lists, strict=True)
    }


def _letterboxd_parts(entries: Sequence[Entry]) -> dict[str, str]:
    header, *lines = _letterboxd_lines(entries)
    parts = [[header]]
    size = len(header)
    for line in lines:
        length = len(line.encode())
        if size + length > LARGEST_FOR_LETTERBOXD:
            parts.append([header])
            size = len(header)
        parts[-1].append(line)
        size += length
    if len(parts) == 1:
        return {"films-letterboxd.csv": "".join(parts[0])}
    return {f"films-letterboxd-{number}.csv": "".join(part) for number, part in enumerate(parts, 1)}


def as_download(files: dict[str, str], encoding: str = "utf-8") -> Download:
    """A lone file as it is, or several in a zip."""
    if len(files) == 1:
        ((name, text),) = files.items()
        return Download(name, "text/csv; charset=utf-8", text.encode(encoding))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text.encode(encoding))
    return Download("films-letterboxd.zip", "application/zip", data.getvalue())


def read_list(row: Row, column: str) -> tuple[str, ...]:
    """The texts in a cell that `_list_cell` wrote."""
    try:
        texts = json.loads(unguarded(row[column]) or "[]")
    except (ValueError, RecursionError):
        texts = None
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise row.error(f'{column} should be empty, or a list such as ["Heat (1995)"]')
    return tuple(storable(text)[:_LONGEST_LISTED] for text in texts)


def _list_cell(texts: Sequence[str]) -> str:
    return guarded(json.dumps(list(texts), ensure_ascii=False)) if texts else ""


def _our_cells(entry: Entry) -> list[object]:
    film, viewing = entry.film, entry.viewing or Viewed()
    details, note, when = entry.on_list, viewing.note or entry.list_note, entry.when
    if details and entry.status == LIST:
        film, note, when = replace(film, letterboxd_uri=details.address), details.description, details.made_at
    return [
        film.imdb_id,
        film.tmdb_id,
        guarded(film.title),
        film.year,
        entry.stars and f"{entry.stars:g}",
        entry.status,
        viewing.day or (when and when.isoformat()),
        entry.site_id,
        guarded(film.letterboxd_uri),
        _list_cell(film.other_titles),
        _list_cell(entry.not_these),
        guarded(note),
        "yes" * viewing.is_rewatch,
        viewing.stars and f"{viewing.stars:g}",
        guarded(tags_as_text(viewing.tags)),
        details and guarded(details.name),
        details and details.key,
        entry.place or None,
    ]


def film_key(entry: Entry) -> tuple[object, ...]:
    film = entry.film
    return entry.site_id, film.imdb_id, film.tmdb_id, film.title, film.year, film.letterboxd_uri


def _letterboxd_lines(entries: Iterable[Entry]) -> list[str]:
    """The header, then each film's lines as one text, so that they stay in one file."""
    by_film = defaultdict(list)
    for entry in entries:
        if not entry.on_list:
            by_film[film_key(entry)].append(entry)
    films = [list(_letterboxd_rows(of_film)) for of_film in by_film.values()]
    has_tags = any(cells[-1] for rows in films for cells in rows)
    header = (*LETTERBOXD_HEADER, "Tags") if has_tags else LETTERBOXD_HEADER
    texts = ["".join(",".join(cells[: len(header)]) + "\n" for cells in rows) for rows in films]
    return [",".join(header) + "\n", *texts]


def _letterboxd_rows(of_film: list[Entry]) -> Iterator[tuple[str, ...]]:
    """Letterboxd takes every row for a film that was watched, and a dated one for a viewing."""
    film, statuses = of_film[0].film, {entry.status for entry in of_film}
    if statuses <= {"watchlist", "dismissed", "liked"}:
        return
    stars = next((entry.stars for entry in of_film if entry.status == "rated"), None)
    viewings = [entry.viewing for entry in of_film if entry.viewing]
    if not viewings or (stars and viewings[-1].day and viewings[-1].stars not in (None, stars)):
        viewings.append(Viewed())  # Only the last row can carry today's rating.
    for viewing in viewings:
        stars_then = viewing.stars if stars and viewing.day and viewing is not viewings[-1] else stars
        yield (
            film.imdb_id,
            str(film.tmdb_id or ""),
            _quoted_for_letterboxd(storable(film.title)),
            str(film.year or ""),
            f"{stars_then:g}" if stars_then else "",
            viewing.day or "",
            _quoted_for_letterboxd(storable(film.letterboxd_uri)),
            "true" * viewing.is_rewatch,
            _quoted_for_letterboxd(note_as_review(viewing.note)),
            "true" * ("liked" in statuses),
            _quoted_for_letterboxd(tags_as_text(viewing.tags)),
        )


def _quoted_for_letterboxd(text: str) -> str:
    """It wants a backslash before a quote, within quotes, which `csv` writes only by quoting every cell."""
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    return f'"{escaped}"' if re.search(r'[,"\\\n]', text) else escaped
