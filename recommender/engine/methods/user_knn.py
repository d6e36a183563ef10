from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.biases import NEIGHBOUR_DAMPING, STAR_NEIGHBOURS, Biases
from recommender.engine.methods.protocol import Options, Terms
from recommender.engine.ratings import History, Ratings, in_range, own_preference, preference
from recommender.engine.sparse import divide, pattern, row_sums, with_values
from recommender.engine.table import Reading, Table

NEIGHBOURS = 50


@dataclass(frozen=True)
class UserKnn:
    """People like you: score = Σ similarity × X over the nearest users, who are found on demand."""

    table: Table
    biases: Biases
    lengths: np.ndarray
    residual_lengths: np.ndarray
    k: int

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self:
        stars, biases = ratings.matrix, Biases.fit(ratings)
        return cls(
            table=Table(ratings.halves_by_film),
            biases=biases,
            lengths=np.sqrt(row_sums(stars, preference(stars.data) ** 2)),
            residual_lengths=np.sqrt(row_sums(stars, biases.residuals(stars).data ** 2)),
            k=options.k or NEIGHBOURS,
        )

    def scores(self, history: History) -> np.ndarray:
        return self.table.per_film(self._neighbours(history), _preferences)

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        read, own = self.biases.film_residuals, self.biases.own_residuals(history)
        cosines = self._nearest(history, own, read, self.residual_lengths, STAR_NEIGHBOURS)
        stars = self.biases.baseline(history, films)
        for span, block in self.table.blocks(films, read):
            stars[span] += (block @ cosines) / (pattern(block) @ cosines + NEIGHBOUR_DAMPING)
        return in_range(stars)

    def terms(self, history: History, films: np.ndarray) -> Terms:
        """A cosine is a sum over the person's films, so each of them has its share of the score."""
        x = own_preference(history.stars)
        scale = divide(self._neighbours(history) > 0, self.lengths * np.linalg.norm(x))
        return Terms.plain(x, self.table.co_ratings(history.films, films, scale, _preferences))

    def _neighbours(self, history: History) -> np.ndarray:
        return self._nearest(history, own_preference(history.stars), _preferences, self.lengths, self.k)

    def _nearest(
        self, history: History, own: np.ndarray, read: Reading, lengths: np.ndarray, k: int
    ) -> np.ndarray:
        """Each user's cosine with `own` if it is among the k largest and positive, or else 0."""
        cosines = divide(self.table.per_user(history.films, own, read), lengths * np.linalg.norm(own))
        if history.row >= 0:
            cosines[history.row] = 0
        if k < len(cosines):
            cosines[np.argpartition(-cosines, k)[k:]] = 0
        return np.maximum(cosines, 0, dtype=np.float32)


def _preferences(stars: csr_array, films: np.ndarray) -> csr_array:
    return with_values(stars, preference(stars.data))
