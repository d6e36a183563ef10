"""The site's genres. Each has one spelling, or a filter would find only some of its films."""

from collections.abc import Iterable
from functools import cached_property

from recommender.formats.matching.titles import USUAL_GENRES
from recommender.formats.tables import heading_key
from recommender.models import Film

_SYNONYMS = {"family": "children", "sciencefiction": "scifi"}
_USUAL = {genre.casefold(): genre for genre in USUAL_GENRES}


def site_genres() -> list[str]:
    lists = Film.objects.listed().order_by().values_list("genres", flat=True).distinct()
    return sorted({genre for genres in lists for genre in genres})


def genre_choices() -> list[str]:
    """The genres that a member may give a film, so that nobody can add to everyone's menus."""
    return site_genres() or list(USUAL_GENRES)


def among(choices: Iterable[str], genres: Iterable[str]) -> tuple[str, ...]:
    """Those of the `choices` that another site's `genres` stand for."""
    known = {heading_key(genre): genre for genre in choices}
    keys = (_SYNONYMS.get(key, key) for key in map(heading_key, genres))
    return tuple(dict.fromkeys(known[key] for key in keys if key in known))


class Spellings:
    """A usual genre has its usual spelling. Any other is spelt as the first listed film with it has it."""

    @cached_property
    def _listed(self) -> dict[str, str]:
        return {genre.casefold(): genre for genre in site_genres()}

    def respelt(self, genres: Iterable[str], *, is_private: bool = False) -> list[str]:
        return list(dict.fromkeys(self._spelling(genre, is_private) for genre in genres))

    def _spelling(self, genre: str, is_private: bool) -> str:
        key = genre.casefold()
        return _USUAL.get(key) or (genre if is_private else self._listed.setdefault(key, genre))
