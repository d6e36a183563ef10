"""A model: some fitted methods, with the ids that their rows and columns stand for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from recommender.engine.methods import METHODS, SERVED
from recommender.engine.methods.protocol import Method, Options
from recommender.engine.ratings import Ratings
from recommender.engine.sparse import column_sums
from recommender.engine.storage import flatten, restore

# Raise this when the arrays change meaning. A site rebuilds by itself rather than read another format.
FORMAT = 1


@dataclass(frozen=True)
class Model:
    """`spread` is films × 10: how many ratings each film has at each half star."""

    film_ids: np.ndarray
    user_ids: np.ndarray
    spread: np.ndarray
    methods: Mapping[str, Method]

    @classmethod
    def fit(
        cls, ratings: Ratings, algorithms: Iterable[str] = SERVED, options: Options | None = None
    ) -> Self:
        halves = np.rint(ratings.matrix.data * 2).astype(np.int8)
        spread = [column_sums(ratings.matrix, halves == half) for half in range(1, 11)]
        methods = {name: METHODS[name].fit(ratings, options or Options()) for name in algorithms}
        return cls(ratings.catalogue.ids, ratings.user_ids, np.array(spread, np.int32).T.copy(), methods)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays, which `numpy.savez` can store without pickle."""
        arrays = {"film_ids": self.film_ids, "user_ids": self.user_ids, "spread": self.spread}
        arrays["algorithms"] = np.array(list(self.methods), str)
        for method in self.methods.values():
            arrays |= flatten(method)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        methods = {str(name): restore(METHODS[name], arrays) for name in arrays["algorithms"]}
        return cls(arrays["film_ids"], arrays["user_ids"], arrays["spread"], methods)
