"""Which of a table's rows are on a list, in what order, and with what notes."""

import math
from collections.abc import Sequence

from recommender.formats.history.dates import read_date
from recommender.formats.history.entries import (
    LIST,
    LISTED,
    LONGEST_URI,
    Entry,
    ListDetails,
    heading_for,
    tidy,
)
from recommender.formats.history.formulas import unguarded
from recommender.formats.history.lists import NO_NAME, as_name, on_list
from recommender.formats.history.notes import as_note
from recommender.formats.history.sheet_diaries import as_text
from recommender.formats.history.sources import Source
from recommender.formats.tables import Row, heading_key, to_number

_HEADINGS = {
    "position": "position rank ranking pos order no number",
    "description": "description",
}


def with_list_columns(source: Source) -> Source:
    """These columns are read only in a table that is kept as a list."""
    return source._replace(columns={**source.columns, **_HEADINGS})


def as_one_list(
    rows: Sequence[Row], entries: Sequence[Entry], source: Source, details: ListDetails
) -> list[Entry]:
    """A note that is a viewing's stays out of the list, which may be shared."""
    read = [heading_for(details, details.key)]
    for row, entry, place in zip(rows, entries, _places(rows), strict=True):
        note = as_text(row["description"] or ("" if entry.viewing else row["note"]), source)
        has_slipped = len(row.cells) > row.layout.width
        read += [entry] if has_slipped else on_list(entry, details, place, note)
    return read


def with_our_lists(rows: Sequence[Row], entries: Sequence[Entry]) -> list[Entry]:
    """Our own export has a row about each list, and one for each film on it."""
    lists: dict[str, ListDetails] = {}
    for row in rows:
        if row["status"] == LIST:
            lists.setdefault(_key_of(row), _our_details(row))
    read = []
    for row, entry, place in zip(rows, entries, _places(rows), strict=True):
        if LISTED in (entry.status, entry.status_if_film):
            named = ListDetails(_name_in(row), key=_key_of(row))
            details = lists.setdefault(named.key, named)
            read += on_list(entry, details, place, unguarded(row["note"]))
        elif row["status"] != LIST:
            read.append(entry)
    return [*read, *(heading_for(details, rows[0].layout.name) for details in lists.values())]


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
    return as_name(unguarded(row["list"])) or NO_NAME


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
