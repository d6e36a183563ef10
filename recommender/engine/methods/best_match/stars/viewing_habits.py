"""Who rated what, ignoring the stars, boiled down to a few numbers for each user and film.

What people choose to watch says much about how they will rate it.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.catalogue import Catalogue
from recommender.engine.linalg.eigenvectors import strongest_span, whitening
from recommender.engine.linalg.sparse import divide, row_lengths
from recommender.engine.linalg.threads import product


class Habits(NamedTuple):
    """Singular vectors, (users, rank) and (films, rank). A user's is the sum of their films' `steps`."""

    users: np.ndarray
    films: np.ndarray
    steps: np.ndarray


def find_habits(rated: csr_array, rated_by: csr_array, rank: int) -> Habits:
    """A randomised SVD of the users × films pattern (given with its transpose), scaled by 1/√count."""
    user_scale, film_scale = (
        divide(1, np.sqrt(row_lengths(side))).astype(np.float32)[:, None] for side in (rated, rated_by)
    )

    def to_users(films: np.ndarray) -> np.ndarray:
        return user_scale * product(rated, film_scale * films)

    def round_trip(films: np.ndarray) -> np.ndarray:
        return film_scale * product(rated_by, user_scale * to_users(films))

    films = strongest_span(round_trip, rated.shape[1], rank)
    users = to_users(films)
    turn = whitening(users)[:, :rank]
    return Habits(users @ turn, films @ divide(turn, np.linalg.norm(turn, axis=0)), film_scale * films @ turn)


def features(vectors: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(n, rank + 2): each vector's direction, the log of its count of ratings, and a constant."""
    directions = divide(vectors, np.linalg.norm(vectors, axis=1, keepdims=True))
    return np.column_stack([directions, np.log1p(counts), np.ones(len(counts))]).astype(np.float32)


def film_traits(catalogue: Catalogue) -> np.ndarray:
    """Genres and age: all that there is to go on for a film with few ratings."""
    is_dated = catalogue.years > 0
    age = np.where(is_dated, np.log1p(catalogue.years.max(initial=0) - catalogue.years), 0)
    return np.column_stack([catalogue.common_genres(), age, is_dated]).astype(np.float32)
