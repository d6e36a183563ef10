"""Small helpers for CSR matrices."""

import numpy as np
from scipy.sparse import csr_array


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    """The same cells holding other values. The index arrays are shared, not copied."""
    return csr_array((values.astype(np.float32, copy=False), matrix.indices, matrix.indptr), matrix.shape)


def pattern(matrix: csr_array) -> csr_array:
    """1 in every stored cell."""
    return with_values(matrix, np.ones(matrix.nnz, np.float32))


def row_lengths(matrix: csr_array) -> np.ndarray:
    return np.diff(matrix.indptr)


def per_cell(matrix: csr_array, row_values: np.ndarray) -> np.ndarray:
    """Each row's value, repeated for each of its stored cells."""
    return np.repeat(row_values.astype(np.float32), row_lengths(matrix))


def unit_rows(matrix: csr_array) -> csr_array:
    """1 / √(the row's number of cells) in every stored cell, so that each row has length 1."""
    return with_values(matrix, per_cell(matrix, np.maximum(row_lengths(matrix), 1) ** -0.5))


def column_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """Sum `values`, one for each stored cell, down the columns."""
    return np.ones(matrix.shape[0], np.float32) @ with_values(matrix, values)


def row_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    return with_values(matrix, values) @ np.ones(matrix.shape[1], np.float32)


def row_span(matrix: csr_array, span: slice) -> csr_array:
    """`matrix[span]` without scipy's cell-by-cell copy."""
    starts = matrix.indptr[span.start : span.stop + 1]
    cells = slice(starts[0], starts[-1])
    shape = (span.stop - span.start, matrix.shape[1])
    return csr_array((matrix.data[cells], matrix.indices[cells], starts - starts[0]), shape)


def cells_of_rows(matrix: csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each stored cell of these rows, which of them it is in, and its place in the matrix's arrays."""
    starts = matrix.indptr[rows]
    lengths = matrix.indptr[rows + 1] - starts
    owners = np.repeat(np.arange(len(rows)), lengths)
    return owners, np.arange(len(owners)) + (starts + lengths - lengths.cumsum())[owners]


def cells(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The dense rows × columns part of a matrix."""
    return matrix[rows][:, columns].toarray()


def placed(part: csr_array, rows: np.ndarray, columns: np.ndarray, size: int) -> csr_array:
    """A square matrix of `size`, with `part` spread over the given rows and columns."""
    cells = part.tocoo()
    where = (rows.astype(np.int32)[cells.row], columns.astype(np.int32)[cells.col])
    return csr_array((cells.data, where), (size, size), dtype=np.float32)


def divide(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """top / bottom, and 0 where bottom is 0."""
    top, bottom = np.asarray(top), np.asarray(bottom)
    zeros = np.zeros(np.broadcast(top, bottom).shape, np.result_type(top, np.float32))
    return np.divide(top, bottom, out=zeros, where=bottom != 0)
