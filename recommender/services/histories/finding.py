"""Which film each row means."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from recommender.formats.matching import FilmIndex
from recommender.models import Film, ImportRow, User
from recommender.services import additions
from recommender.services.films import as_records
from recommender.services.histories.rows import record_of, rows_of


class Finding(NamedTuple):
    film_id: int | None = None
    candidates: frozenset[int] = frozenset()
    is_chosen: bool = False


class Finder:
    """The member's own earlier choices come first, then the catalogue, then films that members have added."""

    def __init__(self, user: User, catalogue_stamp: str) -> None:
        self._chosen = dict(rows_of(user).filter(is_chosen=True).values_list("key", "film"))
        self._rejected = set(rows_of(user).filter(is_chosen=True, film=None).values_list("key", "candidates"))
        self._listed = listed_index(catalogue_stamp)
        self._proposed = proposed_index()
        self._own = set(user.added_films.values_list("pk", flat=True))

    def find(self, row: ImportRow) -> Finding:
        if film_id := self._chosen.get(row.key):
            return Finding(film_id, is_chosen=True)
        listed, proposed = self._listed.match(record_of(row)), self._proposed.match(record_of(row))
        found = listed.found or proposed.found
        if row.key in self._chosen:  # They have said that none fits, so only a film that is new to them can.
            is_new = found and (row.key, int(found.outside_id)) not in self._rejected
            return Finding(int(found.outside_id)) if found and is_new else Finding(is_chosen=True)
        if found and (listed.found or not listed.candidates or found.year == row.year):
            return Finding(int(found.outside_id))
        own = self._own.intersection(int(film.outside_id) for film in proposed.candidates)
        return Finding(candidates=frozenset(int(film.outside_id) for film in listed.candidates) | own)


@lru_cache(maxsize=1)
def listed_index(catalogue_stamp: str) -> FilmIndex:
    return FilmIndex(as_records(Film.objects.listed()))


def proposed_index() -> FilmIndex:
    return FilmIndex(as_records(Film.objects.filter(status=Film.Status.PROPOSED)))


def find_or_propose(row: ImportRow, proposed: FilmIndex, site_genres: list[str]) -> int:
    """Call `touch_catalogue` first, and only then make the index."""
    record = record_of(row)
    if found := proposed.match(record).found:
        return int(found.outside_id)
    record = replace(record, title=row.title or row.film_name)
    film = additions.propose(record, site_genres)
    proposed.add(replace(record, outside_id=str(film.pk)))
    return film.pk
