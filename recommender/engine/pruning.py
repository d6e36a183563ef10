"""Dense similarities in, a sparse matrix of each row's strongest out."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from recommender.engine.threads import in_threads, spans

BLOCK_CELLS = 1 << 19


def strongest(
    rows_of: Callable[[slice], np.ndarray], shape: tuple[int, int], k: int, *, signed: bool = False
) -> csr_array:
    """Keep the k largest positive values in each row, or with `signed` the k largest in size.

    `rows_of` makes a few rows at a time, so the whole dense matrix need never exist.
    """
    if 0 in shape:
        return csr_array(shape, dtype=np.float32)
    blocks = spans(shape[0], BLOCK_CELLS // shape[1])
    return vstack(in_threads(lambda span: prune(rows_of(span), k, signed), blocks), format="csr")


def prune(block: np.ndarray, k: int, signed: bool = False) -> csr_array:
    """`strongest`, for one block that is not empty."""
    height, width = block.shape
    strength = np.abs(block) if signed else block
    # Finding the k-th value and comparing is several times quicker than argpartition.
    kth = max(width - k, 0)
    bar = np.maximum(np.partition(strength, kth, axis=1)[:, kth], np.finfo(np.float32).tiny)
    cells = np.flatnonzero(strength >= bar[:, None])
    edges = np.arange(height + 1) * width
    starts = cells.searchsorted(edges)
    if np.diff(starts).max() > k:
        cells = _without_extra_ties(cells, strength.ravel()[cells] == bar[cells // width], starts, k)
        starts = cells.searchsorted(edges)
    columns = (cells % width).astype(np.int32)
    return csr_array((block.ravel()[cells], columns, starts.astype(np.int32)), block.shape)


def _without_extra_ties(cells: np.ndarray, is_tie: np.ndarray, starts: np.ndarray, k: int) -> np.ndarray:
    """Where more than k reach a row's bar, drop the last of those that only equal it."""
    lengths = np.diff(starts)
    ties_before = np.concatenate([[0], np.cumsum(is_tie)])
    ties_after = np.repeat(ties_before[starts[1:]], lengths) - ties_before[1:]
    return cells[~is_tie | (ties_after >= np.repeat(lengths - k, lengths))]
