"""Writes to the catalogue."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet

from recommender.formats.records import FilmRecord
from recommender.formats.titles import search_keys
from recommender.models import Film, Rating
from recommender.services import changes

FACTS = ("title", "year", "other_titles", "genres", "imdb_id", "tmdb_id", "poster_url")


def index_for_search(film: Film) -> Film:
    """Call after any change to a film's titles."""
    film.search_keys = search_keys(film.title, film.other_titles)
    return film


def from_record(record: FilmRecord, *, status: str = Film.Status.LISTED) -> Film:
    """An unsaved film."""
    film = Film(
        title=record.title,
        other_titles=list(record.other_titles),
        year=record.year,
        genres=list(record.genres),
        imdb_id=record.imdb_id,
        tmdb_id=record.tmdb_id,
        poster_url=record.poster_url,
        status=status,
    )
    return index_for_search(film)


def as_records(films: QuerySet[Film]) -> list[FilmRecord]:
    """Records for matching, with each film's primary key as its `outside_id`."""
    rows = films.values_list("pk", *FACTS)
    return [
        FilmRecord(str(pk), title, year, tuple(other_titles), tuple(genres), *rest)
        for pk, title, year, other_titles, genres, *rest in rows.iterator()
    ]


def overwrite(records: Mapping[int, FilmRecord]) -> None:
    """Give the films with these keys these facts. An upsert is many times quicker than `bulk_update`."""
    films = [from_record(record) for record in records.values()]
    for film, pk in zip(films, records, strict=True):
        film.pk = pk
    fields = [*FACTS, "search_keys"]
    Film.objects.bulk_create(films, 500, update_conflicts=True, unique_fields=["id"], update_fields=fields)


@transaction.atomic
def save_film(film: Film) -> None:
    index_for_search(film).save()
    changes.touch_catalogue()
    changes.request_rebuild()


@transaction.atomic
def delete_films(films: QuerySet[Film]) -> None:
    _, deleted = Film.objects.filter(pk__in=list(films.values_list("pk", flat=True))).delete()
    changes.touch_catalogue()
    changes.request_rebuild(ratings=deleted.get(Rating._meta.label, 0) + 1)
