"""`best-match` for one person: a score for every film, with its stars and reasons."""

from functools import cached_property

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.lists.ranking import top_n
from recommender.engine.methods.best_match.blend import CANDIDATES, Blend
from recommender.engine.methods.best_match.knowledge import Knowledge
from recommender.engine.methods.best_match.person import MARKS, Person
from recommender.engine.methods.best_match.reasons import varied_reasons
from recommender.engine.methods.best_match.signals.co_ratings import CoRatings
from recommender.engine.methods.best_match.stars import by_traits
from recommender.engine.ratings import Profile, damped_mean, in_range
from recommender.engine.scoring import Columns, Places, Reason, Rules, Scoring, Terms

# With this much focus, a series or director is what the person has asked for.
ASKED_FOR = 0.5
# A film is unwelcome if its stars are this far under the person's average, and under those of a good film.
LETDOWN, GOOD_STARS = 0.25, 3.25


class Match(Scoring):
    def __init__(
        self, knowledge: Knowledge, blend: Blend, columns: Columns, learned: Places, profile: Profile
    ) -> None:
        self.knowledge = knowledge
        self.blend = blend
        self.person = Person(profile, columns.traits, learned, knowledge.factors)
        super().__init__(columns, profile, self.person.counted)
        # A film that is on the watchlist, or was only viewed, must not vouch for itself.
        self._undecided = np.concatenate([profile.watchlist, profile.undecided])

    def scores(self) -> np.ndarray:
        return self._scores

    @cached_property
    def _scores(self) -> np.ndarray:
        scores = self.knowledge.scores(self.person, self.blend.weights)
        if len(self._undecided):
            films = self.columns.catalogue.among(self._undecided)
            scores[films] = self.knowledge.scores(self._decided, self.blend.weights)[films]
        return scores

    def parts(self, film_id: int) -> dict[str, float]:
        (film,) = positions(self.columns.catalogue.ids, [film_id])
        parts = self.knowledge.parts(self._decided if film_id in self._undecided else self.person)
        scores = self.blend.weights @ parts
        candidates = top_n(scores, self.columns.catalogue.listed, CANDIDATES, scores)
        usual = parts[:, candidates].mean(axis=1) if len(candidates) else 0
        amounts = self.blend.weights * (parts[:, film] - usual)
        return dict(zip(self.blend.names.tolist(), amounts.tolist(), strict=True))

    def rules(self, film_ids: np.ndarray) -> Rules:
        taste = self.person.taste
        stars, is_guess = self._stars_and_guesses(film_ids)
        is_letdown = (stars < min(damped_mean(self.profile.stars) - LETDOWN, GOOD_STARS)) & ~is_guess
        return Rules(set(taste.considered[taste.focus > ASKED_FOR].tolist()), is_letdown)

    def stars(self, film_ids: np.ndarray) -> np.ndarray:
        return self._stars_and_guesses(film_ids)[0]

    def guesses(self, film_ids: np.ndarray) -> np.ndarray:
        return self._stars_and_guesses(film_ids)[1]

    def terms(self, film_ids: np.ndarray) -> Terms:
        return self.knowledge.signal(CoRatings).terms(self.person, film_ids)

    def reasons(self, film_ids: np.ndarray) -> list[tuple[list[int], Reason | None]]:
        terms = self.terms(film_ids)
        marks = [mark for mark in MARKS for _ in getattr(self.profile, mark)]
        ties = np.concatenate([self.ties(), np.array(marks, str)])
        reasons = varied_reasons(self.knowledge, self.person, film_ids, terms, ties)
        return list(zip(self.strongest_likes(terms), reasons, strict=True))

    def _stars_and_guesses(self, film_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A film that nobody has rated gets its stars from its traits, if they give any grounds."""
        stars = in_range(self.person.expected_stars[positions(self.knowledge.film_ids, film_ids)])
        films, is_guess = positions(self.columns.catalogue.ids, film_ids), super().guesses(film_ids)
        if len(unrated := np.flatnonzero(is_guess & (films >= 0))):
            expected, has_grounds = by_traits.expected(self.person.taste, films[unrated])
            stars[unrated[has_grounds]] = expected[has_grounds]
            is_guess[unrated] = ~has_grounds
        return stars, is_guess

    @cached_property
    def _decided(self) -> Person:
        profile = self.profile.without(self._undecided)
        return Person(profile, self.person.traits, self.person.learned, self.knowledge.factors)
