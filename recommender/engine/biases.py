"""The simplest useful guess at stars: the mean, plus how generous the user is, plus how good the film is."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.ratings import History, Ratings
from recommender.engine.sparse import column_sums, pattern, row_lengths, row_sums

USER_DAMPING = 15
FILM_DAMPING = 10
SWEEPS = 5


@dataclass(frozen=True)
class Biases:
    mean: float
    users: np.ndarray
    films: np.ndarray

    @classmethod
    def fit(cls, ratings: Ratings) -> Self:
        stars, rated = ratings.matrix, pattern(ratings.matrix)
        excess = stars.data - np.float32(ratings.mean)
        user_totals, film_totals = row_sums(stars, excess), column_sums(stars, excess)
        user_counts = row_lengths(stars).astype(np.float32)
        users = np.zeros(stars.shape[0], np.float32)
        for _ in range(SWEEPS):
            films = (film_totals - users @ rated) / (ratings.film_counts + FILM_DAMPING)
            users = (user_totals - rated @ films) / (user_counts + USER_DAMPING)
        return cls(ratings.mean, users, films)

    def expected(self, history: History, films: np.ndarray) -> np.ndarray:
        own = (history.stars - self.mean - self.films[history.films]).sum() / (
            len(history.films) + USER_DAMPING
        )
        return self.mean + own + self.films[films]
