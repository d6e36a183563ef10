"""How well each film's genres suit a person, judged against everyone's likes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.ratings import Ratings

SMOOTHING = 3


def everyones_shares(genres: csr_array, likes: np.ndarray) -> np.ndarray:
    """q, each genre's share of all likes. A trace for every film keeps it defined on an empty site."""
    weights = likes + np.float32(0.01)
    return np.clip(weights @ genres / max(weights.sum(), 0.01), 1e-4, 0.99)


def leanings(genre_counts: np.ndarray, films: int, everyones: np.ndarray) -> np.ndarray:
    """For each genre, from 0 to 1: how far its share of a person's `films` exceeds everyone's."""
    own = (genre_counts + SMOOTHING * everyones) / (films + SMOOTHING)
    return np.maximum(own - everyones, 0) ** 2 / (own * (1 - everyones))


@dataclass(frozen=True)
class GenreTaste:
    genres: csr_array
    everyones: np.ndarray

    @classmethod
    def fit(cls, ratings: Ratings) -> Self:
        genres = ratings.catalogue.genres
        return cls(genres, everyones_shares(genres, ratings.film_likes))

    def leanings(self, films: np.ndarray) -> np.ndarray:
        return leanings(self.genres[films].sum(axis=0), len(films), self.everyones)
