"""Gaussian beliefs about a user's or a film's z = (bias, factors), and the algebra that updates them.

A belief is one row: the upper triangle of E[h hᵀ], where h = (1, z). So it starts with 1 and E[z], and
all that many ratings say about one user is in the plain sum of their films' rows.
"""

from typing import NamedTuple

import numpy as np

FACTORS = 20
SIZE = 1 + FACTORS

_UPPER = np.triu_indices(1 + SIZE)
WIDTH = len(_UPPER[0])
_PAIR = np.zeros((1 + SIZE, 1 + SIZE), np.intp)
_PAIR[_UPPER] = _PAIR.T[_UPPER] = np.arange(WIDTH)
_Z_UPPER = np.triu_indices(SIZE)
# The other side enters a rating as f = (1, factors), and its bias is taken from the stars.
_BIAS, _F = 1, np.array([0, *range(2, 1 + SIZE)])
_F_F, _F_BIAS = _PAIR[np.ix_(_F, _F)], _PAIR[_F, _BIAS]

HEAD = slice(0, 1 + SIZE)
MEAN = slice(1, 1 + SIZE)


class Evidence(NamedTuple):
    """The expected squared error of a row's ratings, as a function of its z: rest − 2 z·pull + z·spread·z.

    Rows are on the last axis, where numpy works through many small matrices fastest.
    """

    spread: np.ndarray
    pull: np.ndarray
    rest: np.ndarray

    @classmethod
    def of(cls, summed: np.ndarray, weighted: np.ndarray, squares: np.ndarray) -> "Evidence":
        """Sums over the ratings of: the other side's beliefs, their `HEAD` × the excess, and the excess²."""
        rest = squares - 2 * weighted[_BIAS] + summed[_PAIR[_BIAS, _BIAS]]
        return cls(summed[_F_F], weighted[_F] - summed[_F_BIAS], rest)

    def error(self, means: np.ndarray, moments: np.ndarray) -> np.ndarray:
        return (
            self.rest - 2 * (means * self.pull).sum(0) + np.einsum("ij...,ij...->...", moments, self.spread)
        )


def packed(means: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Beliefs, from E[z] as (SIZE, n) and E[z zᵀ] as (SIZE, SIZE, n)."""
    return np.vstack([np.ones_like(means[:1]), means, moments[_Z_UPPER]]).T


def around(means: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Beliefs with these (n, SIZE) means, and one covariance."""
    means = means.T
    return packed(means, covariance[:, :, None] + means[:, None] * means).astype(np.float32, order="C")


def total_moments(beliefs: np.ndarray) -> np.ndarray:
    """Σ E[z zᵀ]."""
    return beliefs.sum(axis=0, dtype=np.float64)[_PAIR[1:, 1:]]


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
