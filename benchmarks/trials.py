"""Trials of `best-match` that a plain split does not make: newcomers, niche tastes and recency."""

from dataclasses import replace

import numpy as np

from recommender.engine.evaluation import Experiment, evaluate
from recommender.engine.metrics import list_quality
from recommender.engine.model import Model
from recommender.engine.ratings import Profile, Ratings
from recommender.engine.recommender import Recommender
from recommender.engine.sparse import row_span

NEWCOMER_SHARE = 0.25
# Five films are drawn from so many of a genre's most rated.
POOLS = (5, 10, 20, 20, 50, 50, 100, 100, 300, 10_000)


def fitted(ratings: Ratings, *others: str) -> Recommender:
    return Recommender(Model.fit(ratings, ["best-match", *others]), ratings.catalogue)


def newcomer_gains(ratings: Ratings, revealed: tuple[int, ...], seed: int) -> list[float]:
    """nDCG as a multiple of `popular`'s, for users left out of training, on the ratings not revealed."""
    random = np.random.default_rng(seed)
    is_new = random.random(len(ratings.user_ids)) < NEWCOMER_SHARE
    rest = Ratings(ratings.matrix[~is_new], ratings.user_ids[~is_new], ratings.catalogue)
    recommender, people = fitted(rest, "popular"), {}
    for user in np.flatnonzero(is_new).tolist():
        row = row_span(ratings.matrix, slice(user, user + 1))
        order = random.permutation(row.nnz)
        people[user] = ratings.catalogue.ids[row.indices[order]], row.data[order]

    def ndcg(algorithm: str, n: int) -> float:
        lists = {u: recommender.top(Profile(f[:n], s[:n]), 10, algorithm) for u, (f, s) in people.items()}
        return list_quality(lists, {u: Profile(f[n:], s[n:]) for u, (f, s) in people.items()}, 1).ndcg or 0

    return [ndcg("best-match", n) / ndcg("popular", n) for n in revealed]


def fewest_in_genre(recommender: Recommender, seed: int) -> dict[str, int]:
    """For each genre, the fewest of its films in a top 10, over several people who love five of them."""
    random, catalogue, fewest = np.random.default_rng(seed), recommender.catalogue, {}
    for genre in catalogue.genre_names.tolist():
        inside = np.flatnonzero(catalogue.in_any_genre([genre]))
        ids = catalogue.ids[inside[np.argsort(-recommender.rating_counts[inside], kind="stable")]]
        people = (Profile(random.choice(ids[:pool], 5, replace=False), np.full(5, 5, "f4")) for pool in POOLS)
        fewest[genre] = min(int(np.isin(recommender.top(person), ids).sum()) for person in people)
    return fewest


def with_and_without_recency(by_time: Experiment) -> list[float]:
    both = (by_time, replace(by_time, is_by_time=False))
    return [evaluate(experiment, "best-match").quality.ndcg or 0 for experiment in both]
