from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.methods.biases import Biases
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import History, Ratings, in_range
from recommender.engine.scoring import RatingsMethod, Terms


@dataclass(frozen=True)
class Popular(RatingsMethod):
    """The films that most people liked: the same chart for everyone, and the bar for other methods."""

    likes: np.ndarray
    biases: Biases

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self:
        return cls(ratings.for_averages.film_likes, Biases.fit(ratings.for_averages, options))

    def scores(self, history: History) -> np.ndarray:
        return self.likes.copy()

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        return in_range(self.biases.baseline(history, films))

    def terms(self, history: History, films: np.ndarray) -> Terms:
        return Terms.plain(history.stars, np.zeros((len(history.films), len(films))), self.likes[films])
