"""The years that the person's films are from."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.methods.best_match.person import Person
from recommender.engine.methods.best_match.signal import Signal
from recommender.engine.methods.best_match.taste import focus

DAMPING = 0.5
REACH, EVEN_SHARE = 12, 0.15


@dataclass(frozen=True)
class Era(Signal):
    """For a film with no ratings, which the other signals know less of, its year can count for more."""

    PARTS = dict.fromkeys(["era", "era_focus", "unrated_era"], "Its year")
    PULL = 200

    def weigh(self, person: Person, weights: np.ndarray) -> np.ndarray:
        taste, years = person.taste, person.traits.years
        if not len(years.steps):
            return person.nothing(weights)
        liking = taste.weights * (taste.sign > 0)  # Dislikes say nothing of eras.
        lately = years.totals(taste.films, liking * person.recency(REACH, EVEN_SHARE)[taste.rows])
        lifts = np.log((years.nearness @ lately + DAMPING) / (years.usual_near * lately.sum() + DAMPING))
        # The few years around each one are a trait like any other.
        totals, usual = years.totals(taste.films, liking), years.usual_within_reach
        focused = -np.log(usual) * focus(years.within_reach @ totals, totals.sum(), usual)

        table = np.zeros((len(self.PARTS), 2, len(lifts) + 1), np.float32)
        table[0, :, :-1], table[1, :, :-1], table[2, 1, :-1] = lifts, focused, lifts
        return (weights @ table.reshape(len(table), -1)).take(person.traits.year_cells, axis=-1)
