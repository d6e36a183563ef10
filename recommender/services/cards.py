"""Films and recommendations as plain data, which the API sends as it is, from the cache."""

from collections.abc import Iterable
from typing import TypedDict, cast

from django.db import connection

from recommender.engine.recommender import Pick
from recommender.models import Film
from recommender.models.fields import names_in


class FilmCard(TypedDict):
    id: int
    title: str
    year: int | None
    genres: list[str]
    imdb_id: str | None
    tmdb_id: int | None


class Recommendation(TypedDict):
    movie: FilmCard
    predicted_rating: float
    because: list[FilmCard]


FIELDS = tuple(FilmCard.__annotations__)
_SELECT = f"SELECT {', '.join(FIELDS)} FROM {Film._meta.db_table}"


def card_of(film: Film) -> FilmCard:
    return _card(getattr(film, field) for field in FIELDS)


def cards_by_id(film_ids: Iterable[int]) -> dict[int, FilmCard]:
    """Plain SQL, because every uncached list runs it, and the ORM would take a third of that call's time."""
    ids = [int(film_id) for film_id in film_ids] or [0]
    with connection.cursor() as cursor:
        cursor.execute(f"{_SELECT} WHERE id IN ({', '.join(map(str, ids))})")
        rows = cursor.fetchall()
    return {
        pk: _card((pk, title, year, names_in(genres), *outside)) for pk, title, year, genres, *outside in rows
    }


def cards_in_order(film_ids: Iterable[int]) -> list[FilmCard]:
    ids = list(film_ids)
    cards = cards_by_id(ids)
    return [cards[film_id] for film_id in ids if film_id in cards]


def recommendations_from(picks: list[Pick]) -> list[Recommendation]:
    """A film deleted a moment ago is dropped; the stamps that the list is cached under are stale too."""
    cards = cards_by_id({film_id for pick in picks for film_id in (pick.film_id, *pick.because)})
    return [
        {
            "movie": cards[pick.film_id],
            "predicted_rating": round(pick.stars, 2),
            "because": [cards[film_id] for film_id in pick.because if film_id in cards],
        }
        for pick in picks
        if pick.film_id in cards
    ]


def _card(values: Iterable[object]) -> FilmCard:
    return cast(FilmCard, {k: None if v == "" else v for k, v in zip(FIELDS, values, strict=True)})
