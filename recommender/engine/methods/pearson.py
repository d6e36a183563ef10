from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.linalg.sparse import divide, row_lengths, row_sums, with_values
from recommender.engine.methods.protocol import Options
from recommender.engine.methods.rating_table import RatingTable
from recommender.engine.ratings import History, Ratings
from recommender.engine.scoring import RatingsMethod, Terms
from recommender.engine.textbook import FLAT, star_range


class _Person(NamedTuple):
    """P / Σ|P| is `weights` for the others and `own_weight` for oneself. It is covariance × `scale`."""

    scaled: np.ndarray
    mean: float
    weights: np.ndarray
    own_weight: float
    scale: np.ndarray


@dataclass(frozen=True)
class Pearson(RatingsMethod):
    """Classic Pearson, m + P(N − m) / Σ|P|, for one person at a time, so that nothing is dense.

    For each user, `levels` is N's mean over all films, `spreads` the length of N − level, and `means` is m.
    """

    table: RatingTable
    lowest: float
    span: float
    usual_mean: float
    levels: np.ndarray
    spreads: np.ndarray
    means: np.ndarray

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self:
        ratings = ratings.bounded
        stars = ratings.matrix
        lowest, span = star_range(stars.data)
        scaled = (stars.data - np.float32(lowest)) / np.float32(span)
        sums = row_sums(stars, scaled).astype(np.float64)
        films = max(stars.shape[1], 1)
        spreads = _spread(sums, row_sums(stars, scaled**2), films)
        usual_mean = (ratings.mean - lowest) / span
        means = divide(sums, row_lengths(stars))
        return cls(
            RatingTable(ratings.halves_by_film), lowest, span, usual_mean, sums / films, spreads, means
        )

    def scores(self, history: History) -> np.ndarray:
        person = self._compare(history)
        return self._unscaled(history, person, self.table.per_film(person.weights, self._scaled), slice(None))

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        person = self._compare(history)
        return self._unscaled(history, person, self._of_films(films, person.weights), films)

    def terms(self, history: History, films: np.ndarray) -> Terms:
        """A covariance is Σ N × (their N − their level) over the person's films; multiply it out."""
        person, rated = self._compare(history), history.films
        weights = (
            self.table.co_ratings(rated, films, person.scale, self._scaled)
            - self._of_films(rated, person.scale * self.means)[:, None]
            - self._of_films(films, person.scale * self.levels)
            + person.scale @ (self.levels * self.means)
        )
        own_part = self._own_part(history, person)[films]
        return Terms.plain(person.scaled, weights * self.span, self.lowest + own_part * self.span)

    def _compare(self, history: History) -> _Person:
        scaled = (history.stars.astype(np.float64) - self.lowest) / self.span
        spread = _spread(scaled.sum(), scaled @ scaled, max(self.table.halves.shape[0], 1))
        scale = divide(1, spread * self.spreads)
        if history.row >= 0:
            scale[history.row] = 0  # The stored row may be stale, so the person's own term is added apart.
        covariances = self.table.per_user(history.films, scaled, self._scaled) - scaled.sum() * self.levels
        share = 1 / (np.abs(covariances * scale).sum() + 1) if spread else 0.0
        mean = float(scaled.mean()) if len(scaled) else self.usual_mean
        return _Person(scaled, mean, covariances * scale * share, share, scale * share)

    def _own_part(self, history: History, person: _Person) -> np.ndarray:
        row = np.zeros(self.table.halves.shape[0])
        row[history.films] = person.scaled
        return person.mean + person.own_weight * (row - person.mean)

    def _unscaled(
        self, history: History, person: _Person, sums: np.ndarray, films: np.ndarray | slice
    ) -> np.ndarray:
        scaled = self._own_part(history, person)[films] + sums - person.weights @ self.means
        return self.lowest + scaled * self.span

    def _of_films(self, films: np.ndarray, weights: np.ndarray) -> np.ndarray:
        sums = (block @ weights for _, block in self.table.blocks(films, self._scaled))
        return np.concatenate([np.empty(0), *sums])

    def _scaled(self, stars: csr_array, films: np.ndarray) -> csr_array:
        return with_values(stars, (stars.data - np.float32(self.lowest)) / np.float32(self.span))


def _spread(sums: np.ndarray, squares: np.ndarray, films: int) -> np.ndarray:
    variation = squares - sums**2 / films
    return np.sqrt(np.where(variation > FLAT * squares, variation, 0))
