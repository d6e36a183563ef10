"""How good predictions and lists are, judged by held-out ratings. A measure with nothing to judge is None."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.linalg.sparse import row_lengths, unit_rows
from recommender.engine.ratings import DISLIKED, LIKED, Profile, Ratings

LIST_LENGTH, LONG_LIST_LENGTH = 10, 100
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


class Breadth(NamedTuple):
    deep_recall: float | None
    variety: float | None
    novelty: float | None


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
            gains.append(ndcg_of(stars >= LIKED, int(likes)))
            recalls.append(np.count_nonzero(stars >= LIKED) / likes)
    return ListQuality(
        ndcg=_mean(gains),
        recall=_mean(recalls),
        coverage=len({film for top in lists.values() for film in top.tolist()}) / films,
        disliked=sum(stars <= DISLIKED for stars in met) / max(len(met), 1),
    )


def ndcg_of(is_hit: np.ndarray, likes: int) -> float:
    """For one list, best first, of someone who has so many held-out likes."""
    return float(_DISCOUNTS[np.flatnonzero(is_hit[:LIST_LENGTH])].sum() / _DISCOUNTS[:likes].sum())


def deep_recall(long_lists: Mapping[int, np.ndarray], held_out: Mapping[int, Profile]) -> float | None:
    """The share of a user's held-out likes that their long list holds."""
    likes = {user: truth.film_ids[truth.stars >= LIKED] for user, truth in held_out.items()}
    return _mean([np.isin(own, long_lists.get(user, ())).mean() for user, own in likes.items() if len(own)])


def variety(lists: Mapping[int, np.ndarray], catalogue: Catalogue) -> float | None:
    """1 less the mean cosine between two listed films, over genres, countries, directors and series."""
    kinds = (catalogue.genres, catalogue.countries, catalogue.directors, catalogue.series)
    units = unit_rows(hstack([kind.matrix for kind in kinds], format="csr"))
    films = positions(catalogue.ids, np.concatenate([np.empty(0, np.int64), *lists.values()]))
    starts = np.cumsum([0, *map(len, lists.values())])
    listed = csr_array((np.ones(len(films)), films, starts), (len(lists), len(catalogue)))
    known = listed @ (row_lengths(units) > 0)
    cosines, pairs = (listed @ units).power(2).sum(axis=1) - known, known * (known - 1)
    return _mean((1 - cosines[pairs > 0] / pairs[pairs > 0]).tolist())


def novelty(lists: Mapping[int, np.ndarray], ratings: Ratings) -> float | None:
    """How little known the listed films are: −log₂ of the share of users who rated each."""
    bits = -np.log2((ratings.film_counts + 1) / (len(ratings.user_ids) + 1))
    return _mean([bits[positions(ratings.catalogue.ids, top)].mean() for top in lists.values() if len(top)])


def _mean(values: Sequence[float]) -> float | None:
    return float(np.mean(values)) if values else None
