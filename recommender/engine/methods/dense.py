"""The textbook's dense methods, for `evaluate` and `recommend`. Members are not served by them."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import History, Ratings
from recommender.engine.scoring import RatingsMethod, Terms
from recommender.engine.textbook import Recipe, Working, check_size

CENTRED_NEIGHBOURS = 40


@dataclass(frozen=True)
class Dense(RatingsMethod):
    """Ranks by predicted stars, as tutorials do, and gives no reasons. A `k` of 0 means all."""

    RECIPE: ClassVar[Recipe]

    table: np.ndarray
    predictions: np.ndarray
    k: int
    subtract_bias: bool

    @classmethod
    def fit(cls, ratings: Ratings, options: Options) -> Self:
        check_size(*ratings.matrix.shape)
        table, k = ratings.matrix.toarray(), options.k or 0
        return cls(table, cls._predict(table, k, options.subtract_bias), k, options.subtract_bias)

    def scores(self, history: History) -> np.ndarray:
        row = np.zeros(self.table.shape[1], np.float32)
        row[history.films] = history.stars
        if history.row >= 0 and np.array_equal(row, self.table[history.row]):
            return self.predictions[history.row].copy()
        others = self.table if history.row < 0 else np.delete(self.table, history.row, axis=0)
        return self._predict(np.vstack([others, row]), self.k, self.subtract_bias)[-1]

    def stars(self, history: History, films: np.ndarray) -> np.ndarray:
        return self.scores(history)[films]

    def terms(self, history: History, films: np.ndarray) -> Terms:
        no_weights = np.zeros((len(history.films), len(films)))
        return Terms.plain(history.stars, no_weights, self.stars(history, films))

    @classmethod
    def recipe(cls, k: int | None, subtract_bias: bool) -> Recipe:
        recipe = replace(cls.RECIPE, k=k or cls.RECIPE.k)
        return replace(recipe, centring="all") if subtract_bias and not recipe.skips_gaps else recipe

    @classmethod
    def _predict(cls, table: np.ndarray, k: int, subtract_bias: bool) -> np.ndarray:
        working = Working(table, cls.recipe(k, subtract_bias))
        return np.ascontiguousarray(working.turned(working.predictions))


class TextbookUser(Dense):
    RECIPE = Recipe("user")


class TextbookItem(Dense):
    RECIPE = Recipe("item")


class CentredUser(Dense):
    RECIPE = Recipe("user", centring="rated", k=CENTRED_NEIGHBOURS, skips_gaps=True)


class CentredItem(Dense):
    RECIPE = Recipe("item", centring="rated", k=CENTRED_NEIGHBOURS, skips_gaps=True)
