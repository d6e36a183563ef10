"""How many people here chose a film, how many liked it, and how many did so lately."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.linalg.sparse import (
    column_sums,
)
from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.best_match.signal import Signal
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import SECONDS_A_DAY, Ratings

# A rating's part in the trend fades to 1/e once this share of all the ratings have come after it.
TREND_SHARE = 0.1
DAMPING = 3


@dataclass(frozen=True)
class Popularity(Signal):
    """`table` has a row for each of the first three parts.

    Popularity counts again for a newcomer, of whom little else is known, and for someone whose films
    few have rated, since co-ratings are then mostly chance.
    """

    PARTS = {
        "popularity": "How popular it is here",
        "liked_share": "How popular it is here",
        "trend": "How popular it is lately",
        "for_newcomers": "How popular it is here",
        "for_rare_tastes": "How popular it is here",
    }

    table: np.ndarray

    @classmethod
    def learn(cls, ratings: Ratings, options: Options) -> Self:
        pooled = ratings.for_averages
        counts, likes = pooled.film_counts, pooled.film_likes
        usual = (likes.sum() + 1) / (counts.sum() + 1)
        liked_share = np.log((likes + DAMPING * usual) / ((counts + DAMPING) * usual))
        return cls(np.array([np.log1p(counts), liked_share, _trend(pooled)], np.float32))

    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        count = len(person.columns)
        newcomer = 2 / (1 + count)
        mixes = np.vstack([np.eye(3), [newcomer, newcomer, 0], [1 - person.known_share, 0, 0]])
        return person.learned.per_film((weights @ mixes).astype(np.float32) @ self.table)


def _trend(ratings: Ratings) -> np.ndarray:
    """The log of how many more of a film's ratings are recent than is usual. Undated ones say nothing."""
    if ratings.times is None or not ratings.times.any():
        return np.zeros(len(ratings.catalogue))
    days = ratings.times // SECONDS_A_DAY
    each_day = np.bincount(days)
    each_day[0] = 0
    later = 1 - (each_day.cumsum() - each_day / 2) / max(each_day.sum(), 1)
    lately = column_sums(ratings.matrix, np.exp(-later / TREND_SHARE).astype(np.float32)[days] * (days > 0))
    dated = column_sums(ratings.matrix, days > 0)
    return np.log((lately + 1) / (dated * lately.sum() / max(dated.sum(), 1) + 1))
