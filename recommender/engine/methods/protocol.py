"""What every method offers. Leaving out rated films and taking the top N are done once, elsewhere."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from recommender.engine.ratings import History, Ratings


@dataclass(frozen=True)
class Options:
    solve_cap: int = 12_000  # The most films in one dense films × films matrix.
    k: int | None = None  # Neighbours, in place of a method's own number.
    subtract_bias: bool = False


class Terms(NamedTuple):
    """Scores taken apart: score = (inputs @ weights + offsets) × factors.

    `inputs` has an entry for each rated film, and `weights` is rated films × scored films.
    """

    inputs: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray
    factors: np.ndarray

    @classmethod
    def plain(cls, inputs: np.ndarray, weights: np.ndarray, offsets: np.ndarray | float = 0.0) -> "Terms":
        ones = np.ones(weights.shape[1], np.float32)
        return cls(inputs, weights, ones * offsets, ones)


class Method(Protocol):
    """A frozen dataclass of arrays. Films are columns of the ratings that it was fitted to."""

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self: ...

    def scores(self, history: History) -> np.ndarray:
        """A new array with a number for every film, which orders the list."""

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        """The rating that this person would give each of `films`."""

    def terms(self, history: History, films: np.ndarray) -> Terms:
        """What each of the person's ratings adds to the scores of `films`."""
