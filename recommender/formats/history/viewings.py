"""Viewings, as files and feeds give them: a day, and perhaps a note."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from recommender.formats.history.entries import Entry, Viewed

LONGEST_NOTE = 100_000
DIARY = "diary"
WATCHED = ("rated", "seen", DIARY)


def as_note(text: str) -> str:
    """Text that any database can store, with its line breaks."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", " ", re.sub(r"\r\n?", "\n", text)).strip()


def with_viewing(
    entry: Entry, when: datetime | None, note: str = "", *, is_rewatch: bool = False, uri: str = ""
) -> Entry:
    """The entry as a viewing too, if it has a day or a note to keep."""
    note = as_note(note)
    if note and entry.status not in WATCHED:
        return replace(entry, note=entry.note or "Its note is left out, since it is not a viewing.")
    if entry.status not in WATCHED or not (when or note or entry.status == DIARY):
        return entry
    if len(note) > LONGEST_NOTE:
        entry = replace(entry, note=f"Its note is cut to {LONGEST_NOTE:,} characters.")
    day = when.date().isoformat() if when else None
    viewing = Viewed(day, 0, note[:LONGEST_NOTE], is_rewatch, entry.stars)
    return replace(entry, viewing=viewing, viewing_uri=uri)


def with_turns(entries: Sequence[Entry]) -> list[Entry]:
    """Number one file's viewings of a film on a day. Another file's, such as reviews, are the same again."""
    turn_at: dict[object, int] = {}
    taken = defaultdict[object, set[int]](set)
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
            entry = replace(entry, viewing=viewing._replace(turn=turn), viewing_uri="")
        numbered.append(entry)
    return numbered
