"""Named things that films have, such as genres, countries or languages."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Names:
    """One kind of named thing. `matrix` is films × `names`, with 1 where the film has that one."""

    matrix: csr_array
    names: np.ndarray

    @classmethod
    def of(cls, names_by_film: Sequence[Sequence[str]]) -> Self:
        names = sorted({name for own in names_by_film for name in own})
        number_of = {name: number for number, name in enumerate(names)}
        columns = np.array([number_of[name] for own in names_by_film for name in own], np.int32)
        starts = np.cumsum([0, *map(len, names_by_film)], dtype=np.int32)
        shape = (len(names_by_film), len(names))
        return cls(
            csr_array((np.ones(len(columns), np.float32), columns, starts), shape), np.array(names, str)
        )

    def has_any(self, wanted: Collection[str]) -> np.ndarray:
        """For each film, whether it has one of these."""
        return self.matrix @ np.isin(self.names, list(wanted)).astype(np.float32) > 0

    def by_prefix(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct prefixes, in order, and each name's place among them."""
        prefixes = np.array([prefix_of(name) for name in self.names.tolist()], str)
        return np.unique(prefixes, return_inverse=True)

    def totals(self, amounts: np.ndarray) -> dict[str, float]:
        """Add up an amount for each film by name. Names that get nothing are left out."""
        sums = amounts @ self.matrix
        return dict(zip(self.names[sums > 0].tolist(), sums[sums > 0].tolist(), strict=True))


def prefix_of(label: str) -> str:
    """What comes up to its first colon, such as "author:". Without one, nothing."""
    return label[: label.find(":") + 1]
