"""The bundled film notes: a premise, tags and dials for each of some thousands of films.

`notes.tsv` is model-written, from memory, so a note may be wrong. A film that is too new for the IMDb ids
that were at hand has none, and is known by its title and year.
"""

import hashlib
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple

from recommender.formats.details import DIALS
from recommender.formats.film_notes import shortlists
from recommender.formats.matching.titles import search_key, split_year


class FilmNote(NamedTuple):
    """A line of the file. `name` is the title with its year, and `dials` has a digit for each of `DIALS`."""

    imdb_id: str
    name: str
    premise: str
    tags: str
    dials: str

    @property
    def details(self) -> dict[str, Any]:
        dials = dict(zip(DIALS, map(int, self.dials), strict=True))
        return {"premise": self.premise, "tags": self.tags.split(", "), "dials": dials}


class FilmNotes:
    def __init__(self, text: str) -> None:
        self.all = [FilmNote(*line.split("\t")) for line in text.splitlines()[1:]]
        self._by_id = {note.imdb_id: note for note in self.all if note.imdb_id}

    def about(self, imdb_id: str, title: str, year: int | None) -> FilmNote | None:
        """A title and a year will do where the film or the note has no id, unless two notes share them."""
        if imdb_id in self._by_id:
            return self._by_id[imdb_id]
        if imdb_id and year not in self.years_without_ids:
            return None
        note = self._by_name.get((search_key(title), year))
        return None if note and note.imdb_id and imdb_id else note

    @cached_property
    def years_without_ids(self) -> set[int | None]:
        return {split_year(note.name)[1] for note in self.all if not note.imdb_id}

    @cached_property
    def _by_name(self) -> dict[tuple[str, int | None], FilmNote | None]:
        by_name: dict[tuple[str, int | None], FilmNote | None] = {}
        for note in self.all:
            title, year = split_year(note.name)
            key = search_key(title), year
            by_name[key] = None if key in by_name else note
        return by_name


NO_NOTES = FilmNotes("")


@cache
def bundled_notes() -> FilmNotes:
    return FilmNotes(_file().decode())


@cache
def edition() -> str:
    """It changes whenever a release changes the notes or the shortlists."""
    contents = _file() + shortlists.FOR_WISHES.read_bytes() + shortlists.FOR_FILMS.read_bytes()
    return hashlib.sha256(contents).hexdigest()[:16]


def _file() -> bytes:
    return (files(__name__) / "notes.tsv").read_bytes()
