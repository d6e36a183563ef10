"""Decide, before writing, which films are already here and which sets the new one replaces."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from recommender.formats.matching.index import FilmIndex, ids_conflict
from recommender.formats.matching.joins import filled_in, find_twins, join_films
from recommender.formats.records import DatasetContents, FilmRecord
from recommender.models import Dataset, Film, FilmSource
from recommender.models.datasets import in_public
from recommender.services.catalogue.films import as_records, record_from
from recommender.services.catalogue.identity import private_by_imdb_id, same_by_imdb_id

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


def plan_import(
    data: DatasetContents, kind: Dataset.Kind, *, has_ratings: bool, same: Dataset | None
) -> Plan:
    """`same` is a set that was loaded from this very data, and has lost some of it since."""
    if kind == Dataset.Kind.CLIENT:  # A client's ids are the last word on which films are the same.
        return Plan(data.name, list(data.films), {}, same_by_imdb_id(data.films), [])
    twins = find_twins(data.films)
    films = _without_twins(data.films, twins)
    joined = _joined_films(films)
    joined |= private_by_imdb_id({film.outside_id: film for film in films if film.outside_id not in joined})
    if same:
        sources = dict(same.film_sources.values_list("outside_id", "film"))
        kept = {film.outside_id: sources[film.outside_id] for film in films if film.outside_id in sources}
        return Plan(same.name, films, twins, joined | kept, [same])
    name = re.sub(r"[^\w.]+", "-", data.name).strip("-")[:_LONGEST_NAME] or kind.value
    ready = Dataset.objects.filter(ready=True).order_by("pk")

    replaced = []
    for earlier in ready.filter(kind=kind):
        is_namesake = re.fullmatch(rf"{re.escape(name)}(-\d+)?", earlier.name)
        # A bare catalogue must never cost a set its ratings.
        if is_namesake and (has_ratings or not earlier.raters.exists()):
            agreed = _agreed_films(earlier, films, joined)
            if agreed or kind == Dataset.Kind.SAMPLE:
                name, replaced, joined = earlier.name, [earlier], joined | agreed
                break
    else:
        name = _unused(name, set(ready.values_list("name", flat=True)))
    if has_ratings and kind != Dataset.Kind.SAMPLE:
        replaced += ready.filter(kind=Dataset.Kind.SAMPLE)
    return Plan(name, films, twins, joined, replaced)


def _joined_films(films: list[FilmRecord]) -> dict[str, int]:
    """A film that someone typed in is joined only if it is plainly the same. Otherwise they are asked."""
    in_sets = FilmSource.objects.filter(in_public("dataset")).values("film")
    by_hand = Film.objects.filter(is_hand_made=True).exclude(pk__in=in_sets)
    typed_in = {film.outside_id: film for film in as_records(by_hand)}
    joins = join_films(as_records(Film.objects.public()), films)
    return {
        film.outside_id: int(partner)
        for film in films
        if (partner := joins.get(film.outside_id))
        if partner not in typed_in or FilmIndex([typed_in[partner]]).identical(film).found
    }


def _without_twins(films: Sequence[FilmRecord], twins: dict[str, str]) -> list[FilmRecord]:
    by_id = {film.outside_id: film for film in films}
    for repeat, first in twins.items():
        by_id[first] = filled_in(by_id[first], by_id.pop(repeat))
    return list(by_id.values())


def _agreed_films(earlier: Dataset, films: list[FilmRecord], joined: dict[str, int]) -> dict[str, int]:
    """The films that keep their ids, if this is another edition of `earlier`. Otherwise none."""
    rows = earlier.film_sources.values_list("outside_id", "film", "facts")
    sources = {name: (pk, record_from(name, facts)) for name, pk, facts in rows.iterator()}
    kept = [(film, *sources[film.outside_id]) for film in films if film.outside_id in sources]
    agreed = {
        film.outside_id: pk
        for film, pk, as_listed in kept
        if joined.get(film.outside_id) == pk or _is_listed_alike(film, as_listed)
    }
    is_edition = len(kept) >= _SHARE_KEPT * len(sources) and len(agreed) >= _SHARE_AGREEING * len(kept)
    return agreed if is_edition else {}


def _is_listed_alike(one: FilmRecord, other: FilmRecord) -> bool:
    return (one.title, one.year) == (other.title, other.year) and not ids_conflict(one, other)


def _unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name}-{number}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)
