"""One person, as the signals read them."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.catalogue import positions
from recommender.engine.methods.best_match.stars.factors import Factors
from recommender.engine.methods.best_match.taste import Taste
from recommender.engine.ratings import LIKED, History, Profile, liked, own_preference
from recommender.engine.scoring import Places
from recommender.engine.traits import Traits

# A film that is seen, or on the watchlist, counts as this many stars beside real likes.
WEAK_LIKE = 3.0
# And one that is liked, but not rated, as this many.
PLAIN_LIKE = 4.5
# The fields of a profile that count beside its ratings, in the order of their rows.
MARKS = ("liked", "seen", "watchlist")
# How many films back each memory reaches before it has faded to 1/e.
MEMORIES = {"last": 0.5, "recent": 3.0, "lasting": 30.0}
KNOWN_DAMPING = 10


class Person:
    """`counted` holds their rated films and then their marked ones, and `preferences` is their x.

    `columns` are those films' places among the `learned` ones, or −1.
    """

    def __init__(self, profile: Profile, traits: Traits, learned: Places, factors: Factors) -> None:
        self.profile = profile
        self.traits = traits
        self.learned = learned
        self._factors = factors
        self.counted = _with_weak_likes(profile)
        self.preferences = own_preference(self.counted.stars).astype(np.float32)
        self.columns = positions(learned.film_ids, self.counted.film_ids)
        self.is_learned = self.columns >= 0
        self._rows: dict[int, csr_array] = {}

    def rows_of(self, matrix: csr_array) -> csr_array:
        """Their learned films' rows, which scores and reasons both read."""
        if id(matrix) not in self._rows:
            self._rows[id(matrix)] = matrix[self.columns[self.is_learned]]
        return self._rows[id(matrix)]

    @cached_property
    def taste(self) -> Taste:
        return Taste(self.traits, self.counted, len(self.profile.film_ids))

    @cached_property
    def known_share(self) -> float:
        """From 0 to 1: how many films they like that the raters know well."""
        taste = self.taste
        return float(taste.weights @ self.traits.trust[taste.films] / (taste.weights.sum() + KNOWN_DAMPING))

    @cached_property
    def expected_stars(self) -> np.ndarray:
        """For each learned film, and then for any other."""
        stars = self.profile.stars
        return self._factors.expected(History(self.columns[: len(stars)], stars))

    @cached_property
    def memories(self) -> np.ndarray:
        """A row for each of `MEMORIES`, with a share for each film, and summing to 1."""
        return self._shares(np.array([*MEMORIES.values()], np.float32)[:, None])

    def recency(self, reach: float, even_share: float) -> np.ndarray:
        """A weight for each film, averaging 1: some of it even, and the rest by a memory of this reach."""
        return even_share + (1 - even_share) * len(self.columns) * self._shares(reach)

    def _shares(self, reach: np.ndarray | float) -> np.ndarray:
        shares = np.exp(np.maximum(-self._places_back / reach, -30))
        return shares / np.maximum(shares.sum(axis=-1, keepdims=True), 1)

    @cached_property
    def _places_back(self) -> np.ndarray:
        """Films with the same time have no order, and share their middle place."""
        times = np.zeros(len(self.columns)) if self.counted.times is None else self.counted.times
        in_order = np.sort(times)
        places = (in_order.searchsorted(times, "left") + in_order.searchsorted(times, "right")) / 2
        return (places.max(initial=0) - places).astype(np.float32)

    def nothing(self, weights: np.ndarray) -> np.ndarray:
        """What a signal gives if it has nothing to say."""
        return np.zeros((*weights.shape[:-1], len(self.traits.catalogue)), np.float32)


def _with_weak_likes(profile: Profile) -> Profile:
    """The rated films, then the marked. Where weak likes are all there is, they count fully."""
    marked = np.concatenate([getattr(profile, mark) for mark in MARKS])
    if not len(marked):
        return profile
    has_likes = len(profile.liked) or liked(profile.stars).any()
    stars = np.full(len(marked), WEAK_LIKE if has_likes else LIKED, np.float32)
    stars[: len(profile.liked)] = PLAIN_LIKE
    times = None if profile.times is None else np.append(profile.times, np.zeros(len(marked), np.int64))
    return Profile(np.append(profile.film_ids, marked), np.append(profile.stars, stars), times)
