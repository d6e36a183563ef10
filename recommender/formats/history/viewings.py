"""Viewings, as files and feeds give them: a day, and perhaps a note."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from recommender.formats.history.entries import LONGEST_URI, Entry, Viewed
from recommender.formats.history.notes import LONGEST_NOTE, as_note

DIARY = "diary"
WATCHED = ("rated", "seen", DIARY)
_CAN_NAME_A_VIEWING = re.compile(rf"(?!.*letterboxd\.com/film/)[!-~]{{1,{LONGEST_URI}}}")


def with_viewing(
    entry: Entry,
    when: datetime | None,
    note: str = "",
    *,
    is_rewatch: bool = False,
    uri: str = "",
    written_day: str = "",
    tags: Sequence[str] = (),
) -> Entry:
    """The entry as a viewing too, if it has a day or a note to keep."""
    note = as_note(note)
    if note and entry.status not in WATCHED:
        return replace(entry, note=entry.note or "Its note is left out, since it is not a viewing.")
    if entry.status not in WATCHED or not (when or note or entry.status == DIARY):
        left_out = "Its tags are left out, since it is not a viewing." if tags else ""
        return replace(entry, note=entry.note or left_out)
    if len(note) > LONGEST_NOTE:
        entry = replace(entry, note=f"Its note is cut to {LONGEST_NOTE:,} characters.")
    day = when.date().isoformat() if when else None
    viewing = Viewed(day, 0, note[:LONGEST_NOTE], is_rewatch, entry.stars, tags=tags)
    if when and not uri and not written_day[:4].isdigit():  # With the year first, there is one reading.
        viewing = viewing._replace(written_day=written_day[:LONGEST_URI])
    return replace(entry, viewing=viewing, viewing_uri=uri)


def with_turns(entries: Sequence[Entry]) -> list[Entry]:
    """Number one file's viewings of a film on a day. Another file's, such as reviews, are the same again."""
    turn_at: dict[object, int] = {}
    taken = defaultdict[object, set[int]](set)
    ids = _ids_of_one_viewing(entries)
    numbered = []
    for entry in entries:
        if viewing := entry.viewing:
            film = entry.film
            occasion = (entry.site_id, film.imdb_id, film.tmdb_id, film.title, film.year, viewing.day)
            in_file = taken[entry.file, occasion]
            turn = len(in_file)
            while turn in in_file:
                turn += 1
            if entry.viewing_uri:
                turn = turn_at.setdefault((occasion, entry.viewing_uri), turn)
            in_file.add(turn)
            viewing = viewing._replace(turn=turn, entry=entry.viewing_uri if entry.viewing_uri in ids else "")
            entry = replace(entry, viewing=viewing, viewing_uri="")
        numbered.append(entry)
    return numbered


def _ids_of_one_viewing(entries: Sequence[Entry]) -> set[str]:
    """Someone who writes their own file may give a film's address, which is the same on every day."""
    days = defaultdict(set)
    for entry in entries:
        if entry.viewing and _CAN_NAME_A_VIEWING.fullmatch(entry.viewing_uri):
            days[entry.viewing_uri].add(entry.viewing.day)
    return {uri for uri in days if len(days[uri]) == 1}
