"""What people choose next, and what they chose just before."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.engine.methods.best_match.links import followers
from recommender.engine.methods.best_match.person import MEMORIES, Person
from recommender.engine.methods.best_match.signal import Signal
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import Ratings

# Links weaker than 1 / this count in proportion, and stronger ones by their logarithm.
SCALE = 100
# A film is left out once it has faded this far in the longest memory.
FADED = 0.1


@dataclass(frozen=True)
class Order(Signal):
    """A film's row of `links` holds what came after it, and then what came before."""

    PARTS = dict.fromkeys(
        [f"{way}_{memory}" for way in ("after", "before") for memory in MEMORIES], "What people chose next"
    )

    links: csr_array

    @classmethod
    def learn(cls, ratings: Ratings, options: Options) -> Self:
        after = followers(ratings)
        return cls(hstack([after, after.T.tocsr()], format="csr"))

    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        if not self.links.nnz:
            return person.nothing(weights)
        rows = person.is_learned & (person.memories[-1] >= person.memories[-1].max(initial=0) * FADED)
        shares = (person.memories * person.preferences)[:, rows]
        parts = np.vstack(np.hsplit(shares @ self.links[person.columns[rows]], 2))
        return person.learned.per_film(weights @ np.arcsinh(parts * SCALE))
