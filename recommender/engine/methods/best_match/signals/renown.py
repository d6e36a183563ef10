"""How well known and well liked a film is beyond this site. It is all that speaks for many unrated films."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.best_match.signal import Signal


@dataclass(frozen=True)
class Renown(Signal):
    PARTS = {
        "fame": "How well known it is",
        "fame_here": "How popular it is here",
        "acclaim": "Its average elsewhere",
        "unrated_fame": "How well known it is",
        "pedigree": "How well known its makers are",
    }
    PULL = 200

    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        return weights @ person.traits.standing
