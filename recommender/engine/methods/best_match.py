from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.factors import Factors
from recommender.engine.genres import GenreTaste
from recommender.engine.methods.protocol import Options, Terms
from recommender.engine.ratings import History, Ratings, dislikes_everything, liked, own_preference
from recommender.engine.recency import recency_weights
from recommender.engine.similarity import fit_similarity
from recommender.engine.sparse import cells, row_lengths, weighted_rows

POPULARITY = 0.025
# Where two films seldom share a rater the weights are mostly chance, so popularity counts for more.
THIN_CO_RATINGS, MOST_EXTRA_POPULARITY = 0.4, 9
# Someone who has rated much and not a famous film has probably passed it over.
FAME_DISCOUNT, FAME_RATINGS = 0.15, 40
LARGEST_EXPONENT = 40


@dataclass(frozen=True)
class BestMatch:
    """score = (x·B + a little popularity) × a factor for genres and fame. Stars come from `Factors`."""

    similarity: csr_array
    popularity: np.ndarray
    fame: np.ndarray
    taste: GenreTaste
    factors: Factors

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self:
        extra = min((THIN_CO_RATINGS / max(_usual_co_ratings(ratings), 1e-9)) ** 2, MOST_EXTRA_POPULARITY)
        # Above zero, so that genres can order unrated films. In thin data any rating is a sign of interest.
        likes = ratings.film_likes + np.float32(0.01) + np.float32(extra / 60) * ratings.film_counts
        return cls(
            similarity=fit_similarity(ratings, options.solve_cap),
            popularity=likes * np.float32(POPULARITY * (1 + extra) / likes.max(initial=1)),
            fame=np.log1p(ratings.film_counts) / np.float32(1 + extra),
            taste=GenreTaste.fit(ratings),
            factors=Factors.fit(ratings),
        )

    def scores(self, history: History) -> np.ndarray:
        total = weighted_rows(self.similarity, history.films, self._inputs(history)) + self.popularity
        return np.where(total > 0, total * self._suitability(history, slice(None)), total)

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        return self.factors.expected(history, films)

    def terms(self, history: History, films: np.ndarray) -> Terms:
        inputs, offsets = self._inputs(history), self.popularity[films]
        weights = cells(self.similarity, history.films, films)
        factors = np.where(inputs @ weights + offsets > 0, self._suitability(history, films), 1)
        return Terms(inputs, weights, offsets, factors)

    def _inputs(self, history: History) -> np.ndarray:
        x = own_preference(history.stars)
        return x if history.times is None else x * recency_weights(history.times)

    def _suitability(self, history: History, films: np.ndarray | slice) -> np.ndarray:
        if dislikes_everything(history.stars):
            pulls = -self.taste.pulls(history.films)
        else:
            pulls = self.taste.pulls(history.films[liked(history.stars)])
        discount = FAME_DISCOUNT * len(history.films) / (len(history.films) + FAME_RATINGS)
        exponent = pulls @ self.taste.genres[:, films] - discount * self.fame[films]
        return np.exp(np.minimum(exponent, LARGEST_EXPONENT))


def _usual_co_ratings(ratings: Ratings) -> float:
    """About how many raters a typical rating's film shares with another film."""
    by_user, by_film = row_lengths(ratings.matrix).astype(float), ratings.film_counts.astype(float)
    return float(
        by_user @ by_user * (by_film @ by_film) / max(by_user.sum() ** 2 * np.count_nonzero(by_film), 1)
    )
