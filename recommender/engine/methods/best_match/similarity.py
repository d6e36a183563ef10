"""B, the learned sparse item-item similarity matrix: a variant of EASE (Steck 2019, arXiv:1905.03375).

Column j of B is the ridge regression that best predicts film j's preferences from all other films'.
One matrix inverse solves all those regressions at once. Where co-ratings are few those weights are noisy, so
they are averaged with a smooth version, made from the strongest patterns of taste alone.
"""

import numpy as np
from scipy.linalg.blas import sgemm
from scipy.linalg.lapack import spotrf, spotri
from scipy.sparse import csr_array

from recommender.engine.linalg.cosine import Division, tail_neighbours, unit_columns
from recommender.engine.linalg.eigenvectors import strongest_span
from recommender.engine.linalg.gram import gram_triangle, mirror
from recommender.engine.linalg.pruning import strongest
from recommender.engine.linalg.sparse import per_cell, placed, row_lengths, with_values
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import Ratings, preference

# The solve is cubic in films, so it holds no more than this many times the root of the number of ratings.
SOLVED_PER_ROOT = 16
# Past the first films, it also leaves out the least rated, up to this share of the ratings.
ALWAYS_SOLVED, UNSOLVED_SHARE = 2000, 0.03


def fit_similarity(ratings: Ratings, options: Options) -> csr_array:
    """B as films × films. Only the most rated films are in the solve."""
    x = _weighted_preferences(ratings.matrix, options)
    telling = int(np.sum(np.sort(ratings.film_counts).cumsum() > UNSOLVED_SHARE * x.nnz))
    most = min(options.solve_cap, int(SOLVED_PER_ROOT * x.nnz**0.5), max(telling, ALWAYS_SOLVED))
    head, tail = Division.of(ratings.film_counts, most)
    weights = placed(_solve(x[:, head], options), head, head, x.shape[1])
    return weights + _tail_weights(x, tail, options) if len(tail) else weights


def _weighted_preferences(stars: csr_array, options: Options) -> csr_array:
    """W^½ X, where W quietens the users who rate everything."""
    activity = np.maximum(row_lengths(stars), 1) * (stars.shape[0] / max(stars.nnz, 1))
    x = preference(stars.data, options.neutral_stars, 5 - options.neutral_stars)
    return with_values(stars, x * per_cell(stars, activity ** (options.activity_power / 2)))


def _solve(x: csr_array, options: Options) -> csr_array:
    """P = (G + penalty)⁻¹, in G's own array. B is a blend of −P / diag P and its smooth version."""
    if not x.shape[1]:
        return csr_array((0, 0), dtype=np.float32)
    square = gram_triangle(x)
    mirror(square)
    penalty = options.ridge + options.ridge_share * square.diagonal()
    left, right = _smooth_weights(square, penalty, options.patterns)
    np.fill_diagonal(square, square.diagonal() + penalty)
    _invert_in_place(square)
    square *= (options.smooth_share - 1) / square.diagonal()
    sgemm(options.smooth_share, right.T, left.T, beta=1.0, c=square.T, overwrite_c=True)
    np.fill_diagonal(square, 0)
    return strongest(lambda rows: square[rows], square.shape, options.kept_weights, signed=True)


def _smooth_weights(gram: np.ndarray, penalty: np.ndarray, patterns: int) -> tuple[np.ndarray, np.ndarray]:
    """Two thin factors of (G + penalty)⁻¹ G, with all but its strongest eigenvectors faded out."""
    root = np.sqrt(penalty)[:, None]

    def times(columns: np.ndarray) -> np.ndarray:
        return gram @ (columns / root) / root

    span = strongest_span(times, len(gram), patterns)
    strengths, turn = np.linalg.eigh(span.T @ times(span))
    strengths = strengths[::-1][:patterns]
    vectors = span @ turn[:, ::-1][:, :patterns]
    fade = np.linspace(1, 0, patterns, endpoint=False, dtype=np.float32)
    return vectors * (fade * strengths / (1 + strengths)) / root, (vectors * root).T


def _invert_in_place(square: np.ndarray) -> None:
    _, not_positive = spotrf(square.T, lower=True, overwrite_a=True, clean=False)
    _, singular = spotri(square.T, lower=True, overwrite_c=True)
    if not_positive or singular:
        raise np.linalg.LinAlgError("The co-rating matrix cannot be inverted.")
    mirror(square)


def _tail_weights(x: csr_array, tail: np.ndarray, options: Options) -> csr_array:
    """Films outside the solve lead to their cosine neighbours, and those lead back to them."""
    outward = tail_neighbours(unit_columns(x, options.tail_shrink), tail, options.tail_neighbours)
    return outward.maximum(outward.T) * np.float32(options.tail_scale)
