"""This process's index of the films' names."""

from collections.abc import Collection, Iterator
from math import log1p

from django.db.models import QuerySet

from recommender.formats.searching.index import FilmNames, SearchIndex
from recommender.models import Film
from recommender.services.catalogue.copies import Copy
from recommender.services.operations import changes
from recommender.services.operations.changes import Stamps

MOST_SEGMENTS = 30
# About what the best-known films have.
LARGEST_AUDIENCE = 100_000
MOST_SITELINKS = 150


def current(stamps: Stamps) -> SearchIndex:
    return _copy.at(stamps.catalogue).value


def warm_up() -> None:
    _copy.at(changes.stamps_for(None).catalogue, wait=True)


def _names_of(films: QuerySet[Film]) -> Iterator[FilmNames]:
    names = ("title", "other_titles", "translations", "directors", "writers", "cast")
    for film in (
        Film.objects.for_members(films)
        .values_list("pk", *names, "audience", "sitelinks", named=True)
        .iterator()
    ):
        people = [*film.directors, *film.writers, *film.cast]
        renown = _renown(film.audience or 0, film.sitelinks or 0)
        yield FilmNames(film.pk, [film.title, *film.other_titles], film.translations, people, renown)


def _renown(audience: int, sitelinks: int) -> float:
    by_audience = log1p(audience) / log1p(LARGEST_AUDIENCE)
    by_sitelinks = (log1p(sitelinks) / log1p(MOST_SITELINKS)) ** 2  # Even obscure films have a few.
    return min(max(by_audience, by_sitelinks), 1)


def _patched(index: SearchIndex, outdated_ids: Collection[int], films: QuerySet[Film]) -> SearchIndex:
    return index.patched(outdated_ids, _names_of(films))


_copy = Copy(
    read=lambda films: SearchIndex.of(_names_of(films)),
    patch=_patched,
    is_worn=lambda index: len(index.segments) > MOST_SEGMENTS,
)
