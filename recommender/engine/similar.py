"""Films like a given one: by who liked both where ratings can tell, and by genre and year where not."""

from typing import cast

import numpy as np

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.methods.best_match import BestMatch
from recommender.engine.recommender import Recommender
from recommender.engine.sparse import divide

FAME_POWER = 0.35
SERIES_BONUS = 0.7
HALF_TRUST_RATINGS = 8
YEARS_APART = 15


def similar_films(recommender: Recommender, film_id: int, n: int) -> np.ndarray:
    catalogue = recommender.catalogue
    (film,) = positions(catalogue.ids, [film_id])
    if film < 0:
        return np.empty(0, np.int64)
    counts = recommender.rating_counts
    trust = counts[film] / (counts[film] + HALF_TRUST_RATINGS)
    # Dividing by fame keeps out the blockbusters that everyone has seen, whatever else they like.
    linked = _learned_weights(recommender, film_id) / (counts + HALF_TRUST_RATINGS) ** FAME_POWER
    linked = divide(linked, linked.max())
    kinship = _kinship(catalogue, film)
    known = np.log1p(counts + 1) / np.log1p(counts.max() + 1)
    scores = trust * linked * (0.15 + kinship) + (1 - trust) * kinship * (0.5 + 0.5 * known)
    scores += SERIES_BONUS * _in_series(catalogue, film) * kinship * np.sqrt(known)
    return recommender.best(scores, catalogue.listed & (catalogue.ids != film_id), n)


def _learned_weights(recommender: Recommender, film_id: int) -> np.ndarray:
    similarity = cast(BestMatch, recommender.model.methods["best-match"]).similarity
    column = positions(recommender.model.film_ids, [film_id])
    return recommender.per_film(np.maximum(similarity[column[column >= 0]].sum(axis=0), 0))


def _in_series(catalogue: Catalogue, film: int) -> np.ndarray:
    """Titles that begin alike: "Toy Story" and "Toy Story 2", "The Matrix" and "The Matrix Reloaded"."""
    (first, second), (firsts, seconds) = catalogue.openings[film], catalogue.openings.T
    return (firsts == first) & (first != 0) & ((seconds == second) | (seconds == 0) | (second == 0))


def _kinship(catalogue: Catalogue, film: int) -> np.ndarray:
    """From 0 to 1: shared genres, rare ones counting most, and nearness in time."""
    genres = catalogue.genres
    rarity = np.log1p(divide(len(catalogue), genres.sum(axis=0)))
    own = genres[[film]].sum(axis=0) * rarity
    shared = genres @ own
    overlap = divide(shared, genres @ rarity + own.sum() - shared)
    apart = np.abs(catalogue.years - catalogue.years[film]) / np.float32(YEARS_APART)
    return (0.05 + 0.95 * overlap) * (0.5 + 0.5 * np.exp(-apart))
