from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.linalg.sparse import divide, pattern, row_sums, with_values
from recommender.engine.methods.biases import Biases
from recommender.engine.methods.protocol import Options
from recommender.engine.methods.rating_table import RatingTable, Reading
from recommender.engine.ratings import History, Ratings, in_range, own_preference, preference
from recommender.engine.scoring import RatingsMethod, Terms

NEIGHBOURS = 50


@dataclass(frozen=True)
class UserKnn(RatingsMethod):
    """People like you: score = Σ similarity × X over the nearest users, who are found on demand.

    Members count all together, however near or far: a choice among them could be steered to single one out.
    """

    table: RatingTable
    biases: Biases
    lengths: np.ndarray
    residual_lengths: np.ndarray
    member_rows: np.ndarray
    k: int
    star_neighbours: int
    damping: float

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self:
        ratings = ratings.bounded
        stars = ratings.matrix
        biases = Biases.fit(ratings.for_averages, options)
        return cls(
            table=RatingTable(ratings.halves_by_film),
            biases=biases,
            lengths=np.sqrt(row_sums(stars, preference(stars.data) ** 2)),
            residual_lengths=np.sqrt(row_sums(stars, biases.residuals(stars).data ** 2)),
            member_rows=ratings.member_rows,
            k=options.k or NEIGHBOURS,
            star_neighbours=options.star_neighbours,
            damping=options.neighbour_damping,
        )

    def scores(self, history: History) -> np.ndarray:
        cosines = self._cosines(history, own_preference(history.stars), _preferences, self.lengths)
        return self.table.per_film(cosines * self._shares(history, cosines), _preferences)

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        read = self.biases.film_residuals
        cosines = self._cosines(history, self.biases.own_residuals(history), read, self.residual_lengths)
        cosines = self._nearest(cosines, self.star_neighbours)
        stars = self.biases.baseline(history, films)
        for span, block in self.table.blocks(films, read):
            stars[span] += (block @ cosines) / (pattern(block) @ cosines + self.damping)
        return in_range(stars)

    def terms(self, history: History, films: np.ndarray) -> Terms:
        """A cosine is a sum over the person's films, so each of them has its share of the score."""
        x = own_preference(history.stars)
        shares = self._shares(history, self._cosines(history, x, _preferences, self.lengths))
        scale = divide(shares, self.lengths * np.linalg.norm(x))
        return Terms.plain(x, self.table.co_ratings(history.films, films, scale, _preferences))

    def _cosines(self, history: History, own: np.ndarray, read: Reading, lengths: np.ndarray) -> np.ndarray:
        cosines = divide(self.table.per_user(history.films, own, read), lengths * np.linalg.norm(own))
        if history.row >= 0:
            cosines[history.row] = 0
        return cosines

    def _shares(self, history: History, cosines: np.ndarray) -> np.ndarray:
        """How much each user counts. All the members together count for k users at most."""
        shares = (self._nearest(cosines, self.k) > 0).astype(np.float32)
        shares[self.member_rows] = self.k / max(len(self.member_rows), self.k)
        if history.row >= 0:
            shares[history.row] = 0
        return shares

    def _nearest(self, cosines: np.ndarray, k: int) -> np.ndarray:
        """The k largest positive cosines with data sets' raters, and 0 for everyone else."""
        nearest = cosines.copy()
        nearest[self.member_rows] = 0
        if k < len(nearest):
            nearest[np.argpartition(-nearest, k)[k:]] = 0
        return np.maximum(nearest, 0, dtype=np.float32)


def _preferences(stars: csr_array, films: np.ndarray) -> csr_array:
    return with_values(stars, preference(stars.data))
