"""Why a film scores what it does for a member, from their own ratings and marks alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.methods.best_match.match import Match
from recommender.engine.methods.protocol import Terms
from recommender.engine.ratings import neutral_stars
from recommender.engine.scoring import Reason, Scoring
from recommender.models import Film, User
from recommender.services.recommending import cards, live_model
from recommender.services.recommending.cards import FilmCard, ReasonCard
from recommender.services.recommending.profiles import profile_of

LINES_SHOWN = 15
REASONS_TRIED = 8


class Line(NamedTuple):
    """`stars` is None for a film that is only seen, or on the watchlist."""

    film: FilmCard
    stars: float | None
    input: float
    weight: float
    product: float


@dataclass(frozen=True)
class Explanation:
    """`total` = (the lines' products + `rest`, from `rest_count` smaller ones, + `offset`) × `factor`.

    That is the score, unless there are `parts`: then they add up to it, and the total gives the first two.
    `neutral` and `average` are of the ratings that count: those of films that the model has met.
    """

    reasons: list[ReasonCard]
    parts: dict[str, float]
    lines: list[Line]
    rest: float
    rest_count: int
    offset: float
    factor: float
    total: float
    neutral: float
    average: float | None
    omits_ratings: bool
    is_scored: bool

    @property
    def score(self) -> float:
        return sum(self.parts.values()) if self.parts else self.total


def explain(user: User, film: Film) -> Explanation:
    recommender = live_model.current().recommender
    scoring = recommender.scoring(profile_of(user), user.algorithm)
    terms = scoring.terms(np.array([film.pk]))
    products = terms.inputs * terms.weights[:, 0]
    largest = np.argsort(-np.abs(products), kind="stable")[: np.count_nonzero(products)]
    shown, rest = largest[:LINES_SHOWN], largest[LINES_SHOWN:]
    counted = scoring.counted.stars[positions(recommender.model.film_ids, scoring.counted.film_ids) >= 0]
    is_here = film.pk in recommender.catalogue.ids
    return Explanation(
        reasons=cards.reason_cards(_several_reasons(scoring, film)) if is_here else [],
        parts=scoring.parts(film.pk) if is_here and isinstance(scoring, Match) else {},
        lines=list(_lines(scoring, terms, [(row, 0) for row in shown]).values()),
        rest=float(products[rest].sum()),
        rest_count=len(rest),
        offset=float(terms.offsets[0]),
        factor=float(terms.factors[0]),
        total=float((products.sum() + terms.offsets[0]) * terms.factors[0]),
        neutral=neutral_stars(counted),
        average=float(counted.mean()) if len(counted) else None,
        omits_ratings=len(counted) < len(scoring.counted.stars),
        is_scored=film.pk in recommender.model.film_ids,
    )


def _several_reasons(scoring: Scoring, film: Film) -> list[Reason]:
    """A list varies its reasons, so one film repeated gives several. One of each kind is kept."""
    by_kind: dict[str, Reason] = {}
    for _, reason in scoring.reasons(np.full(REASONS_TRIED, film.pk)):
        if reason:
            by_kind.setdefault(reason.kind, reason)
    return list(by_kind.values())


def strongest_influences(user: User, film_ids: list[int]) -> dict[int, Line]:
    """For each film that the member's ratings bear on, the rating that does most for its score."""
    if not film_ids:
        return {}
    scoring = live_model.current().recommender.scoring(profile_of(user), user.algorithm)
    terms = scoring.terms(np.array(film_ids))
    products = (terms.inputs[:, None] * terms.weights)[: len(scoring.profile.stars)]
    columns = np.flatnonzero(products.any(axis=0)).tolist()
    cells = [(int(products[:, column].argmax()), column) for column in columns]
    return {film_ids[column]: line for (_, column), line in _lines(scoring, terms, cells).items()}


def _lines(scoring: Scoring, terms: Terms, cells: list[tuple[int, int]]) -> dict[tuple[int, int], Line]:
    """A line for each row and column of the terms, unless its film has just been deleted."""
    film_ids, stars = scoring.counted.film_ids, scoring.profile.stars
    films = cards.cards_by_id(film_ids[row] for row, _ in cells)
    lines = {}
    for row, column in cells:
        if card := films.get(film_ids[row]):
            given = float(stars[row]) if row < len(stars) else None
            factors = float(terms.inputs[row]), float(terms.weights[row, column])
            lines[row, column] = Line(card, given, *factors, factors[0] * factors[1])
    return lines
