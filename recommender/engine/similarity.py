"""B, the learned sparse item-item similarity matrix: a variant of EASE (Steck 2019, arXiv:1905.03375).

Column j of B is the ridge regression that best predicts film j's preferences from all other films'.
One matrix inverse solves all those regressions at once.
"""

import numpy as np
from scipy.linalg.lapack import spotrf, spotri
from scipy.sparse import csr_array

from recommender.engine.cosine import Division, tail_neighbours, unit_columns
from recommender.engine.gram import gram_triangle, mirror
from recommender.engine.pruning import strongest
from recommender.engine.ratings import Ratings, preference
from recommender.engine.sparse import per_cell, placed, row_lengths, with_values

ACTIVITY_POWER = -0.4
RIDGE = 100.0
RIDGE_SHARE = 0.7
KEPT_WEIGHTS = 300

TAIL_NEIGHBOURS = 30
TAIL_SHRINK = 20.0
TAIL_SCALE = 0.02


def fit_similarity(ratings: Ratings, solve_cap: int) -> csr_array:
    """B as films × films. The solve is cubic, so only the `solve_cap` most rated films are in it."""
    x = _weighted_preferences(ratings.matrix)
    head, tail = Division.of(ratings.film_counts, solve_cap)
    weights = placed(_solve(x[:, head]), head, head, x.shape[1])
    return weights + _tail_weights(x, tail) if len(tail) else weights


def _weighted_preferences(stars: csr_array) -> csr_array:
    """W^½ X, where W quietens the users who rate everything."""
    activity = row_lengths(stars) * (stars.shape[0] / max(stars.nnz, 1))
    return with_values(stars, preference(stars.data) * per_cell(stars, activity ** (ACTIVITY_POWER / 2)))


def _solve(x: csr_array) -> csr_array:
    """P = (G + penalty)⁻¹ and B = −P / diag P, all in one array."""
    if not x.shape[1]:
        return csr_array((0, 0), dtype=np.float32)
    square = gram_triangle(x)
    np.fill_diagonal(square, square.diagonal() * (1 + RIDGE_SHARE) + RIDGE)
    _invert_in_place(square)
    scale = -1 / square.diagonal()
    np.fill_diagonal(square, 0)
    return strongest(lambda span: square[span] * scale, x.shape[1:] * 2, KEPT_WEIGHTS, signed=True)


def _invert_in_place(square: np.ndarray) -> None:
    _, not_positive = spotrf(square.T, lower=True, overwrite_a=True, clean=False)
    _, singular = spotri(square.T, lower=True, overwrite_c=True)
    if not_positive or singular:
        raise np.linalg.LinAlgError("The co-rating matrix cannot be inverted.")
    mirror(square)


def _tail_weights(x: csr_array, tail: np.ndarray) -> csr_array:
    """Films outside the solve lead to their cosine neighbours, and those lead back to them."""
    outward = tail_neighbours(unit_columns(x, TAIL_SHRINK), tail, TAIL_NEIGHBOURS)
    return outward.maximum(outward.T) * np.float32(TAIL_SCALE)
