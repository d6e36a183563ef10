"""Which of a table's rows are on a list, in what order, and with what notes."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from recommender.formats.history.dates import read_date
from recommender.formats.history.entries import (
    LIST,
    LISTED,
    LONGEST_LIST_NAME,
    LONGEST_URI,
    Entry,
    ListDetails,
    heading_for,
    tidy,
)
from recommender.formats.history.formulas import unguarded
from recommender.formats.history.notes import as_note
from recommender.formats.history.sheet_diaries import as_text
from recommender.formats.history.sources import Source
from recommender.formats.history.statuses import own_name
from recommender.formats.tables import Layout, Row, heading_key, to_number

_NO_NAME = "Imported list"
_HEADINGS = {
    "position": "position rank ranking pos order no number",
    "description": "description",
}


def with_list_columns(source: Source) -> Source:
    """These columns are read only in a table that is kept as a list."""
    return source._replace(columns={**source.columns, **_HEADINGS})


def details_for(layout: Layout, given: ListDetails | None) -> ListDetails:
    """A list with no name of its own has that of its file or sheet."""
    details = given or ListDetails("")
    file_name = tidy(re.sub(r"(?i)\.(csv|tsv|txt|xlsx|json)$", "", own_name(layout.name)))
    return details._replace(name=details.name or file_name or _NO_NAME, key=layout.name)


def as_one_list(
    rows: Sequence[Row], entries: Sequence[Entry], source: Source, details: ListDetails
) -> list[Entry]:
    """Every film goes on the list. A row that also rates or marks its film counts for both."""
    read = [heading_for(details, details.key)]
    for row, entry, place in zip(rows, entries, _places(rows), strict=False):
        note = as_text(row["description"] or ("" if entry.viewing else row["note"]), source)
        listed = replace(entry, on_list=details, place=place, list_note=as_note(note))
        if LISTED in (entry.status, entry.status_if_film):
            read.append(replace(listed, note="") if entry.status == LISTED else listed)
        elif entry.status == "not_a_film" or not _is_a_whole_row(row, entry):
            read.append(entry)
        else:
            read += [entry, replace(listed, status=LISTED, stars=None, viewing=None, note="")]
    return read


def with_our_lists(rows: Sequence[Row], entries: Sequence[Entry]) -> list[Entry]:
    """Our own export has a row about each list, and one for each film on it."""
    lists: dict[str, ListDetails] = {}
    for row in rows:
        if row["status"] == LIST:
            lists.setdefault(_key_of(row), _our_details(row))
    read = []
    for row, entry, place in zip(rows, entries, _places(rows), strict=True):
        if entry.status == LISTED:
            named = ListDetails(_name_in(row), key=_key_of(row))
            details = lists.setdefault(named.key, named)
            note = as_note(unguarded(row["note"]))
            read.append(replace(entry, on_list=details, place=place, list_note=note, note=""))
        elif row["status"] != LIST:
            read.append(entry)
    return [*read, *(heading_for(details, rows[0].layout.name) for details in lists.values())]


def _is_a_whole_row(row: Row, entry: Entry) -> bool:
    film = entry.film
    return bool(film.title or film.imdb_id or film.tmdb_id) and len(row.cells) <= row.layout.width


def _places(rows: Sequence[Row]) -> list[int]:
    """By position. A row without one, such as the second of a tie, follows the row above it."""
    positions = [-math.inf]
    for row in rows:
        position = to_number(row["position"].strip("=#."))
        positions.append(positions[-1] if position is None else position)
    in_order = sorted(range(len(rows)), key=lambda n: positions[n + 1])
    place_of = {n: place for place, n in enumerate(in_order)}
    return [place_of[n] for n in range(len(rows))]


def _name_in(row: Row) -> str:
    return tidy(unguarded(row["list"]))[:LONGEST_LIST_NAME] or _NO_NAME


def _key_of(row: Row) -> str:
    return f"{row.layout.name}\n{heading_key(row['list_number'][:20])}\n{_name_in(row)}"


def _our_details(row: Row) -> ListDetails:
    return ListDetails(
        name=_name_in(row),
        description=as_note(unguarded(row["note"])),
        address=tidy(unguarded(row["link"]))[:LONGEST_URI],
        made_at=read_date(row["date"], keeps_day=True),
        key=_key_of(row),
    )
