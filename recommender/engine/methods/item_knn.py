from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.linalg.cosine import Division, nearest_films
from recommender.engine.linalg.sparse import cells, with_values
from recommender.engine.methods.biases import Biases
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import History, Ratings, in_range, own_preference, preference
from recommender.engine.scoring import RatingsMethod, Terms

NEIGHBOURS = 30


@dataclass(frozen=True)
class ItemKnn(RatingsMethod):
    """Films like yours: score = Σ similarity × x over a film's nearest films."""

    similarity: csr_array
    residual_similarity: csr_array
    biases: Biases
    damping: float

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self:
        biases = Biases.fit(ratings.for_averages, options)
        sample = ratings.bounded
        films = Division.of(sample.film_counts, options.solve_cap)
        by_residuals = nearest_films(biases.residuals(sample.matrix), films, options.star_neighbours)
        return cls(fit_neighbours(ratings, options), by_residuals, biases, options.neighbour_damping)

    def scores(self, history: History) -> np.ndarray:
        return own_preference(history.stars).astype(np.float32) @ self.similarity[history.films]

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        near = self.residual_similarity[films][:, history.films]
        shift = (near @ self.biases.own_residuals(history)) / (near.sum(axis=1) + self.damping)
        return in_range(self.biases.baseline(history, films) + shift)

    def terms(self, history: History, films: np.ndarray) -> Terms:
        return Terms.plain(own_preference(history.stars), cells(self.similarity, history.films, films))


def fit_neighbours(ratings: Ratings, options: Options) -> csr_array:
    """Column j holds film j's neighbours, so that a person's scores are a sum of rows."""
    x = with_values(ratings.matrix, preference(ratings.matrix.data))
    films = Division.of(ratings.film_counts, options.solve_cap)
    return nearest_films(x, films, options.k or NEIGHBOURS).T.tocsr()
