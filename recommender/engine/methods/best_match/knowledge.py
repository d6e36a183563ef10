"""All that `best-match` learns from ratings, before any of it is weighed."""

from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np

from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.best_match.signal import Signal
from recommender.engine.methods.best_match.signals import SIGNALS
from recommender.engine.methods.best_match.stars.factors import Factors
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import Ratings

Kind = TypeVar("Kind", bound=Signal)


@dataclass(frozen=True)
class Knowledge:
    """Its arrays follow `film_ids`, the films that have ratings. In a large catalogue those are the few."""

    film_ids: np.ndarray
    signals: tuple[Signal, ...]
    factors: Factors

    @classmethod
    def learn(cls, ratings: Ratings, options: Options) -> Self:
        ratings = ratings.of_films(ratings.for_averages.film_counts > 0)
        signals = tuple(signal.learn(ratings, options) for signal in SIGNALS)
        return cls(ratings.catalogue.ids, signals, Factors.fit(ratings.for_averages, options))

    def signal(self, kind: type[Kind]) -> Kind:
        return next(signal for signal in self.signals if isinstance(signal, kind))

    def parts(self, person: Person) -> np.ndarray:
        """A row for each part of each signal, and a column for each film in the catalogue."""
        return np.vstack(
            [own.weigh(person, np.eye(len(own.PARTS), dtype=np.float32)) for own in self.signals]
        )

    def scores(self, person: Person, weights: np.ndarray) -> np.ndarray:
        """`weights @ parts`, but quicker."""
        scores, start = np.zeros(len(person.traits.catalogue), np.float32), 0
        for signal in self.signals:
            scores += signal.weigh(person, weights[start : start + len(signal.PARTS)])
            start += len(signal.PARTS)
        return scores
