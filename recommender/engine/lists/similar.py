"""Films like a given one: by who liked both where ratings can tell, and by their traits."""

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.linalg.sparse import divide
from recommender.engine.lists.filters import NO_FILTERS, Filters
from recommender.engine.methods.best_match.signals.co_ratings import CoRatings
from recommender.engine.methods.best_match.signals.labels import Labels
from recommender.engine.ratings import Profile
from recommender.engine.recommender import Recommender
from recommender.engine.traits import KINDS, LABELS, Traits

FAME_POWER = 0.35
HALF_TRUST_RATINGS = 8
YEARS_APART = 15
# What it adds to share all of a film's traits of each kind, beside 1 for its genres.
BONUS = {"countries": 0.4, "languages": 0.3, "series": 1.2, "directors": 0.6, "cast": 0.8}
# How much co-ratings count between films that have nothing else in common, and between a shop's items.
UNALIKE, UNALIKE_IF_LABELLED = 0.15, 1.0


def similar_films(
    recommender: Recommender, film_id: int, n: int, filters: Filters = NO_FILTERS
) -> np.ndarray:
    if film_id not in recommender.catalogue.ids:
        return np.empty(0, np.int64)
    eligible = recommender.eligible(Profile.of({film_id: 5}), filters)
    return recommender.best(likeness(recommender, film_id), eligible, n)


def likeness(recommender: Recommender, film_id: int) -> np.ndarray:
    """How like this one each film in the catalogue is."""
    (film,) = positions(recommender.catalogue.ids, [film_id])
    traits, counts = recommender.traits, recommender.rating_counts
    trust = counts[film] / (counts[film] + HALF_TRUST_RATINGS)
    match = recommender.match(Profile.of({film_id: 5}))
    # Dividing by fame keeps out the blockbusters that everyone has seen, whatever else they like.
    linked = match.knowledge.signal(CoRatings).raw(match.person).clip(0)
    linked = match.person.learned.per_film(linked) / (counts + HALF_TRUST_RATINGS) ** FAME_POWER
    linked = divide(linked, linked.max())
    alike, related = _kinship(traits, match.knowledge.signal(Labels), film)
    known = np.log1p(traits.fame.renown + 1) / np.log1p(traits.fame.renown.max() + 1)
    unalike = (
        UNALIKE_IF_LABELLED if traits.knows[film, LABELS] and not traits.fame.is_known[film] else UNALIKE
    )
    scores = trust * linked * (unalike + alike) + (1 - trust) * alike * (0.5 + 0.5 * known)
    return scores + related * (0.3 + 0.7 * alike) * known


def _kinship(traits: Traits, labels: Labels, film: int) -> tuple[np.ndarray, np.ndarray]:
    """How alike each film is in genres, labels and year, from 0 to 1, and the bonus for its other traits."""
    catalogue = traits.catalogue
    genres = catalogue.genres.matrix
    rarity = np.log1p(divide(len(catalogue), genres.sum(axis=0)))
    own_genres = genres[[film]].sum(axis=0) * rarity
    shared = genres @ own_genres
    overlap = divide(shared, genres @ rarity + own_genres.sum() - shared)
    apart = np.abs(catalogue.years - catalogue.years[film]) / np.float32(YEARS_APART)
    own = traits.by_film[[film]]
    if (is_label := traits.kind_of[own.indices] == LABELS).any():
        pulls = labels.pulls(traits, own.indices[is_label]) * own.data[is_label]
        lifts = np.log1p(pulls @ traits.by_trait[own.indices[is_label]])
        by_labels = np.minimum(divide(lifts, lifts[film]), 1)
        overlap = (overlap + by_labels) / 2 if own_genres.any() else by_labels
    bonuses = np.array([BONUS.get(kind, 0) for kind in KINDS])[traits.kind_of[own.indices]]
    related = (bonuses * own.data * (1 - traits.usual[own.indices]) ** 2) @ traits.by_trait[own.indices]
    return (0.05 + 0.95 * overlap) * (0.5 + 0.5 * np.exp(-apart)), related
