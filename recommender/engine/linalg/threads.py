"""numpy and scipy release the GIL in their inner loops, so plain threads use every core."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.linalg.sparse import row_lengths, row_span

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    """All that this process may run on, unless OMP_NUM_THREADS, which numpy also obeys, asks for fewer."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(asked) or cores, cores) if asked.isdecimal() else cores


CORES = usable_cores()


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


def spans(total: int, size: int) -> list[slice]:
    """Cut range(total) into slices of at most `size`."""
    size = max(size, 1)
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]


def spans_by_weight(weights: np.ndarray, limit: float) -> list[slice]:
    """Cut range(len(weights)) into slices that each weigh about `limit`."""
    piece = np.cumsum(weights) // max(limit, 1)
    edges = np.unique([0, *(np.flatnonzero(np.diff(piece)) + 1), len(weights)])
    return [slice(start, stop) for start, stop in pairwise(edges.tolist())]


def product(sparse: csr_array, dense: np.ndarray) -> np.ndarray:
    """sparse @ dense, on every core."""
    if sparse.nnz < 200_000:
        return sparse @ dense
    blocks = spans_by_weight(row_lengths(sparse), sparse.nnz / CORES + 1)
    return np.concatenate(in_threads(lambda span: row_span(sparse, span) @ dense, blocks))
