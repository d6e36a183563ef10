"""The one way to a list, for pages, the API, commands and evaluation alike."""

import math
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.lists import variety
from recommender.engine.lists.filters import Filters, lesser_known
from recommender.engine.lists.ranking import Rank, Ranking, by_scores, top_n
from recommender.engine.methods import DEFAULT, SERVED
from recommender.engine.methods.best_match.match import Match, Matcher
from recommender.engine.methods.best_match.ranker import batches_of
from recommender.engine.model import Model
from recommender.engine.ratings import Profile, in_range
from recommender.engine.reasons import Reason
from recommender.engine.scoring import Rules, Scoring
from recommender.engine.traits import Traits


class Pick(NamedTuple):
    """`because` holds the liked films whose co-ratings raised it most."""

    film_id: int
    stars: float
    because: list[int]
    reason: Reason | None
    is_guess: bool
    score: float


class Recommender:
    """A model, applied to today's catalogue, which may have gained or lost films since the fit.

    Methods take and return film ids. Arrays over all films, such as `eligible`, follow `catalogue`.
    """

    def __init__(self, model: Model, catalogue: Catalogue) -> None:
        self.model = model
        self.catalogue = catalogue
        self.columns = model.columns_for(catalogue)
        is_known = positions(model.film_ids, catalogue.ids) >= 0
        self.rating_counts = np.where(is_known, self.columns.rating_counts, catalogue.rating_counts)
        self._scorers = {name: method.scorer(self.columns) for name, method in model.methods.items()}

    @property
    def traits(self) -> Traits:
        return self.columns.traits

    @property
    def for_anyone(self) -> Scoring:
        """For someone of whom nothing is known."""
        return self.scoring(Profile.of({}))

    @cached_property
    def last_year(self) -> int:
        """The last year of which many films are known. A few stray dates do not move it."""
        years = self.catalogue.years[self.catalogue.listed & (self.catalogue.years > 0)]
        return int(np.quantile(years, 0.999, method="higher")) if len(years) else 0

    def recommend(
        self,
        profile: Profile,
        n: int = 10,
        algorithm: str = DEFAULT,
        filters: Filters | None = None,
        offset: int = 0,
    ) -> list[Pick]:
        return self.picks(self.scoring(profile, algorithm), n, filters, offset, clips=algorithm in SERVED)

    def picks(
        self, scoring: Scoring, n: int, filters: Filters | None, offset: int = 0, *, clips: bool = True
    ) -> list[Pick]:
        ranking = self._top(scoring, n, filters, offset)
        return described(scoring, self.catalogue.ids[ranking.films], ranking.scores, clips)

    def top(
        self, profile: Profile, n: int = 10, algorithm: str = DEFAULT, filters: Filters | None = None
    ) -> np.ndarray:
        return self.catalogue.ids[self._top(self.scoring(profile, algorithm), n, filters).films]

    def tops(self, profiles: Sequence[Profile], n: int = 10, algorithm: str = DEFAULT) -> list[Ranking]:
        """Many people's lists, each as `top` would give it. They must share one clock."""
        matcher = self._scorers[algorithm]
        if not isinstance(matcher, Matcher):
            return [self._top(self.scoring(profile, algorithm), n, None) for profile in profiles]

        def of_batch(span: slice) -> list[Ranking]:
            ranker, length = matcher.ranker(list(map(self._as_known, profiles[span]))), _whole_pages(n)
            eligible = np.array([self.eligible(profile) for profile in profiles[span]])
            reserves = variety.reserves(profile.watchlist for profile in profiles[span])
            rankings = ranker.ranked(eligible, length + reserves)
            rules = ranker.rules([ranking.films for ranking in rankings])
            return [
                self._varied(own, length, [rule], n, 0) for own, rule in zip(rankings, rules, strict=True)
            ]

        return [ranking for span in batches_of(len(profiles), self.catalogue) for ranking in of_batch(span)]

    def scores(self, profile: Profile, algorithm: str = DEFAULT) -> np.ndarray:
        return self.scoring(profile, algorithm).scores()

    def predict(self, profile: Profile, film_ids: np.ndarray, algorithm: str = DEFAULT) -> np.ndarray:
        return self.scoring(profile, algorithm).stars(film_ids)

    def scoring(self, profile: Profile, algorithm: str = DEFAULT) -> Scoring:
        return self._scorers[algorithm](self._as_known(profile))

    def match(self, profile: Profile) -> Match:
        return cast(Match, self.scoring(profile))

    def eligible(self, profile: Profile, filters: Filters | None = None) -> np.ndarray:
        """Which films may be offered. This is the only place where rated and hidden films are left out."""
        catalogue = self.catalogue
        is_eligible = (
            catalogue.listed | catalogue.among(profile.library) if len(profile.library) else catalogue.listed
        )
        is_eligible = is_eligible & (catalogue.release_days <= (profile.today or date.today()).toordinal())
        decided = profile.film_ids
        if len(profile.undecided) and not (filters and filters.without_undecided):
            decided = np.setdiff1d(decided, profile.undecided)
        known = np.concatenate([decided, profile.liked, profile.seen, profile.hidden])
        is_eligible &= ~catalogue.among(known)
        return is_eligible & self.fitting(profile, filters) if filters or profile.limits else is_eligible

    def fitting(self, profile: Profile, filters: Filters | None = None) -> np.ndarray:
        """Which films are within the person's limits, and pass the filters."""
        asked = filters.in_library if filters else None
        only_library = profile.limits.in_library if asked is None else asked
        fitting = (
            self.catalogue.among(profile.library) if only_library else np.ones(len(self.catalogue), bool)
        )
        for narrowing in (profile.limits, filters):
            if narrowing:
                fitting &= narrowing.allows(self.catalogue, self.traits.fame if narrowing.acclaimed else None)
        return fitting

    def best(
        self,
        scores: np.ndarray | Scoring,
        eligible: np.ndarray,
        n: int,
        gems: int = 0,
        varied_for: Sequence[Scoring] = (),
        offset: int = 0,
    ) -> np.ndarray:
        """Films' ids in order of score, but for the rules of those whom it is `varied_for`.

        Every `n` and `offset` gives a slice of one and the same list.
        """
        rank = scores.ranked if isinstance(scores, Scoring) else by_scores(scores, self.rating_counts)
        return self.catalogue.ids[self._best(rank, eligible, n, gems, varied_for, offset).films]

    def _top(self, scoring: Scoring, n: int, filters: Filters | None, offset: int = 0) -> Ranking:
        eligible = self.eligible(scoring.profile, filters)
        return self._best(scoring.ranked, eligible, n, filters.gems if filters else 0, [scoring], offset)

    def _best(
        self, rank: Rank, eligible: np.ndarray, n: int, gems: int, varied_for: Sequence[Scoring], offset: int
    ) -> Ranking:
        length, renown = _whole_pages(offset + n), self.traits.fame.renown
        preferred = lesser_known(rank, eligible, renown, gems) if gems else eligible
        ranking = rank(preferred, length + variety.reserves(own.profile.watchlist for own in varied_for))
        rules = [own for scoring in varied_for if (own := scoring.rules(ranking.films))]
        if not gems or len(ranking.films) >= length:
            return self._varied(ranking, length, rules, n, offset)
        # The least known of the rest fill the list.
        least_known = top_n(-renown, eligible & ~preferred, length - len(ranking.films), self.rating_counts)
        fill = rank(self.catalogue.among(self.catalogue.ids[least_known]), length)
        order = np.lexsort(
            (fill.films, -self.rating_counts[fill.films], renown[fill.films])
        )  # As `top_n` did.
        both = zip(self._varied(ranking, length, rules, length, 0), fill, strict=True)
        return Ranking(*(np.append(first, rest[order])[offset : offset + n] for first, rest in both))

    def _varied(self, ranking: Ranking, length: int, rules: Sequence[Rules], n: int, offset: int) -> Ranking:
        films = variety.varied(self.traits, ranking.films, length, rules) if rules else ranking.films
        score_of = dict(zip(ranking.films.tolist(), ranking.scores.tolist(), strict=True))
        films = films[offset : offset + n]
        return Ranking(films, np.array([score_of[film] for film in films.tolist()]))

    def _as_known(self, profile: Profile) -> Profile:
        """A film that is not in the catalogue counts for nothing, as if the person had never met it."""
        met = np.append(profile.watched, profile.watchlist)
        unknown = met[positions(self.catalogue.ids, met) < 0]
        return profile.without(unknown) if len(unknown) else profile


def _whole_pages(length: int) -> int:
    return math.ceil(length / variety.PAGE) * variety.PAGE


def described(scoring: Scoring, film_ids: np.ndarray, scores: np.ndarray, clips: bool = True) -> list[Pick]:
    stars = scoring.stars(film_ids)
    stars = in_range(stars) if clips else stars
    has_only_events = 0 < len(scoring.profile.implied) == len(scoring.profile.film_ids)
    guesses = scoring.guesses(film_ids) | has_only_events
    columns = film_ids.tolist(), stars.tolist(), scoring.reasons(film_ids), guesses.tolist(), scores.tolist()
    return [
        Pick(film, own, *why, guess, score) for film, own, why, guess, score in zip(*columns, strict=True)
    ]
