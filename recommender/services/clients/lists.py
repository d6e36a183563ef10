"""Lists of one data set's films, by its own ids."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from recommender.engine.catalogue import positions
from recommender.engine.lists.filters import Filters
from recommender.engine.lists.newest import newest_first
from recommender.engine.lists.similar import also_chosen
from recommender.engine.methods import POPULAR
from recommender.engine.ratings import Profile
from recommender.engine.recommender import Recommender
from recommender.models import Dataset, Film, User
from recommender.services.clients.sets import outside_ids_of
from recommender.services.recommending import cards, lists, live_model
from recommender.services.recommending.lists import TopList
from recommender.services.recommending.profiles import profile_of

Films = list[dict[str, Any]]


class Asked(NamedTuple):
    """Which part of a list is wanted. It holds nothing that `user` should not be offered."""

    dataset: Dataset
    user: User | None
    n: int
    offset: int
    filters: Filters


def recommended(asked: Asked, algorithm: str | None) -> dict[str, Any]:
    """Someone who is not known yet gets the popular list."""
    dataset, user, n, offset, filters = asked
    if user:
        top = lists.top_list(user, n, algorithm=algorithm, filters=filters, offset=offset)
    else:
        top = lists.top_list_from({}, n, POPULAR, dataset=dataset, limits=filters, offset=offset)
    return with_outside_ids(dataset, top)


def popular(asked: Asked) -> Films:
    recommender = _recommender(asked)
    return _best(
        asked, recommender, recommender.scores(Profile.of({}), POPULAR), _eligible(asked, recommender)
    )


def similar(asked: Asked, film_id: int) -> Films:
    recommender = _recommender(asked)
    is_itself = recommender.catalogue.among([film_id])
    if not is_itself.any():
        raise Film.DoesNotExist
    return _best(
        asked, recommender, also_chosen(recommender, film_id), _eligible(asked, recommender) & ~is_itself
    )


def newest(asked: Asked) -> Films:
    recommender = _recommender(asked)
    film_ids = newest_first(recommender.catalogue, _eligible(asked, recommender))
    return _films(asked.dataset, film_ids[asked.offset :][: asked.n].tolist(), {})


def with_outside_ids(dataset: Dataset, top: TopList) -> dict[str, Any]:
    named: Any = deepcopy(top)
    films = [film for pick in named["results"] for film in (pick["movie"], *pick["because"])]
    films += [film for pick in named["results"] if pick["reason"] for film in pick["reason"]["movies"]]
    outside_ids = outside_ids_of(dataset, (film["id"] for film in films))
    for film in films:
        film["outside_id"] = outside_ids.get(film["id"])
    return dict(named)


def _recommender(asked: Asked) -> Recommender:
    return live_model.within(asked.dataset.pk).recommender


def _eligible(asked: Asked, recommender: Recommender) -> np.ndarray:
    return recommender.eligible(profile_of(asked.user) if asked.user else Profile.of({}), asked.filters)


def _best(asked: Asked, recommender: Recommender, scores: np.ndarray, eligible: np.ndarray) -> Films:
    film_ids = recommender.best(scores, eligible, asked.n, asked.filters.gems, offset=asked.offset).tolist()
    own = scores[positions(recommender.catalogue.ids, film_ids)].astype(float).round(cards.SCORE_DECIMALS)
    return _films(asked.dataset, film_ids, dict(zip(film_ids, own.tolist(), strict=True)))


def _films(dataset: Dataset, film_ids: Sequence[int], scores: dict[int, float]) -> Films:
    outside_ids = outside_ids_of(dataset, film_ids)
    return [
        {**card, "outside_id": outside_ids[card["id"]], "score": scores.get(card["id"])}
        for card in cards.cards_in_order(film_ids, dataset.pk)
        if card["id"] in outside_ids
    ]
