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
from recommender.engine.sparse import cells, weighted_rows

POPULARITY = 0.025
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
        likes = ratings.film_likes + np.float32(0.01)  # Above zero, so that genres can order unrated films.
        return cls(
            similarity=fit_similarity(ratings, options.solve_cap),
            popularity=likes * np.float32(POPULARITY / likes.max(initial=1)),
            fame=np.log1p(ratings.film_counts),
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
