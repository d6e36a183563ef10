"""The bundled shortlists: the films that a film lover would name for a wish, or for more like a film.

Both files are model-written, from memory. A film is given by its IMDb id, or else by its title and year.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from recommender.formats.matching.titles import search_key, split_year

FOR_WISHES, FOR_FILMS = (files(__package__) / name for name in ("shortlists.tsv", "kindred.tsv"))
# A list begins with the films that suit it best. One that is so far down counts half.
HALFWAY = 20
# A film counts for more on its own list, so that those on it are more like the film than like each other.
ON_ITS_OWN_LIST = 1.8


class Shortlist(NamedTuple):
    """`wordings` are other ways to ask for it."""

    name: str
    wordings: list[str]

    @property
    def text(self) -> str:
        return f"{self.name}. {', '.join(self.wordings)}"


@cache
def bundled_shortlists() -> list[Shortlist]:
    """Those for wishes."""
    return [
        Shortlist(name, wordings.split("; ")) for name, wordings, _ in _rows(FOR_WISHES.read_text("utf-8"))
    ]


class Places:
    """Which shortlists each film is on. One for more like a film has that film for its name."""

    def __init__(self) -> None:
        self._by_film = defaultdict[object, dict[str, float]](dict)
        for name, *_, films in _rows(FOR_WISHES.read_text("utf-8")):
            self._add(name, films)
        for name, films in _rows(FOR_FILMS.read_text("utf-8")):
            self._add(name, films)
            self._by_film[_key_of(name)][name] = ON_ITS_OWN_LIST

    def of(self, imdb_id: str, title: str, year: int | None) -> dict[str, float]:
        """Their names, and how well the film suits each."""
        return self._by_film.get((search_key(title), year), {}) | self._by_film.get(imdb_id, {})

    def _add(self, name: str, films: str) -> None:
        for place, film in enumerate(films.split("|")):
            self._by_film[_key_of(film)][name] = 1 / (1 + place / HALFWAY)


bundled_places = cache(Places)


def _key_of(film: str) -> object:
    if not film.endswith(")"):
        return film
    title, year = split_year(film)
    return search_key(title), year


def _rows(text: str) -> Iterator[list[str]]:
    return (line.split("\t") for line in text.splitlines()[1:])
