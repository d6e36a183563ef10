from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

Cell = tuple[int, int]

WHOLE_UP_TO = (80, 16)
WINDOW = (10, 12)


@dataclass
class Matrix:
    """One link of a chain. `values` is any array of numbers in one or two dimensions; NaN shows as a gap.

    Of a large matrix only `shown_rows` × `shown_columns` are written out, by default the top left corner.
    """

    title: str
    values: Any
    formula: str = ""
    note: str = ""
    rows: Sequence[object] | None = None
    columns: Sequence[object] | None = None
    shown_rows: Sequence[int] | None = None
    shown_columns: Sequence[int] | None = None
    highlighted: Collection[Cell] = ()
    struck: Collection[Cell] = ()
    id_columns: int = 0  # So many leading columns hold ids, whose size means nothing, so they get no colour.
    wrap_cell: Callable[[Cell, str], str] | None = None  # Returns HTML to stand in place of a cell's text.

    def __post_init__(self) -> None:
        values = self.values.toarray() if issparse(self.values) else np.atleast_2d(self.values)
        if values.ndim != 2 or values.dtype.kind not in "biuf":
            raise ValueError(f"{self.title!r} must be numbers in one or two dimensions.")
        self.values = values
        for side, labels, size in zip(
            ("rows", "columns"), (self.rows, self.columns), values.shape, strict=True
        ):
            if labels is not None and len(labels) != size:
                raise ValueError(f"{self.title!r} has {size} {side}, but {len(labels)} labels for them.")

    @property
    def is_large(self) -> bool:
        return any(size > limit for size, limit in zip(self.values.shape, WHOLE_UP_TO, strict=True))

    def window(self) -> tuple[Sequence[int], Sequence[int]]:
        height, width = self.values.shape
        if not self.is_large:
            return range(height), range(width)
        return (
            range(min(height, WINDOW[0])) if self.shown_rows is None else self.shown_rows,
            range(min(width, WINDOW[1])) if self.shown_columns is None else self.shown_columns,
        )
