"""How well each film's genres suit a person, judged against everyone's likes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.ratings import Ratings

SMOOTHING = 3
LEANING = 0.8
# A few films that all share a genre are a plain request for more of it, which co-ratings are too thin
# to meet. The steep power keeps this out of mixed lists, and it fades once ratings can speak for themselves.
DEVOTION, DEVOTION_POWER, DEVOTION_FILMS = 35.0, 6, 10
STRONGEST = 12.0


@dataclass(frozen=True)
class GenreTaste:
    """`genres` is genres × films, and `everyones` is q, each genre's share of all likes."""

    genres: np.ndarray
    everyones: np.ndarray

    @classmethod
    def fit(cls, ratings: Ratings) -> Self:
        genres = ratings.catalogue.common_genres()
        likes = ratings.film_likes + np.float32(0.01)  # A trace for every film keeps an empty site defined.
        return cls(genres.T.copy(), np.clip(likes @ genres / max(likes.sum(), 0.01), 1e-4, 0.99))

    def pulls(self, films: np.ndarray) -> np.ndarray:
        """For each genre, from 0 up: how strongly these films lean to it."""
        q, n = self.everyones, len(films)
        p = (self.genres.take(films, axis=1).sum(axis=1) + SMOOTHING * q) / (n + SMOOTHING)
        excess = np.maximum(p - q, 0) / (1 - q)
        devotion = np.sqrt(-np.log(q)) * (
            DEVOTION / (1 + (n / DEVOTION_FILMS) ** 3)
        )  # Rare genres need most.
        return np.minimum(LEANING * excess * (p - q) / p + devotion * excess**DEVOTION_POWER, STRONGEST)
