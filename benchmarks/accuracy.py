"""Accuracy on the reference splits, beside the peers'."""

from collections.abc import Iterator

import numpy as np

from benchmarks import movielens, peers, trials
from benchmarks.report import at_least, at_most, table
from recommender.engine.evaluation.experiment import Experiment, evaluate
from recommender.engine.methods import SERVED

SETS = list(movielens.FILES)
MEASURES = {"ndcg": ("nDCG@10", "{:.3f}"), "rmse": ("RMSE", "{:.3f}"), "disliked": ("Disliked", "{:.1%}")}
# For each set in turn, as far as they go.
TARGETS = {
    ("best-match", "ndcg"): (0.417, 0.325, 0.392),
    ("best-match", "rmse"): (0.883, 0.820, 0.833),
    ("best-match", "disliked"): (0.052, 0.035, 0.03),
    ("user-knn", "ndcg"): (0.36,),
    ("user-knn", "rmse"): (0.93,),
    ("item-knn", "ndcg"): (0.34,),
    ("item-knn", "rmse"): (0.92,),
}
Figures = dict[str, float]


def run() -> None:
    results = [_measure(name) for name in SETS]
    for measure, (heading, _) in MEASURES.items():
        methods = [method for method, figures in results[0].items() if measure in figures]
        table([heading, *SETS], ([method, *_cells(results, method, measure)] for method in methods))
    table(["Trial of best-match", "Result"], _trials(results))


def _measure(name: str) -> dict[str, Figures]:
    splits = movielens.reference_splits(name)
    results = {algorithm: _ours(splits, algorithm) for algorithm in SERVED}
    results["best-match, with genres"] = _ours(movielens.reference_splits(name, genres=True), "best-match")
    settings = peers.tuned_als(movielens.hashed_split(name, salt=1))
    ndcg, fit_seconds = np.mean([peers.als_ndcg(split, settings) for split in splits], axis=0)
    results["implicit ALS, tuned"] = {"ndcg": ndcg, "fit_seconds": fit_seconds}
    # SVD++ takes many minutes on the larger sets.
    for peer in ["KNNBaseline", "SVD++"] if name == "ml-100k" else ["KNNBaseline"]:
        rmse, fit_seconds = np.mean([peers.surprise_rmse(split, peer) for split in splits], axis=0)
        results[f"Surprise {peer}"] = {"rmse": rmse, "fit_seconds": fit_seconds}
    return results


def _ours(splits: list[Experiment], algorithm: str) -> Figures:
    folds = [evaluate(split, algorithm).figures for split in splits]
    return {name: float(np.mean([fold[name] for fold in folds])) for name in MEASURES}


def _cells(results: list[dict[str, Figures]], method: str, measure: str) -> Iterator[str]:
    style, targets = MEASURES[measure][1], TARGETS.get((method, measure), ())
    for place, result in enumerate(results):
        if method not in result:
            yield "not run"
        elif place < len(targets):
            yield (at_least if measure == "ndcg" else at_most)(result[method][measure], targets[place], style)
        else:
            yield style.format(result[method][measure])


def _trials(results: list[dict[str, Figures]]) -> Iterator[list[str]]:
    floors = {1: 0.95, 3: 1.05, 5: 1.15, 10: 1.3}
    gains = trials.newcomer_gains(movielens.whole("ml-1m")[0], tuple(floors), seed=0)
    for (revealed, floor), gain in zip(floors.items(), gains, strict=True):
        yield [f"Newcomers on ml-1m, {revealed} revealed: nDCG against `popular`", at_least(gain, floor)]
    cost = max(result["best-match"]["ndcg"] - result["best-match, with genres"]["ndcg"] for result in results)
    yield ["nDCG lost to genres, on the worst set", at_most(cost, 0.002, "{:.4f}", held=0.003)]
