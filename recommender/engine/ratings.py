"""Everyone's ratings, to learn from, and one person's, to recommend from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.sparse import column_sums
from recommender.engine.threads import spans

LIKED = 4.0
DISLIKED = 2.5
LOWEST, HIGHEST = 0.5, 5.0
MEAN_OF_NOTHING = 3.5

# One rating, by ids. `time` is Unix seconds, 0 where unknown.
ROW = np.dtype([("user", "i8"), ("film", "i8"), ("stars", "f4"), ("time", "i8")])


@dataclass(frozen=True)
class Ratings:
    """R, the sparse users × films matrix of stars. Columns follow `catalogue`, rows follow `user_ids`."""

    matrix: csr_array
    user_ids: np.ndarray
    catalogue: Catalogue

    @classmethod
    def of(cls, users: np.ndarray, films: np.ndarray, stars: np.ndarray, catalogue: Catalogue) -> Self:
        """From three parallel arrays of ids and stars. Each (user, film) pair must appear once."""
        user_ids = np.unique(users).astype(np.int64)
        rows, columns = np.empty((2, len(stars)), np.int32)
        for span in spans(len(stars), 1 << 20):
            rows[span] = user_ids.searchsorted(users[span])
            columns[span] = positions(catalogue.ids, films[span])
        shape = (len(user_ids), len(catalogue))
        return cls(csr_array((stars, (rows, columns)), shape, dtype=np.float32), user_ids, catalogue)

    @cached_property
    def mean(self) -> float:
        return float(self.matrix.data.mean(dtype=np.float64)) if self.matrix.nnz else MEAN_OF_NOTHING

    @cached_property
    def film_counts(self) -> np.ndarray:
        return column_sums(self.matrix, np.ones(self.matrix.nnz, np.float32))

    @cached_property
    def film_likes(self) -> np.ndarray:
        return column_sums(self.matrix, self.matrix.data >= LIKED)

    @cached_property
    def halves_by_film(self) -> csr_array:
        """Rᵀ in half stars, which take a byte each."""
        halves = np.rint(self.matrix.data * 2).astype(np.int8)
        return csr_array((halves, self.matrix.indices, self.matrix.indptr), self.matrix.shape).T.tocsr()


@dataclass(frozen=True)
class Profile:
    """What is true of one person now, by film id.

    `times` are Unix seconds, 0 where unknown. `hidden` films are not rated, but must not be offered.
    `user_id` tells neighbour methods which training row is this person's own.
    """

    film_ids: np.ndarray
    stars: np.ndarray
    times: np.ndarray | None = None
    hidden: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    user_id: int | None = None

    @classmethod
    def of(cls, stars_by_film: dict[int, float]) -> Self:
        return cls(np.array(list(stars_by_film), np.int64), np.array(list(stars_by_film.values()), "f4"))


class History(NamedTuple):
    """A profile in a model's own terms: `films` are its columns, and `row` the person's own row, or -1."""

    films: np.ndarray
    stars: np.ndarray
    times: np.ndarray | None = None
    row: int = -1


def in_range(stars: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(stars, LOWEST), HIGHEST)


def preference(stars: np.ndarray, neutral: float = 2.0, span: float = 3.0) -> np.ndarray:
    """X = (R − 2) / 3. Choosing to watch a film says something, so only the lowest stars count against."""
    return (stars - np.float32(neutral)) / np.float32(span)


def dislikes_everything(stars: np.ndarray) -> bool:
    return len(stars) > 0 and bool(stars.max() <= DISLIKED)


def own_preference(stars: np.ndarray) -> np.ndarray:
    """A person's x. With nothing but dislikes to go on, every one of them counts against."""
    return preference(stars, 3.0 if dislikes_everything(stars) else 2.0)


def liked(stars: np.ndarray) -> np.ndarray:
    """Which of one person's ratings are likes. For a hard marker, three and a half stars will do."""
    return stars >= (LIKED if stars.max(initial=0) >= LIKED else LIKED - 0.5)
