"""The specialist libraries, each used as its own documentation advises."""

import time
import warnings
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import surprise
from implicit.cpu.als import AlternatingLeastSquares
from implicit.cpu.bpr import BayesianPersonalizedRanking
from implicit.nearest_neighbours import CosineRecommender
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from recommender.engine.evaluation.experiment import Experiment
from recommender.engine.evaluation.metrics import list_quality, star_errors
from recommender.engine.linalg.threads import CORES
from recommender.engine.ratings import Ratings

Settings = dict[str, float]

# In tuning, each setting moves by its factor, and a gain under the least is taken for chance.
STEPS = {"factors": 2, "regularization": 1.3, "alpha": 1.3, "learning_rate": 1.5}
LEAST_GAIN = 1.005
# The grid for ALS. Only its factors change how long a fit takes.
FACTORS, TRIES_EACH = (32, 64, 128), 6


def fit_als(matrix: csr_matrix, factors: float = 64, **settings: float) -> Any:
    with threadpool_limits(1, "blas"):  # implicit has threads of its own.
        als = AlternatingLeastSquares(
            int(factors), iterations=15, num_threads=CORES, random_state=0, **settings
        )
        als.fit(matrix, show_progress=False)
    return als


def fit_bpr(matrix: csr_matrix, factors: float = 64, **settings: float) -> Any:
    with threadpool_limits(1, "blas"):
        bpr = BayesianPersonalizedRanking(
            int(factors), iterations=100, num_threads=CORES, random_state=0, **settings
        )
        bpr.fit(matrix, show_progress=False)
    return bpr


def fit_cosine(matrix: csr_matrix, k: int) -> None:
    with warnings.catch_warnings(action="ignore"):  # It warns about a matrix of its own making.
        CosineRecommender(k, num_threads=CORES).fit(matrix, show_progress=False)


def als_ndcg(experiment: Experiment, settings: Settings) -> tuple[float, float]:
    """nDCG@10 and the seconds to fit. Three stars and up are the signal, with growing confidence."""
    stars = csr_matrix(experiment.ratings.matrix)
    signal = stars.copy()
    signal.data = np.where(stars.data >= 3, stars.data - 2, 0)
    signal.eliminate_zeros()
    started = time.perf_counter()
    als = fit_als(signal, **settings)
    elapsed = time.perf_counter() - started
    return _ndcg(als, experiment), elapsed


def likes_ndcg(peer: str, experiment: Experiment, settings: Settings) -> float:
    """nDCG@10 of ALS or BPR, where every rating is one like."""
    likes = csr_matrix(experiment.ratings.matrix > 0, dtype=np.float32)
    return _ndcg({"ALS": fit_als, "BPR": fit_bpr}[peer](likes, **settings), experiment)


def _ndcg(model: Any, experiment: Experiment) -> float:
    known = csr_matrix(experiment.ratings.matrix)
    top, _ = model.recommend(np.arange(known.shape[0]), known, N=10)
    lists = dict(zip(experiment.ratings.user_ids.tolist(), experiment.catalogue.ids[top], strict=True))
    return list_quality(lists, experiment.held_out, 1).ndcg or 0


def climbed(quality: Callable[[Settings], float], start: Settings) -> Settings:
    """Raise or lower settings by a step until nothing gains by it. There is no grid, and so no edge."""
    moves = [[name] for name in start]
    if "alpha" in start:  # More confidence needs more regularisation, so these also move together.
        moves.append(["alpha", "regularization"])
    steps = [np.isin(list(start), names) * direction for names in moves for direction in (-1, 1)]

    def settings_at(place: tuple[int, ...]) -> Settings:
        return {name: start[name] * STEPS[name] ** own for name, own in zip(start, place, strict=True)}

    measured = cache(lambda place: quality(settings_at(place)))
    here = (0,) * len(start)
    while True:
        best = max((tuple((here + step).tolist()) for step in steps), key=measured)
        if measured(best) <= measured(here) * LEAST_GAIN:
            return settings_at(here)
        here = best


def tuned_als(validation: Experiment) -> Settings:
    grid = product(FACTORS, (15, 30, 60), (1, 2))
    tries: list[Settings] = [{"factors": f, "regularization": r, "alpha": a} for f, r, a in grid]
    return max(tries, key=lambda settings: als_ndcg(validation, settings)[0])


def surprise_trainset(ratings: Ratings) -> Any:
    cells = ratings.matrix.tocoo()
    columns = (ratings.user_ids[cells.row], ratings.catalogue.ids[cells.col], cells.data)
    rows = [(*row, None) for row in zip(*(column.tolist() for column in columns), strict=True)]
    return surprise.Dataset(surprise.Reader(rating_scale=(0.5, 5))).construct_trainset(rows)


def surprise_model(name: str) -> Any:
    if name == "SVD++":
        return surprise.SVDpp(random_state=0, cache_ratings=True)
    return surprise.KNNBaseline(sim_options={"name": "pearson_baseline", "user_based": False}, verbose=False)


def surprise_rmse(experiment: Experiment, name: str) -> tuple[float, float]:
    """RMSE and the seconds to fit."""
    trainset, started = surprise_trainset(experiment.ratings), time.perf_counter()
    model = surprise_model(name).fit(trainset)
    elapsed = time.perf_counter() - started
    predicted = np.array([model.predict(user, film).est for user, film, *_ in experiment.test.tolist()])
    return star_errors(predicted, experiment.test["stars"]).rmse, elapsed
