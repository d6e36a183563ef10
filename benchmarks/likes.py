"""Accuracy on likes alone, beside implicit's ALS and BPR. Those are tuned afresh on each run."""

from collections.abc import Iterator
from functools import partial

from benchmarks import movielens, peers, trials
from benchmarks.report import at_least, table
from recommender.engine.evaluation.experiment import Experiment
from recommender.engine.evaluation.metrics import list_quality
from recommender.engine.ratings import HIGHEST

REPORTED, VALIDATION = 0, 1
# Where each peer's tuning starts. A good start only saves time.
STARTS: dict[str, peers.Settings] = {
    "ALS": {"factors": 128, "regularization": 40, "alpha": 2},
    "BPR": {"factors": 32, "regularization": 0.0005, "learning_rate": 0.002},
}


def run() -> None:
    table(["ml-1m, with every rating as a like", "nDCG@10"], _rows())


def _rows() -> Iterator[list[str]]:
    validation, split = _as_likes(VALIDATION), _as_likes(REPORTED)
    best = 0.0
    for peer, start in STARTS.items():
        settings = peers.climbed(partial(peers.likes_ndcg, peer, validation), start)
        ndcg = peers.likes_ndcg(peer, split, settings)
        best = max(best, ndcg)
        described = ", ".join(f"{setting} {value:g}" for setting, value in settings.items())
        yield [f"implicit {peer}: {described}", f"{ndcg:.4f}"]
    yield ["popular", f"{_ours(split, 'popular'):.4f}"]
    yield ["best-match", at_least(_ours(split), best, "{:.4f}")]


def _as_likes(salt: int) -> Experiment:
    split = movielens.hashed_split("ml-1m", salt=salt)
    split.train["stars"] = split.test["stars"] = HIGHEST
    return split


def _ours(split: Experiment, algorithm: str = "best-match") -> float:
    recommender = trials.fitted(split.ratings, "popular")
    lists = {user: recommender.top(profile, 10, algorithm) for user, profile in split.known.items()}
    return list_quality(lists, split.held_out, 1).ndcg or 0
