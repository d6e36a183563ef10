"""Letterboxd's file for one list: a line with its version, a table about the list, and then its films."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import dropwhile, islice

from anyascii import anyascii

from recommender.formats.errors import FormatError
from recommender.formats.history.dates import read_date
from recommender.formats.history.entries import (
    LONGEST_URI,
    Entry,
    ListDetails,
    storable,
    tidy,
)
from recommender.formats.history.formulas import guarded, guarded_html, unguarded
from recommender.formats.history.lists import as_name
from recommender.formats.history.notes import as_note
from recommender.formats.history.reviews import note_as_review, review_as_text
from recommender.formats.records import FilmRecord
from recommender.formats.tables import LONGEST_ROW, SEPARATORS, heading_key, numbered_lines

FOLDER = "lists"
_SIGNATURE = "Letterboxd list export"
_DETAILS_HEADER = ("Date", "Name", "Tags", "URL", "Description")
_FILMS_HEADER = ("Position", "Name", "Year", "URL", "Description")
_MOST_LINES_ABOVE = 50_000
_LONGEST_FILE_NAME = 60
_HEADINGS_NEEDED = 3  # The table about the list has two of them.


def is_from_a_zip(name: str) -> bool:
    """Whether `unpack` found this text in a zip's folder of lists."""
    return name.startswith(f"{FOLDER}/") and name.lower().endswith(".csv") and name.count("/") == 1


def split_list(text: str, name: str) -> tuple[ListDetails | None, str]:
    """The list's details, if it has them, and its table of films. Blank lines keep the rows' numbers."""
    if _SIGNATURE not in text[:200]:
        return None, text
    lines = [line for _, line in islice(numbered_lines(text[:LONGEST_ROW], name), _MOST_LINES_ABOVE)]
    headings = next((line for line in lines if "Name" in line), "")
    records = csv.reader(lines, delimiter=max(SEPARATORS[1:-1], key=headings.count), skipinitialspace=True)
    above: list[list[str]] = []
    lines_above = 0
    try:
        for cells in records:
            if len({"position", "name", "year", "url"} & set(map(heading_key, cells))) >= _HEADINGS_NEEDED:
                table = re.split(r"\r\n?|\n", text, maxsplit=lines_above)[-1] if lines_above else text
                return _details(above), "\n" * lines_above + table
            if any(map(str.strip, cells)):
                above.append(cells)
            lines_above = records.line_num
    except csv.Error as error:
        raise FormatError(f"{name}, line {records.line_num}: the list's details cannot be read.") from error
    raise FormatError(f"{name} has no row headed {', '.join(_FILMS_HEADER)}, as a Letterboxd list does.")


def write_list(details: ListDetails, entries: Iterable[Entry]) -> str:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    day = details.made_at and details.made_at.date().isoformat()
    about = (day, guarded(details.name), "", guarded(details.address), _as_html(details.description))
    rows.writerows([[f"{_SIGNATURE} v7"], _DETAILS_HEADER, about, [], _FILMS_HEADER])
    for position, entry in enumerate(entries, 1):
        film = entry.film
        title, address = guarded(storable(film.title)), guarded(_address_of(film))
        rows.writerow([position, title, film.year, address, _as_html(entry.list_note)])
    return text.getvalue()


def file_name_for(list_name: str) -> str:
    """Only letters, digits and hyphens, which are safe in a zip, on any disk and in a header."""
    words = re.findall(r"[a-z0-9]+", anyascii(list_name).lower())
    stem = "-".join(words)[:_LONGEST_FILE_NAME].rstrip("-")
    is_a_windows_device = re.fullmatch(r"con|prn|aux|nul|(com|lpt)[0-9]", stem)
    return f"{stem}-list.csv" if is_a_windows_device else f"{stem or 'list'}.csv"


def paths_in_zip(list_names: Iterable[str]) -> Iterator[str]:
    """A path of its own for each list, even where names are alike."""
    times: dict[str, int] = {}
    for name in map(file_name_for, list_names):
        times[name] = times.get(name, 0) + 1
        yield f"{FOLDER}/{name}" if times[name] == 1 else f"{FOLDER}/{name[:-4]}_{times[name]}.csv"


def _details(above: list[list[str]]) -> ListDetails:
    table = dropwhile(lambda cells: "name" not in map(heading_key, cells), above)
    headings = next(table, [])
    values = next(table, [])
    cell = {heading_key(heading): value.strip() for heading, value in zip(headings, values, strict=False)}
    return ListDetails(
        name=as_name(unguarded(cell.get("name", ""))),
        description=as_note(review_as_text(cell.get("description", ""))),
        address=tidy(unguarded(cell.get("url", "")))[:LONGEST_URI],
        made_at=read_date(cell.get("date", ""), keeps_day=True),
    )


def _as_html(note: str) -> str:
    return guarded_html(note_as_review(note))


def _address_of(film: FilmRecord) -> str:
    """The file has no column for ids, but Letterboxd has an address for each IMDb and TMDB id."""
    if film.letterboxd_uri:
        return storable(film.letterboxd_uri)
    if film.imdb_id:
        return f"https://letterboxd.com/imdb/{film.imdb_id}/"
    return f"https://letterboxd.com/tmdb/{film.tmdb_id}/" if film.tmdb_id else ""
