"""Why a film scores what it does for a member, from their own ratings alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recommender.models import Film, User
from recommender.services import browsing, cards, serving
from recommender.services.cards import FilmCard
from recommender.services.profiles import profile_of

LINES_SHOWN = 15


class Line(NamedTuple):
    film: FilmCard
    stars: float
    input: float
    weight: float
    product: float


@dataclass(frozen=True)
class Explanation:
    """score = (the lines' products + `rest`, from `rest_count` smaller ones, + `offset`) × `factor`."""

    lines: list[Line]
    rest: float
    rest_count: int
    offset: float
    factor: float
    score: float


def explain(user: User, film: Film) -> Explanation | None:
    """None while so few have rated the film that its weights could give away a member's rating."""
    raters = list(film.ratings.values_list("user", "user__dataset")[: browsing.LEAST_RATERS + 1])
    others = [dataset for rater, dataset in raters if rater != user.pk]
    if len(others) < browsing.LEAST_RATERS and None in others:
        return None
    profile = profile_of(user)
    terms = serving.current().recommender.terms(profile, np.array([film.pk]), user.algorithm)
    weights, offset, factor = terms.weights[:, 0], float(terms.offsets[0]), float(terms.factors[0])
    products = terms.inputs * weights
    largest = np.argsort(-np.abs(products), kind="stable")[: np.count_nonzero(products)]
    shown, rest = largest[:LINES_SHOWN], largest[LINES_SHOWN:]
    films = cards.cards_by_id(profile.film_ids[shown])
    lines = [
        Line(films[film_id], *(float(part[row]) for part in (profile.stars, terms.inputs, weights, products)))
        for row in shown
        if (film_id := profile.film_ids[row]) in films
    ]
    score = (float(products.sum()) + offset) * factor
    return Explanation(lines, float(products[rest].sum()), len(rest), offset, factor, score)
