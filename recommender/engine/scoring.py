"""One person's ratings under one method, carried between the model's columns and today's catalogue."""

from typing import NamedTuple

import numpy as np

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.methods.protocol import Method, Terms
from recommender.engine.model import Model
from recommender.engine.ratings import DISLIKED, History, Profile, damped_mean, liked

MOST_REASONS = 3


class Reason(NamedTuple):
    """The one thing to say of a pick. `names` are what it shares with `film_ids`, which are the person's own.

    `kind` is "ratings", a kind of trait such as "directors", "genre_and_country", "era" or "acclaim".
    `tie` is what those films are to them: "liked", "rated", "seen", "watchlist" or, from events, "interest".
    """

    kind: str
    names: tuple[str, ...] = ()
    film_ids: tuple[int, ...] = ()
    tie: str = "liked"


class Columns:
    """Where the catalogue's films are in a model. It may have gained or lost films since the fit."""

    def __init__(self, model: Model, catalogue: Catalogue) -> None:
        self.model = model
        self.of_films = positions(model.film_ids, catalogue.ids)
        self._same_films = np.array_equal(model.film_ids, catalogue.ids)

    def per_film(self, by_column: np.ndarray) -> np.ndarray:
        """Carry values from the model's columns over to the catalogue. Films that are new get 0."""
        return by_column if self._same_films else np.append(by_column, np.float32(0))[self.of_films]

    def history(self, profile: Profile) -> History:
        columns = positions(self.model.film_ids, profile.film_ids)
        known = columns >= 0
        row = -1 if profile.user_id is None else int(positions(self.model.user_ids, [profile.user_id])[0])
        times = None if profile.times is None else profile.times[known]
        return History(columns[known], profile.stars[known], times, row)


class Scoring:
    """`counted` holds the films that the scores come from, which for most methods are the rated ones."""

    def __init__(self, method: Method, columns: Columns, profile: Profile, counted: Profile) -> None:
        self.method = method
        self.columns = columns
        self.profile = profile
        self.counted = counted
        self._history = columns.history(counted)

    def scores(self) -> np.ndarray:
        """A number for each film in the catalogue."""
        return self.columns.per_film(self.method.scores(self._history))

    def stars(self, film_ids: np.ndarray) -> np.ndarray:
        """A film that the model has not met gets the person's own damped average."""
        columns = positions(self.columns.model.film_ids, film_ids)
        stars = np.full(len(columns), damped_mean(self.profile.stars))
        rated = self._history if self.counted is self.profile else self.columns.history(self.profile)
        stars[columns >= 0] = self.method.stars(rated, columns[columns >= 0])
        return stars

    def guesses(self, film_ids: np.ndarray) -> np.ndarray:
        """Which films' stars rest on nothing that is known of the film."""
        columns = positions(self.columns.model.film_ids, film_ids)
        is_guess = columns < 0
        is_guess[~is_guess] = self.columns.model.rating_counts[columns[~is_guess]] == 0
        return is_guess

    def terms(self, film_ids: np.ndarray) -> Terms:
        """The method's scores taken apart, with a row for each film in `counted`."""
        columns = positions(self.columns.model.film_ids, film_ids)
        scored = columns >= 0
        known = self.method.terms(self._history, columns[scored])
        if scored.all() and len(known.inputs) == len(self.counted.film_ids):
            return known
        has_row = positions(self.columns.model.film_ids, self.counted.film_ids) >= 0
        terms = Terms.plain(np.zeros(len(has_row)), np.zeros((len(has_row), len(scored))))
        terms.inputs[has_row], terms.weights[np.ix_(has_row, scored)] = known.inputs, known.weights
        terms.offsets[scored], terms.factors[scored] = known.offsets, known.factors
        return terms

    def reasons(self, film_ids: np.ndarray) -> list[tuple[list[int], Reason | None]]:
        """For each film, the liked films that raised its score most, and the one thing to say of it."""
        because = self.strongest_likes(self.terms(film_ids))
        tie_of = dict(zip(self.profile.film_ids.tolist(), self.ties().tolist(), strict=True))

        def reason(own: list[int]) -> Reason | None:
            alike = [film_id for film_id in own[:2] if tie_of[film_id] == tie_of[own[0]]]
            return Reason("ratings", (), tuple(alike), tie_of[own[0]]) if own else None

        return [(own, reason(own)) for own in because]

    def ties(self) -> np.ndarray:
        """What each film that has stars is to the person."""
        stars = self.profile.stars
        ties = np.where(liked(stars), "liked", "rated")
        if not len(self.profile.implied):
            return ties
        return np.where(
            np.isin(self.profile.film_ids, self.profile.implied) & (stars > DISLIKED), "interest", ties
        )

    def strongest_likes(self, terms: Terms) -> list[list[int]]:
        likes = np.flatnonzero(liked(self.profile.stars))
        gains = terms.weights[likes] * terms.inputs[likes, None]
        strongest = np.argsort(-gains, axis=0, kind="stable")[:MOST_REASONS].T
        film_ids = self.profile.film_ids[likes]
        return [
            film_ids[rows[gain[rows] > 0]].tolist() for rows, gain in zip(strongest, gains.T, strict=True)
        ]
