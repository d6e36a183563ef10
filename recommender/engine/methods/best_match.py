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

POPULARITY = 0.02
GENRE_LINEAR = 1.0
GENRE_CUBIC = 8.0


@dataclass(frozen=True)
class BestMatch:
    """score = (x·B + a little popularity) × how well the genres suit. Stars come from `Factors`."""

    similarity: csr_array
    popularity: np.ndarray
    taste: GenreTaste
    factors: Factors

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self:
        likes = ratings.film_likes + np.float32(0.01)  # Above zero, so that genres can order unrated films.
        return cls(
            similarity=fit_similarity(ratings, options.solve_cap),
            popularity=likes * np.float32(POPULARITY / likes.max(initial=1)),
            taste=GenreTaste.fit(ratings),
            factors=Factors.fit(ratings),
        )

    def scores(self, history: History) -> np.ndarray:
        total = self._inputs(history) @ self.similarity[history.films] + self.popularity
        return np.multiply(total, self._genre_factors(history), out=total, where=total > 0)

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        return self.factors.expected(history, films)

    def terms(self, history: History, films: np.ndarray) -> Terms:
        inputs, offsets = self._inputs(history), self.popularity[films]
        weights = self.similarity[history.films][:, films].toarray()
        factors = np.where(inputs @ weights + offsets > 0, self._genre_factors(history)[films], 1)
        return Terms(inputs, weights, offsets, factors)

    def _inputs(self, history: History) -> np.ndarray:
        x = own_preference(history.stars)
        return x if history.times is None else x * recency_weights(history.times)

    def _genre_factors(self, history: History) -> np.ndarray:
        if dislikes_everything(history.stars):
            sign, leanings = -1, self.taste.leanings(history.films)
        else:
            sign, leanings = 1, self.taste.leanings(history.films[liked(history.stars)])
        pull = GENRE_LINEAR * leanings + GENRE_CUBIC * leanings**3
        return np.exp(np.minimum(self.taste.genres @ pull, 30) * sign)
