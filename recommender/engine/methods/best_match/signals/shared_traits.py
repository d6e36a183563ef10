"""The genres, origins, series and people that a film shares with the person's."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.best_match.signal import Signal
from recommender.engine.traits import KINDS, LABELS

FOCUS_FLOOR = 0.6
_PEOPLE = np.array([{"series": 1, "directors": 1, "cast": 0.5}.get(kind, 0) for kind in KINDS])
_KINDS = np.arange(LABELS)[:, None]


@dataclass(frozen=True)
class SharedTraits(Signal):
    PARTS = {
        "genres": "Its genres",
        "countries": "Where it is from",
        "languages": "Where it is from",
        "series": "Its series",
        "directors": "Who made it",
        "cast": "Who made it",
        "opinions": "How you rated films like it",
        "unrated_people": "Who made it",
        "focus": "What your films have in common",
    }
    PULL = 200

    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        taste, traits = person.taste, person.traits
        if not traits.starts[LABELS]:
            return person.nothing(weights)
        is_own = taste.kinds != LABELS
        of_people = taste.lifts * _PEOPLE[taste.kinds]
        table = np.vstack([taste.lifts * (taste.kinds == _KINDS), taste.opinions, of_people])
        table = table[:, is_own].astype(np.float32)
        films = traits.by_trait[taste.considered[is_own]]
        scores = weights[..., :-2] @ table[:-1] @ films
        if table[-1].any():  # Co-ratings would have said much of this, so it counts again without them.
            scores += np.multiply.outer(weights[..., -2], table[-1] @ films * traits.is_unrated)
        # A trait that they are after counts in full, whatever else the film has, and more if rare.
        for place in np.flatnonzero(taste.focus):
            gain = taste.focus[place] * (FOCUS_FLOOR - np.log(taste.usual[place]))
            scores.T[traits.films_with(taste.considered[place])] += weights[..., -1] * gain
        return scores
