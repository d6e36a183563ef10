"""A file that is kept as a list of films, whichever site it came from."""

import re
from dataclasses import replace

from recommender.formats.history.entries import LISTED, Entry, ListDetails, storable
from recommender.formats.history.notes import as_note
from recommender.formats.history.statuses import own_name

LONGEST_NAME = 200
NO_NAME = "Imported list"


def as_name(text: str) -> str:
    return storable(text.lstrip()[:LONGEST_NAME]).strip()


def details_for(file: str, given: ListDetails | None = None) -> ListDetails:
    """A list with no name of its own has that of its file or sheet."""
    details = given or ListDetails("")
    file_name = as_name(re.sub(r"(?i)\.(csv|tsv|txt|xlsx|json)$", "", own_name(file)))
    return details._replace(name=details.name or file_name or NO_NAME, key=file)


def on_list(entry: Entry, details: ListDetails, place: int, note: str) -> list[Entry]:
    """The entry with its place on the list. One that also rates or marks its film counts for both."""
    listed = replace(entry, on_list=details, place=place, list_note=as_note(note))
    if entry.status_if_film == LISTED:
        return [listed]
    listed = replace(listed, status=LISTED, stars=None, viewing=None, note="")
    if entry.status == LISTED:
        return [listed]
    names_a_film = entry.film.title or entry.film.imdb_id or entry.film.tmdb_id
    return [entry, listed] if names_a_film and entry.status != "not_a_film" else [entry]
