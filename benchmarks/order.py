"""Foretelling what people choose next: in real shops by the papers' protocol, and on MovieLens by time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import movielens, peers, shops, trials
from benchmarks.report import at_least, table
from recommender.engine.evaluation.experiment import Experiment
from recommender.engine.evaluation.metrics import list_quality
from recommender.engine.ratings import whole_days
from recommender.engine.recommender import Recommender

SHOP_TARGETS = {"beauty": 0.065, "toys": 0.078, "lastfm": 0.07}
TIME_TARGETS = {"ml-100k": 0.225, "ml-latest-small": 0.15}
HELD = {"toys": 0.076}
STYLE = "{:.3f}"

Rows = Iterator[list[str]]


def run() -> None:
    table(["nDCG@10", "People kept out of tuning", "`popular`", "Its trial's figure"], _shops())
    header = ["nDCG@10, by time", "Everyone", "Kept out of tuning", "Known by the day", "Later days' likes"]
    table([*header, "`popular` on those", "Tuned ALS"], _by_time())


def _shops() -> Rows:
    for name, target in SHOP_TARGETS.items():
        split = shops.papers_split(name)
        split = replace(split, test=split.test[split.test["user"] % 2 == 1])
        recommender = trials.fitted(split.ratings, "popular")
        others = _ndcg(split, recommender, "popular"), recommender.model.blend.ndcg
        yield [
            name,
            at_least(_ndcg(split, recommender), target, STYLE, held=HELD.get(name)),
            *map(STYLE.format, others),
        ]


def _by_time() -> Rows:
    for name, target in TIME_TARGETS.items():
        split = movielens.split_by_time(name, seed=0)
        recommender = trials.fitted(split.ratings, "popular")
        # As a member is known: by days, whatever the order within one.
        by_day = replace(split, train=split.train.copy())
        by_day.train["time"] = whole_days(split.train["time"])
        last_day = np.zeros(split.train["user"].max() + 1, np.int64)
        np.maximum.at(last_day, by_day.train["user"], by_day.train["time"])
        later = replace(
            by_day, test=split.test[whole_days(split.test["time"]) > last_day[split.test["user"]]]
        )
        als = peers.als_ndcg(split, peers.tuned_als(movielens.split_by_time(name, seed=1)))[0]
        others = [trials.for_odd_people(split, recommender)[0], _ndcg(by_day, recommender)]
        others += [_ndcg(later, recommender), _ndcg(later, recommender, "popular"), als]
        yield [name, at_least(_ndcg(split, recommender), target, STYLE), *map(STYLE.format, others)]


def _ndcg(split: Experiment, recommender: Recommender, algorithm: str = "best-match") -> float:
    lists = {user: recommender.top(split.known[user], 10, algorithm) for user in split.held_out}
    return list_quality(lists, split.held_out, 1).ndcg or 0
