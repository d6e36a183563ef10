"""A member's ratings by genre, decade, country and director, beside everyone's."""

from collections import defaultdict
from heapq import nlargest
from typing import NamedTuple, TypedDict

import numpy as np

from recommender.engine.privacy import CROWD
from recommender.formats.records import HALF_STARS
from recommender.models import User
from recommender.services.browsing import spreads
from recommender.services.histories.ratings import visible_ratings
from recommender.services.recommending import live_model

MOST_COUNTRIES = 15
MOST_DIRECTORS = 15


class Tally(TypedDict):
    name: str
    ratings: int
    average: float | None


class Share(Tally):
    """`yours` and `everyones` are shares of all ratings, from 0 to 1."""

    yours: float
    everyones: float | None


class Taste(NamedTuple):
    spread: spreads.Spread
    genres: list[Share]
    decades: list[Share]
    countries: list[Share]
    directors: list[Tally]


def taste_of(user: User) -> Taste:
    ratings = visible_ratings(user)
    rated = list(ratings.values("stars", "film__genres", "film__year", "film__countries", "film__directors"))
    stars_by: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for rating in rated:
        decade = (rating["film__year"] or 0) // 10
        for kind, names in [
            ("genre", rating["film__genres"]),
            ("decade", [f"{decade}0s"] if decade > 0 else []),
            ("country", rating["film__countries"]),
            ("director", rating["film__directors"]),
        ]:
            for name in names:
                stars_by[kind][name].append(rating["stars"])
    everyones = _everyones()
    genres, decades, countries = (
        _shares(stars_by[kind], len(rated), everyones.get(kind, {}))
        for kind in ("genre", "decade", "country")
    )
    directors = [_tally(name, stars) for name, stars in sorted(stars_by["director"].items())]
    all_stars = [rating["stars"] for rating in rated]
    return Taste(
        spread=spreads.Spread([all_stars.count(stars) for stars in HALF_STARS]),
        genres=sorted(genres, key=lambda share: -share["ratings"]),
        decades=sorted(decades, key=lambda share: int(share["name"].removesuffix("s"))),
        countries=nlargest(
            MOST_COUNTRIES, countries, lambda share: (share["ratings"], share["everyones"] or 0)
        ),
        directors=nlargest(
            MOST_DIRECTORS, directors, lambda tally: (tally["ratings"], tally["average"] or 0)
        ),
    )


def _everyones() -> dict[str, dict[str, float]]:
    """Shares of all ratings, by kind and name. Nothing, while too few have rated to speak of everyone."""
    recommender = live_model.current().recommender
    catalogue = recommender.catalogue
    counts = np.where(catalogue.listed, recommender.rating_counts, 0)
    if len(recommender.model.user_ids) < CROWD or not counts.any():
        return {}
    shares = counts / counts.sum()
    decades = np.bincount(catalogue.years.clip(0) // 10, shares).tolist()
    return {
        "genre": catalogue.genres.totals(shares),
        "decade": {f"{decade}0s": share for decade, share in enumerate(decades) if decade},
        "country": catalogue.countries.totals(shares),
    }


def _tally(name: str, stars: list[float]) -> Tally:
    return {
        "name": name,
        "ratings": len(stars),
        "average": round(sum(stars) / len(stars), 2) if stars else None,
    }


def _shares(own: dict[str, list[float]], total: int, everyones: dict[str, float]) -> list[Share]:
    names = sorted({*own, *(name for name, share in everyones.items() if share >= 0.005)})
    return [
        {
            **_tally(name, own[name]),
            "yours": round(len(own[name]) / max(total, 1), 4),
            "everyones": round(everyones.get(name, 0), 4) if everyones else None,
        }
        for name in names
    ]
