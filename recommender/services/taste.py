"""A member's ratings by genre and decade, beside everyone's."""

from collections import defaultdict
from typing import NamedTuple, TypedDict

import numpy as np

from recommender.formats.records import HALF_STARS
from recommender.models import User
from recommender.services import browsing, serving


class Share(TypedDict):
    """`yours` and `everyones` are shares of all ratings, from 0 to 1."""

    name: str
    ratings: int
    average: float | None
    yours: float
    everyones: float | None


class Taste(NamedTuple):
    spread: browsing.Spread
    genres: list[Share]
    decades: list[Share]


def taste_of(user: User) -> Taste:
    by_genre: dict[str, list[float]] = defaultdict(list)
    by_decade: dict[str, list[float]] = defaultdict(list)
    rated = list(user.ratings.values_list("stars", "film__genres", "film__year"))
    for stars, genres, year in rated:
        for genre in genres:
            by_genre[genre].append(stars)
        if year:
            by_decade[f"{year // 10}0s"].append(stars)
    everyones_genres, everyones_decades = _everyones()
    all_stars = [stars for stars, _, _ in rated]
    return Taste(
        browsing.Spread([all_stars.count(stars) for stars in HALF_STARS]),
        sorted(_shares(by_genre, len(rated), everyones_genres), key=lambda share: -share["ratings"]),
        _shares(by_decade, len(rated), everyones_decades),
    )


def _everyones() -> tuple[dict[str, float], dict[str, float]]:
    """Nothing, while so few have rated that it would show one member another's taste."""
    recommender = serving.current().recommender
    catalogue, counts = recommender.catalogue, recommender.rating_counts
    if len(recommender.model.user_ids) <= browsing.LEAST_RATERS or not counts.any():
        return {}, {}
    shares = counts / counts.sum()
    decades = np.bincount(catalogue.years // 10, shares).tolist()
    return (
        dict(zip(catalogue.genre_names.tolist(), (shares @ catalogue.genres).tolist(), strict=True)),
        {f"{decade}0s": share for decade, share in enumerate(decades) if decade},
    )


def _shares(own: dict[str, list[float]], total: int, everyones: dict[str, float]) -> list[Share]:
    names = sorted({*own, *(name for name, share in everyones.items() if share >= 0.005)})
    return [
        {
            "name": name,
            "ratings": len(own[name]),
            "average": round(sum(own[name]) / len(own[name]), 2) if own[name] else None,
            "yours": round(len(own[name]) / max(total, 1), 4),
            "everyones": round(everyones.get(name, 0), 4) if everyones else None,
        }
        for name in names
    ]
