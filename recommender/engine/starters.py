"""Films to offer a newcomer: well known, so that they can rate them, and varied, so that it tells us much."""

import numpy as np

from recommender.engine.catalogue import Catalogue
from recommender.engine.ranking import top_n

POOL = 600
REPEAT_PENALTY = 0.35


def starter_order(catalogue: Catalogue, rating_counts: np.ndarray) -> np.ndarray:
    """Ids of the best-known films, each picked for being famous and unlike the last few."""
    pool = top_n(rating_counts.astype(float), catalogue.listed, POOL, catalogue.years)
    decades = catalogue.years[pool] // 10
    traits = np.hstack([catalogue.genres[pool].toarray(), decades[:, None] == np.unique(decades)])
    traits /= np.maximum(traits.sum(axis=1, keepdims=True), 1)
    fame = np.log1p(rating_counts[pool])
    fatigue, order = np.zeros(traits.shape[1]), []
    for _ in pool:
        best = int(np.argmax(fame - REPEAT_PENALTY * traits @ fatigue))
        order.append(best)
        fame[best] = -np.inf
        fatigue = 0.92 * fatigue + 2 * (traits[best] > 0)
    return catalogue.ids[pool[order]]
