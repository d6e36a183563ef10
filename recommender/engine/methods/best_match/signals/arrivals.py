"""An allowance for a film that has had no chance to be rated here, and so gets nothing from other signals."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.best_match.signal import Signal


@dataclass(frozen=True)
class Arrivals(Signal):
    PARTS = {"arrival": "Being new here"}

    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        return weights * person.traits.newness
