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
# Each genre that none of those films has takes back this share: Star Wars is no answer to Jane Austen.
STRAYING = 0.15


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
        """For each genre: how strongly these films lean to it."""
        q, n = self.everyones, len(films)
        counts = self.genres.take(films, axis=1).sum(axis=1)
        p = (counts + SMOOTHING * q) / (n + SMOOTHING)
        excess = np.maximum(p - q, 0) / (1 - q)
        strength = np.sqrt(-np.log(q)) * (
            DEVOTION / (1 + (n / DEVOTION_FILMS) ** 3)
        )  # Rare genres need most.
        devotion = np.minimum(strength * excess**DEVOTION_POWER, STRONGEST)
        return (
            LEANING * excess * (p - q) / p + devotion - (counts == 0) * (STRAYING * devotion.max(initial=0))
        )
