"""Decide, before writing, which films are already here and which sets the new one replaces."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count

from recommender.formats.joining import filled_in, find_twins, join_films
from recommender.formats.matching import ids_conflict
from recommender.formats.records import DataSet, FilmRecord
from recommender.models import Dataset, Film
from recommender.services.datasets.bulk import batches
from recommender.services.films import as_records

_LONGEST_NAME = 36  # Leaves room for a number.
# Another edition keeps most of a set's film ids, and nearly all of those mean what they meant.
_SHARE_KEPT, _SHARE_AGREEING = 0.5, 0.9


@dataclass(frozen=True)
class Plan:
    name: str
    films: list[FilmRecord]  # Each film once, under the outside id of its first listing.
    twins: dict[str, str]
    joined: dict[str, int]  # From outside id to the primary key of a film that is already here.
    replaced: list[Dataset]


def plan_import(data: DataSet, kind: Dataset.Kind, *, has_ratings: bool) -> Plan:
    if kind == Dataset.Kind.CLIENT:  # A client's ids are the last word on which films are the same.
        samples = Dataset.objects.filter(ready=True, kind=Dataset.Kind.SAMPLE) if has_ratings else []
        return Plan(data.name, list(data.films), {}, same_by_imdb_id(data.films), list(samples))
    twins = find_twins(data.films)
    films = _without_twins(data.films, twins)
    known = as_records(Film.objects.loaded())
    joined = {outside_id: int(pk) for outside_id, pk in join_films(known, films).items()}
    name = re.sub(r"[^\w.]+", "-", data.name).strip("-")[:_LONGEST_NAME] or kind.value
    ready = Dataset.objects.filter(ready=True).order_by("pk")

    replaced = []
    for earlier in ready.filter(kind=kind):
        is_namesake = re.fullmatch(rf"{re.escape(name)}(-\d+)?", earlier.name)
        # A bare catalogue must never cost a set its ratings.
        if is_namesake and (has_ratings or not earlier.raters.exists()):
            agreed = _agreed_films(earlier, films, known, joined)
            if agreed or kind == Dataset.Kind.SAMPLE:
                name, replaced, joined = earlier.name, [earlier], joined | agreed
                break
    else:
        name = _unused(name, set(ready.values_list("name", flat=True)))
    if has_ratings and kind != Dataset.Kind.SAMPLE:
        replaced += ready.filter(kind=Dataset.Kind.SAMPLE)
    return Plan(name, films, twins, joined, replaced)


def same_by_imdb_id(films: Sequence[FilmRecord], taken: Collection[int] = ()) -> dict[str, int]:
    """From outside id to a listed film that is already here, one to one, and none of the `taken`."""
    outside_ids = {film.imdb_id: film.outside_id for film in reversed(films) if film.imdb_id}
    joined: dict[str, int] = {}
    for imdb_ids in batches(list(outside_ids)):
        known = Film.objects.listed().filter(imdb_id__in=imdb_ids).values_list("imdb_id", "pk")
        joined |= {outside_ids[imdb_id]: pk for imdb_id, pk in known if pk not in taken}
    return joined


def _without_twins(films: Sequence[FilmRecord], twins: dict[str, str]) -> list[FilmRecord]:
    by_id = {film.outside_id: film for film in films}
    for repeat, first in twins.items():
        by_id[first] = filled_in(by_id[first], by_id.pop(repeat))
    return list(by_id.values())


def _agreed_films(
    earlier: Dataset, films: list[FilmRecord], known: list[FilmRecord], joined: dict[str, int]
) -> dict[str, int]:
    """The films that keep their ids, if this is another edition of `earlier`. Otherwise none."""
    sources = dict(earlier.film_sources.values_list("outside_id", "film"))
    by_pk = {int(film.outside_id): film for film in known}
    kept = [(film, pk) for film in films if (pk := sources.get(film.outside_id)) in by_pk]
    agreed = {
        film.outside_id: pk
        for film, pk in kept
        if joined.get(film.outside_id) == pk or _is_listed_alike(film, by_pk[pk])
    }
    is_edition = len(kept) >= _SHARE_KEPT * len(sources) and len(agreed) >= _SHARE_AGREEING * len(kept)
    return agreed if is_edition else {}


def _is_listed_alike(one: FilmRecord, other: FilmRecord) -> bool:
    return (one.title, one.year) == (other.title, other.year) and not ids_conflict(one, other)


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name}-{number}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)
