"""What `--max-ratings` costs in accuracy on ml-1m, and what it saves at ML-32M's shape."""

import tempfile
from collections.abc import Iterator

import numpy as np

from benchmarks import movielens, sites
from benchmarks.made_up import ML_32M, write_made_up_set
from benchmarks.report import at_least, at_most, table
from recommender.engine.evaluation.experiment import Experiment
from recommender.engine.evaluation.metrics import LIST_LENGTH, list_quality
from recommender.engine.model import Model
from recommender.engine.ratings import Ratings
from recommender.engine.recommender import Recommender
from recommender.formats.datasets.rating_files import read_rating_file
from recommender.formats.records import RATING_ROW, DatasetContents, FilmRecord, RatingBlock
from recommender.services.datasets.staging import StagedRatings, keep_a_sample
from recommender.services.operations.first_run import MAX_RATINGS

Rows = Iterator[list[str]]


def run() -> None:
    table(["Trained on, of ml-1m", "Raters", "nDCG@10", "Ratio"], accuracy(salt=0))
    table(["Made-up ratings at ML-32M's shape, on SQLite", "Result"], _cost())


def accuracy(*, salt: int) -> Rows:
    """Everybody is scored from their own training ratings, whether or not the model has learnt from them."""
    experiment = movielens.hashed_split("ml-1m", salt=salt, genres=True)
    train = experiment.train
    whole = _ndcg(experiment, train)
    yield ["All the ratings", f"{len(experiment.known):,}", f"{whole:.4f}", ""]
    raters = _sampled_raters(experiment, len(train) // 3)
    third = _ndcg(experiment, train[np.isin(train["user"], raters)])
    yield ["A third", f"{len(raters):,}", f"{third:.4f}", at_least(third / whole, 0.95, "{:.3f}×")]


def _sampled_raters(experiment: Experiment, max_ratings: int) -> list[int]:
    # The split has no dates, but it keeps the file's order, and so numbers the raters as the file does.
    names, _, dated = read_rating_file(movielens.paths("ml-1m")[0])
    latest = np.zeros(len(names), "i8")
    np.maximum.at(latest, dated["user"], dated["time"])
    rows = experiment.train.astype(RATING_ROW)
    rows["time"] = latest[rows["user"]]
    films = [FilmRecord(str(film), "") for film in experiment.catalogue.ids]
    data = DatasetContents("ml-1m", films, lambda: iter([RatingBlock(rows, names, 1)]))
    with tempfile.TemporaryFile() as scratch:
        staged = StagedRatings(data, scratch, lambda step, share: None)
        keep_a_sample(staged, len(films), max_ratings, lambda step, share: None)
    return np.flatnonzero(np.isin(names, staged.raters)).tolist()


def _ndcg(experiment: Experiment, rows: np.ndarray) -> float:
    ratings = Ratings.of(rows["user"], rows["film"], rows["stars"], experiment.catalogue)
    recommender = Recommender(Model.fit(ratings, ["best-match"]), experiment.catalogue)
    lists = {
        user: recommender.top(known, LIST_LENGTH, "best-match") for user, known in experiment.known.items()
    }
    return list_quality(lists, experiment.held_out, len(experiment.catalogue)).ndcg or 0.0


def _cost() -> Rows:
    with sites.running_site(embedded=True) as site, sites.running_site(embedded=True) as whole_site:
        folder = site.folder / "made-up"
        write_made_up_set(ML_32M, folder)
        taken, peak = sites.run_watched(site, "import_movielens", folder, "--max-ratings", MAX_RATINGS)
        yield ["Loading the sample", f"{taken:.0f} s"]
        yield ["Its peak memory", at_most(peak, 1, "{:.2f} GB")]

        server, sizes = site.serve(), []
        client = site.member()

        def is_built() -> bool:
            sizes.append(sites.shared_out_gigabytes(server))
            return bool(client.recommendations()["model_version"])

        site.wait_until(is_built, "the first build", timeout=1800)
        member = sites.signed_in(site, 100)
        sites.page_times((site, "/for-you/", member), (site, "/films/?q=cor", member))
        sizes.append(sites.shared_out_gigabytes(server))
        yield ["The site, while it builds and serves", at_most(max(sizes), 1.5, "{:.2f} GB")]
        server.stop()

        whole, _ = sites.run_watched(whole_site, "import_movielens", folder)
        yield ["Loading the whole set", f"{whole:.0f} s"]
        yield ["The sample's share of that", at_most(taken / whole, 1 / 3)]
