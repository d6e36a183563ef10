"""Which traits one person's films have more often than chance would give."""

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.linalg.sparse import cells_of_rows
from recommender.engine.ratings import Profile, damped_mean, dislikes_everything
from recommender.engine.traits import KINDS, LABELS, Traits

# How many films' worth of the usual each kind starts with. One film says more of its director than its genre.
DAMPING = {"genres": 1.2, "series": 0.1, "cast": 0.5}
OTHER_DAMPING, OPINION_DAMPING = 0.3, 4.0
# A person who is after one trait has it in this share of their films. Few are, before any evidence.
FOCUS_SHARE, FOCUS_PRIOR = 0.95, 0.05
LEAST_FOCUS = 0.01

_DAMPINGS = np.array([DAMPING.get(kind, OTHER_DAMPING) for kind in KINDS])


class Taste:
    """`films` are the person's places in the catalogue, `rows` in their profile, and `weights` how far they
    like each, from 0 to 1. `sign` is −1 for someone with only dislikes, whose traits count against a film.

    The other arrays follow `considered`: the traits of the person's films, and the common ones.
    A `lift` is the log of how much more often they have a trait than is usual. A `focus` is the probability
    that they are after that very trait. An `opinion` is how far above their mean they rate its films.
    """

    def __init__(self, traits: Traits, counted: Profile, rated_count: int) -> None:
        self.traits = traits
        films = positions(traits.catalogue.ids, counted.film_ids)
        self.rows = np.flatnonzero(films >= 0)
        self.films, stars = films[self.rows], counted.stars[self.rows]
        self.sign = -1 if dislikes_everything(stars) else 1
        weights = ((stars - 2) / 2.5 if self.sign > 0 else (3 - stars) / 2).clip(0, 1)
        self.weights = weights / (weights.max(initial=0) or 1)
        self.is_rated = self.rows < rated_count
        self.mean = damped_mean(stars[self.is_rated])

        self._owners, cells = cells_of_rows(traits.by_film, self.films)
        self._own_traits = traits.by_film.indices[cells]
        self.considered = np.unique(np.concatenate([self._own_traits, traits.common]))
        self._places = self.considered.searchsorted(self._own_traits)
        self.kinds = traits.kind_of[self.considered]
        self.usual = traits.usual[self.considered]
        having = self.totals(self.weights)
        out_of = (self.weights @ traits.knows[self.films])[self.kinds]
        damping = _DAMPINGS[self.kinds]
        self.lifts = self.sign * np.log((having + damping) / (out_of * self.usual + damping))
        self.focus = self.sign * focus(having, out_of, self.usual) * (self.kinds != LABELS)
        self.rated_counts = self.totals(self.is_rated)
        self.opinions = self.totals((stars - self.mean) * self.is_rated) / (
            self.rated_counts + OPINION_DAMPING
        )

    def totals(self, amounts: np.ndarray) -> np.ndarray:
        """For each considered trait, the sum of an amount over the person's films that have it."""
        return np.bincount(self._places, amounts[self._owners], len(self.considered))

    def shared_with(self, films: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The considered traits of these films: whose each is, its place in `considered`, and its share."""
        owners, cells = cells_of_rows(self.traits.by_film, films)
        places = positions(self.considered, self.traits.by_film.indices[cells])
        met = places >= 0
        return owners[met], places[met], self.traits.by_film.data[cells[met]]

    def own_with(self, trait: int) -> np.ndarray:
        """Which of the person's films have a trait, as places in `films`."""
        return self._owners[self._own_traits == trait]


def focus(having: np.ndarray, out_of: np.ndarray | float, usual: np.ndarray) -> np.ndarray:
    """Bayes's rule: the less likely so many would be by chance, the surer it is. The first is no evidence."""
    usual = np.minimum(usual, FOCUS_SHARE)
    for_it, against = np.log(FOCUS_SHARE / usual), np.log((1 - FOCUS_SHARE) / (1 - usual))
    log_odds = np.log(FOCUS_PRIOR) + (having - 1) * for_it + (out_of - having) * against
    chance = (1 + np.tanh(log_odds / 2)) / 2  # The logistic function. scipy's is slow to import.
    return np.where((having > 1) & (chance > LEAST_FOCUS), chance, 0)
