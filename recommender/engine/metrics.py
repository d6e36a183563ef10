"""How good predictions and lists are, judged by held-out ratings. A measure with nothing to judge is None."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from recommender.engine.ratings import DISLIKED, LIKED, Profile

LIST_LENGTH = 10
_DISCOUNTS = 1 / np.log2(np.arange(LIST_LENGTH) + 2)


class StarErrors(NamedTuple):
    mse: float
    rmse: float
    mae: float


class ListQuality(NamedTuple):
    """`disliked` is a share of the listed films whose rating is known, `coverage` a share of all films."""

    ndcg: float | None
    recall: float | None
    coverage: float
    disliked: float


def star_errors(predicted: np.ndarray, actual: np.ndarray) -> StarErrors:
    errors = predicted.astype(np.float64) - actual
    mse = float(np.square(errors).mean())
    return StarErrors(mse, mse**0.5, float(np.abs(errors).mean()))


def list_quality(lists: Mapping[int, np.ndarray], held_out: Mapping[int, Profile], films: int) -> ListQuality:
    """nDCG and recall are averaged over the users who liked a held-out film."""
    gains, recalls, met = [], [], []
    for user, truth in held_out.items():
        stars_of = dict(zip(truth.film_ids.tolist(), truth.stars.tolist(), strict=True))
        stars = np.array([stars_of.get(film, 0) for film in lists.get(user, ())])
        met += stars[stars > 0].tolist()
        if likes := np.count_nonzero(truth.stars >= LIKED):
            hits = np.flatnonzero(stars >= LIKED)
            gains.append(_DISCOUNTS[hits].sum() / _DISCOUNTS[:likes].sum())
            recalls.append(len(hits) / likes)
    return ListQuality(
        ndcg=float(np.mean(gains)) if gains else None,
        recall=float(np.mean(recalls)) if recalls else None,
        coverage=len({film for top in lists.values() for film in top.tolist()}) / films,
        disliked=sum(stars <= DISLIKED for stars in met) / max(len(met), 1),
    )
