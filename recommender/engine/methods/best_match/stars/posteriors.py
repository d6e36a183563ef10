"""Gaussian posteriors of a user's or a film's z = (bias, factors), and the algebra that updates them.

A posterior is one row: the upper triangle of E[h hᵀ], where h = (1, z). So it starts with 1 and E[z], and
all that many ratings say about one user is in the plain sum of their films' rows.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

_BIAS = 1


@cache
def _places(size: int) -> np.ndarray:
    """Where each cell of h hᵀ is in a posterior's row, for a z of this size."""
    upper = np.triu_indices(1 + size)
    places = np.zeros((1 + size, 1 + size), np.intp)
    places[upper] = places.T[upper] = np.arange(len(upper[0]))
    return places


class Evidence(NamedTuple):
    """The expected squared error of a row's ratings, as a function of its z: rest − 2 z·pull + z·spread·z.

    Rows are on the last axis, where numpy works through many small matrices fastest.
    """

    spread: np.ndarray
    pull: np.ndarray
    rest: np.ndarray

    @classmethod
    def of(cls, summed: np.ndarray, weighted: np.ndarray, squares: np.ndarray) -> "Evidence":
        """Sums over the ratings of: the other side's posteriors, their E[h] × the excess, and the excess²."""
        size = len(weighted) - 1
        places = _places(size)
        # The other side enters a rating as f = (1, factors), and its bias is taken from the stars.
        f = np.array([0, *range(2, 1 + size)])
        rest = squares - 2 * weighted[_BIAS] + summed[places[_BIAS, _BIAS]]
        return cls(summed[places[f[:, None], f]], weighted[f] - summed[places[f, _BIAS]], rest)

    def error(self, means: np.ndarray, moments: np.ndarray) -> np.ndarray:
        quadratic = np.einsum("ij...,ij...->...", moments, self.spread)
        return self.rest - 2 * (means * self.pull).sum(0) + quadratic


def packed(means: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Posteriors, from E[z] as (size, n) and E[z zᵀ] as (size, size, n)."""
    return np.vstack([np.ones_like(means[:1]), means, moments[np.triu_indices(len(means))]]).T


def around(means: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Posteriors with these (n, size) means, and one covariance."""
    means = means.T
    return packed(means, covariance[:, :, None] + means[:, None] * means).astype(np.float32, order="C")


def total_moments(rows: np.ndarray, size: int) -> np.ndarray:
    """Σ E[z zᵀ]."""
    return rows.sum(axis=0, dtype=np.float64)[_places(size)[1:, 1:]]


def invert_all(matrices: np.ndarray) -> np.ndarray:
    """Invert (size, size, n) positive definite matrices together, by bordering: a row and column a step.

    LAPACK takes them one at a time, and is several times slower at this size.
    """
    inverse = np.zeros_like(matrices)
    for k in range(len(matrices)):
        corner, border = inverse[:k, :k], matrices[k, :k]
        solved = np.einsum("ijn,jn->in", corner, border)
        inverse[k, k] = pivot = 1 / (matrices[k, k] - np.einsum("in,in->n", solved, border))
        inverse[k, :k] = inverse[:k, k] = edge = -solved * pivot
        corner -= edge[:, None] * solved
    return inverse
