"""The stars that the person would give, where those fall short of their own average."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.best_match.signal import Signal
from recommender.engine.ratings import damped_mean


@dataclass(frozen=True)
class Shortfall(Signal):
    PARTS = {"shortfall": "The stars that you would give it"}

    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        gaps = person.expected_stars[None, :-1] - np.float32(damped_mean(person.profile.stars))
        return person.learned.per_film(weights @ np.minimum(gaps, 0))
