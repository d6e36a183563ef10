"""Writes to the catalogue."""

from django.db import transaction
from django.db.models import QuerySet

from recommender.formats.records import FilmRecord
from recommender.formats.titles import search_keys
from recommender.models import Film, Rating
from recommender.services import changes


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
        status=status,
    )
    return index_for_search(film)


def as_records(films: QuerySet[Film]) -> list[FilmRecord]:
    """Records for matching, with each film's primary key as its `outside_id`."""
    rows = films.values_list("pk", "title", "year", "other_titles", "genres", "imdb_id", "tmdb_id")
    return [
        FilmRecord(str(pk), title, year, tuple(other_titles), tuple(genres), imdb_id, tmdb_id)
        for pk, title, year, other_titles, genres, imdb_id, tmdb_id in rows.iterator()
    ]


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
