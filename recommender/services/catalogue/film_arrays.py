"""Reads films from the database into the arrays that lists, searches and wishes are answered from."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log1p
from typing import Self

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from recommender.engine.catalogue import Catalogue, FilmFacts
from recommender.engine.dial_estimates import FEWEST_EXAMPLES, DialEstimator, can_teach
from recommender.engine.texts import Vectors, Words
from recommender.formats.asking.terms import FilmText, Sort, term, terms_of
from recommender.formats.film_notes import bundled_notes
from recommender.formats.film_notes.shortlists import bundled_places
from recommender.formats.searching import FilmNames, NameIndex
from recommender.models import Dataset, Film, FilmSource, FilmVector, SiteOptions
from recommender.models.datasets import in_public
from recommender.services.base.turns import id_batches
from recommender.services.catalogue.genres import Spellings

FILMS_A_QUERY = 2000
# About what the best-known films have.
LARGEST_AUDIENCE, MOST_SITELINKS = 100_000, 150

_DETAILS = FilmFacts._fields[FilmFacts._fields.index("listed") + 1 : FilmFacts._fields.index("labels")]


@dataclass(frozen=True)
class FilmArrays:
    """`added_ids` are the films that members or staff added, and that no data set has."""

    catalogue: Catalogue
    added_ids: np.ndarray
    names: NameIndex
    words: Words
    vectors: Vectors
    dial_estimator: DialEstimator

    @classmethod
    def read(cls, films: QuerySet[Film], beside: "FilmArrays | None" = None) -> Self:
        """Those of the films that members can meet. A few may be read to go `beside` the whole catalogue."""
        films = Film.objects.for_members(films).order_by("pk")
        in_sets = FilmSource.objects.filter(in_public("dataset"), film=OuterRef("pk"))
        added_ids = films.filter(~Exists(in_sets), is_hand_made=True).values_list("pk", flat=True)
        catalogue = read_catalogue(films)
        words = Words.of(_terms_of(films), beside.words if beside else None)
        estimator = beside.dial_estimator if beside else _dial_estimator(films, catalogue, words)
        return cls(
            catalogue=estimator.applied_to(catalogue, words),
            added_ids=np.fromiter(added_ids, np.int64),
            names=NameIndex.of(_names_of(films)),
            words=words,
            vectors=_vectors_of(films),
            dial_estimator=estimator,
        )


def read_catalogue(films: QuerySet[Film]) -> Catalogue:
    rows = _rows(films, "year", "genres", "rating_count", "status", *_DETAILS)
    return Catalogue.of(
        FilmFacts(pk, year, genres, count, status == Film.Status.LISTED, *rest)
        for pk, year, genres, count, status, *rest in rows
    )


def read_set_catalogue(dataset_id: int, films: QuerySet[Film]) -> Catalogue:
    """Those of the films that a data set has, as it lists them."""
    sources = FilmSource.objects.filter(dataset=dataset_id, film__in=films)
    of_film = (f"film__{name}" for name in ("year", "genres", "rating_count", *_DETAILS))
    rows = sources.values_list("film", "is_hidden", "facts", *of_film, "labels", "added_on")
    is_clients = Dataset.objects.filter(pk=dataset_id, kind=Dataset.Kind.CLIENT).exists()
    facts, spellings = {}, Spellings()
    # After a merge a film has several ids in the set. A hidden one has the last word, or else the first.
    for pk, is_hidden, own, year, genres, count, *rest in rows.order_by("is_hidden", "-pk").iterator():
        if is_clients:
            year = own.get("year", year)
            genres = spellings.respelt(own.get("genres", genres), is_private=True)
        facts[pk] = FilmFacts(pk, year, genres, count, not is_hidden, *rest)
    return Catalogue.of(facts.values())


def _rows(films: QuerySet[Film], *fields: str) -> Iterator[tuple]:
    """Each film's id and these fields. PostgreSQL's driver would hold all of one query's rows at once."""
    for some in id_batches(films.order_by("pk"), FILMS_A_QUERY):
        yield from films.filter(pk__range=(some[0], some[-1])).order_by("pk").values_list("pk", *fields)


def _names_of(films: QuerySet[Film]) -> Iterator[FilmNames]:
    fields = (
        "title",
        "other_titles",
        "translations",
        "audience",
        "sitelinks",
        "directors",
        "writers",
        "cast",
    )
    for pk, title, other_titles, translations, audience, sitelinks, *roles in _rows(films, *fields):
        people = [name for role in roles for name in role]
        yield FilmNames(
            pk, [title, *other_titles], translations, people, _renown(audience or 0, sitelinks or 0)
        )


def _renown(audience: int, sitelinks: int) -> float:
    by_audience = log1p(audience) / log1p(LARGEST_AUDIENCE)
    by_sitelinks = (log1p(sitelinks) / log1p(MOST_SITELINKS)) ** 2  # Even obscure films have a few.
    return min(max(by_audience, by_sitelinks), 1)


def _terms_of(films: QuerySet[Film]) -> Iterator[tuple[int, bool, dict[int, float]]]:
    uses_notes = SiteOptions.current().uses_film_notes
    for pk, status, imdb_id, year, *fields in _rows(films, "status", "imdb_id", "year", *FilmText._fields):
        text = FilmText(*fields)
        shortlists = bundled_places().of(imdb_id, text.title, year) if uses_notes else {}
        terms = {term(Sort.SHORTLIST, name): strength for name, strength in shortlists.items()}
        yield pk, status == Film.Status.LISTED, terms_of(text) | terms


def _dial_estimator(films: QuerySet[Film], catalogue: Catalogue, words: Words) -> DialEstimator:
    """The films that it will be asked about have no note, so it also meets its examples without theirs."""
    if can_teach(catalogue).sum() < FEWEST_EXAMPLES:
        return DialEstimator.untaught()
    without_notes = Words.of(_terms_without_notes(films.filter(dials__isnull=False)))
    return DialEstimator.taught_by(catalogue, [words, without_notes])


def _terms_without_notes(films: QuerySet[Film]) -> Iterator[tuple[int, bool, dict[int, float]]]:
    for pk, imdb_id, year, *fields in _rows(films, "imdb_id", "year", *FilmText._fields):
        text = FilmText(*fields)
        note = bundled_notes().about(imdb_id, text.title, year)
        notes_tags = note.details["tags"] if note else ()
        other_tags = [tag for tag in text.tags if tag not in notes_tags]
        yield pk, True, terms_of(text._replace(premise="", tags=other_tags))


def _vectors_of(films: QuerySet[Film]) -> Vectors:
    film_ids, numbers = [], bytearray()
    for some in id_batches(films, FILMS_A_QUERY) if FilmVector.objects.exists() else ():
        for film_id, own in FilmVector.objects.filter(film_id__in=some).values_list("film_id", "numbers"):
            film_ids.append(film_id)
            numbers += own
    return Vectors.of(film_ids, numbers)
