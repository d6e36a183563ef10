"""This process's copy of the catalogue, as the engine's arrays."""

from collections.abc import Collection
from functools import cache, partial
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from recommender.engine.catalogue import Catalogue
from recommender.engine.catalogue_patches import patched
from recommender.models import Dataset, Film, FilmSource
from recommender.models.datasets import in_public
from recommender.services.catalogue.copies import Copy
from recommender.services.recommending import training_data


class LiveCatalogue(NamedTuple):
    """`added_ids` are the films that members or staff added, and that no data set has."""

    catalogue: Catalogue
    dataset_kinds: frozenset[str]
    added_ids: frozenset[int]


def _read(films: QuerySet[Film]) -> LiveCatalogue:
    kinds = Dataset.objects.filter(ready=True).values_list("kind", flat=True)
    films = Film.objects.for_members(films)
    in_sets = FilmSource.objects.filter(in_public("dataset"), film=OuterRef("pk"))
    added_ids = films.filter(~Exists(in_sets), is_hand_made=True).values_list("pk", flat=True)
    return LiveCatalogue(training_data.read_catalogue(films), frozenset(kinds), frozenset(added_ids))


def _patched(held: LiveCatalogue, outdated_ids: Collection[int], films: QuerySet[Film]) -> LiveCatalogue:
    fresh = _read(films)
    added_ids = held.added_ids.difference(outdated_ids) | fresh.added_ids
    return LiveCatalogue(
        patched(held.catalogue, outdated_ids, fresh.catalogue), fresh.dataset_kinds, added_ids
    )


copy = Copy(_read, _patched)


@cache
def copy_of_set(dataset_id: int) -> Copy[Catalogue]:
    """A data set's films alone, with its own labels, which no other set and no member meets."""
    read = partial(training_data.read_set_catalogue, dataset_id)
    return Copy(read, lambda held, outdated_ids, films: patched(held, outdated_ids, read(films)))
