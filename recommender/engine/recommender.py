"""The one way to a list, for pages, the API, commands and evaluation alike."""

from typing import NamedTuple

import numpy as np

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.filters import Filters, lesser_known
from recommender.engine.methods import DEFAULT, SERVED
from recommender.engine.methods.protocol import Terms
from recommender.engine.model import Model
from recommender.engine.ranking import top_n
from recommender.engine.ratings import MEAN_OF_NOTHING, History, Profile, in_range, liked

MOST_REASONS = 3


class Pick(NamedTuple):
    film_id: int
    stars: float
    because: list[int]


class Recommender:
    """A model, applied to today's catalogue, which may have gained or lost films since the fit.

    Methods take and return film ids. Arrays over all films, such as `eligible`, follow `catalogue`.
    """

    def __init__(self, model: Model, catalogue: Catalogue) -> None:
        self.model = model
        self.catalogue = catalogue
        self._columns = positions(model.film_ids, catalogue.ids)
        self._same_films = np.array_equal(model.film_ids, catalogue.ids)
        counts = self.per_film(model.spread.sum(axis=1))
        self.rating_counts = np.where(counts > 0, counts, catalogue.rating_counts).astype(np.int32)

    def recommend(
        self, profile: Profile, n: int = 10, algorithm: str = DEFAULT, filters: Filters | None = None
    ) -> list[Pick]:
        return self.describe(profile, self.top(profile, n, algorithm, filters), algorithm)

    def top(
        self, profile: Profile, n: int = 10, algorithm: str = DEFAULT, filters: Filters | None = None
    ) -> np.ndarray:
        return self.best(self.scores(profile, algorithm), self.eligible(profile), n, filters)

    def scores(self, profile: Profile, algorithm: str = DEFAULT) -> np.ndarray:
        return self.per_film(self.model.methods[algorithm].scores(self._history(profile)))

    def eligible(self, profile: Profile) -> np.ndarray:
        """The only place where rated and hidden films are left out."""
        eligible = self.catalogue.listed.copy()
        known = positions(self.catalogue.ids, np.concatenate([profile.film_ids, profile.hidden]))
        eligible[known[known >= 0]] = False
        return eligible

    def best(
        self, scores: np.ndarray, eligible: np.ndarray, n: int, filters: Filters | None = None
    ) -> np.ndarray:
        if filters:
            eligible = eligible & filters.allows(self.catalogue)
            if filters.gems:
                return self.catalogue.ids[lesser_known(scores, eligible, n, self.rating_counts, filters.gems)]
        return self.catalogue.ids[top_n(scores, eligible, n, self.rating_counts)]

    def per_film(self, by_column: np.ndarray) -> np.ndarray:
        """Carry values from the model's columns over to the catalogue. Films that are new get 0."""
        return by_column if self._same_films else np.append(by_column, np.float32(0))[self._columns]

    def describe(self, profile: Profile, film_ids: np.ndarray, algorithm: str = DEFAULT) -> list[Pick]:
        """Add stars, and as reasons the liked films that raised each score most."""
        stars = self.predict(profile, film_ids, algorithm)
        stars = in_range(stars) if algorithm in SERVED else stars
        terms = self.terms(profile, film_ids, algorithm)
        gains = terms.weights * (terms.inputs * liked(profile.stars))[:, None]
        strongest = np.argsort(-gains, axis=0, kind="stable")[:MOST_REASONS].T
        return [
            Pick(int(film_id), float(guess), profile.film_ids[rows[gain[rows] > 0]].tolist())
            for film_id, guess, rows, gain in zip(film_ids, stars, strongest, gains.T, strict=True)
        ]

    def predict(self, profile: Profile, film_ids: np.ndarray, algorithm: str = DEFAULT) -> np.ndarray:
        """Stars for each film. One that the model has not met gets the person's own damped average."""
        columns = positions(self.model.film_ids, film_ids)
        stars = np.full(len(columns), (profile.stars.sum() + 5 * MEAN_OF_NOTHING) / (len(profile.stars) + 5))
        method = self.model.methods[algorithm]
        stars[columns >= 0] = method.stars(self._history(profile), columns[columns >= 0])
        return stars

    def terms(self, profile: Profile, film_ids: np.ndarray, algorithm: str = DEFAULT) -> Terms:
        """The films' scores taken apart, with a row for each rating in the profile."""
        columns = positions(self.model.film_ids, film_ids)
        scored, rated = columns >= 0, positions(self.model.film_ids, profile.film_ids) >= 0
        known = self.model.methods[algorithm].terms(self._history(profile), columns[scored])
        terms = Terms.plain(np.zeros(len(rated)), np.zeros((len(rated), len(scored))))
        terms.inputs[rated], terms.weights[np.ix_(rated, scored)] = known.inputs, known.weights
        terms.offsets[scored], terms.factors[scored] = known.offsets, known.factors
        return terms

    def _history(self, profile: Profile) -> History:
        columns = positions(self.model.film_ids, profile.film_ids)
        known = columns >= 0
        row = -1 if profile.user_id is None else int(positions(self.model.user_ids, [profile.user_id])[0])
        times = None if profile.times is None else profile.times[known]
        return History(columns[known], profile.stars[known], times, row)
