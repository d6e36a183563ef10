"""New films have too few ratings to reach a list by co-ratings, so they go by genre and by those few."""

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.ratings import MEAN_OF_NOTHING, Profile
from recommender.engine.recommender import Recommender
from recommender.engine.sparse import row_lengths

FEWER_THAN = 50
DAMPING = 3
STARS_FOR_FIT = 1.5


def fresh_films(recommender: Recommender, profile: Profile, is_new: np.ndarray, n: int) -> np.ndarray:
    catalogue, counts = recommender.catalogue, recommender.rating_counts
    eligible = recommender.eligible(profile) & is_new & (counts < FEWER_THAN)
    if not eligible.any():
        return np.empty(0, np.int64)
    excess = recommender.per_film(recommender.model.spread @ (np.arange(1, 11) / 2 - MEAN_OF_NOTHING))
    rated = positions(catalogue.ids, profile.film_ids)
    feelings = (profile.stars - 3)[rated >= 0] @ catalogue.genres[rated[rated >= 0]]
    feelings = feelings / max(np.abs(feelings).max(initial=0), 1)
    fit = (catalogue.genres @ feelings) / np.sqrt(np.maximum(row_lengths(catalogue.genres), 1))
    return recommender.best(STARS_FOR_FIT * fit + excess / (counts + DAMPING), eligible, n)
