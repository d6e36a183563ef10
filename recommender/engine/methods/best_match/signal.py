"""What a signal is. To add one, subclass `Signal` in a new file in `signals/`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import Ratings


@dataclass(frozen=True)
class Signal(ABC):
    """One kind of evidence that a person will like a film. Its fields are what a build stores.

    It gives each film a number for each of its `PARTS`, and the trial finds what each is worth. A part's name
    is its key, and its value is what members are told.
    """

    PARTS: ClassVar[dict[str, str]]
    # How firmly a trial holds the weights near their start. Raise it where sites differ little.
    PULL: ClassVar[float] = 4

    @classmethod
    def learn(cls, ratings: Ratings, options: Options) -> Self:
        """The ratings' columns are the films that have any."""
        return cls()

    @abstractmethod
    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        """`weights @ parts`, where `parts` has a row for each part and a column for each film.

        A list passes one weight for each part, so that a signal can apply them before its costly step.
        The trial passes an identity matrix, and so gets the parts themselves.
        """
