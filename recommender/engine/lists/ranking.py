from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Ranking(NamedTuple):
    """Places in the catalogue, best first, with their scores."""

    films: np.ndarray
    scores: np.ndarray


# From which films are eligible, and how many are wanted.
Rank = Callable[[np.ndarray, int], Ranking]


def top_n(scores: np.ndarray, eligible: np.ndarray, n: int, tie_break: np.ndarray) -> np.ndarray:
    """Positions of the n best eligible films, best first. Filtering first keeps the list full."""
    films = np.flatnonzero(eligible)
    if 0 < n < len(films):
        own = scores[films]
        films = films[own >= np.partition(own, -n)[-n]]
    return films[np.lexsort((-tie_break[films], -scores[films]))[:n]]


def by_scores(scores: np.ndarray, tie_break: np.ndarray) -> Rank:
    """For scores that are known for every film."""

    def rank(eligible: np.ndarray, n: int) -> Ranking:
        films = top_n(scores, eligible, n, tie_break)
        return Ranking(films, scores[films])

    return rank
