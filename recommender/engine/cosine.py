"""Each film's nearest films, by the cosine between columns."""

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.pruning import strongest
from recommender.engine.sparse import column_sums, divide, row_span, with_values


def unit_columns(x: csr_array, shrink: float = 0.0) -> csr_array:
    """Scale columns to length 1, so that their dot products are cosines. `shrink` damps thin columns."""
    lengths = np.sqrt(column_sums(x, x.data**2) + np.float32(shrink))
    return with_values(x, x.data * divide(np.ones_like(lengths), lengths)[x.indices])


def sparse_neighbours(unit: csr_array, films: np.ndarray, k: int) -> csr_array:
    """The k nearest of all films to each of `films`. Quick when those have few ratings."""
    by_film = unit[:, films].T.tocsr()

    def cosines(span: slice) -> np.ndarray:
        block = (row_span(by_film, span) @ unit).toarray()
        block[np.arange(len(block)), films[span]] = 0
        return block

    return strongest(cosines, (len(films), unit.shape[1]), k)
