"""Small tables to learn from. Their ratings are made up."""

from typing import NamedTuple

import numpy as np

from recommender.chain.steps import Names
from recommender.engine.textbook import CLASSIC_PEARSON, Recipe


class Example(NamedTuple):
    """`table` is users × films, and `cell` is the (user, film) whose prediction is explained at first."""

    label: str
    table: np.ndarray
    recipe: Recipe
    cell: tuple[int, int]

    @property
    def names(self) -> Names:
        users, films = self.table.shape
        return Names([f"User {n + 1}" for n in range(users)], FILMS[:films])


FILMS = ["Alien", "Brazil", "Casino", "Dune", "Emma", "Fargo", "Gigi"]
_FOUR_USERS = [[4, 0, 0, 5, 1, 0, 0], [5, 5, 4, 0, 0, 0, 0], [0, 0, 0, 2, 4, 5, 0], [0, 3, 0, 0, 0, 0, 3]]
_SIX_FILMS = [
    [1, 0, 3, 0, 0, 5, 0, 0, 5, 0, 4, 0],
    [0, 0, 5, 4, 0, 0, 4, 0, 0, 2, 1, 3],
    [2, 4, 0, 1, 2, 0, 3, 0, 4, 3, 5, 0],
    [0, 2, 4, 0, 5, 0, 0, 4, 0, 0, 2, 0],
    [0, 0, 4, 3, 4, 2, 0, 0, 0, 0, 2, 5],
    [1, 0, 3, 0, 3, 0, 0, 2, 0, 0, 4, 0],
]
_TWO_CAMPS = [
    [5, 4, 0, 0, 1, 0],
    [5, 5, 3, 4, 0, 0],
    [4, 0, 4, 5, 0, 2],
    [0, 1, 0, 0, 5, 4],
    [1, 0, 2, 0, 4, 5],
]

EXAMPLES = {
    "pearson": Example("Classic Pearson", np.array(_TWO_CAMPS), CLASSIC_PEARSON, (0, 3)),
    "four-users": Example("Four users", np.array(_FOUR_USERS), Recipe(k=2, skips_gaps=True), (0, 1)),
    "six-films": Example(
        "Six films, twelve users",
        np.array(_SIX_FILMS).T,
        Recipe("item", centring="rated", k=2, skips_gaps=True),
        (4, 0),
    ),
}
