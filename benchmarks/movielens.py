"""The MovieLens sets that accuracy is measured on, and their reference splits."""

import hashlib
import os
import re
import tempfile
from pathlib import Path

import numpy as np

from devtools.processes import CHECKOUT
from recommender.engine.evaluation import Experiment
from recommender.engine.ratings import Ratings
from recommender.formats.movielens import read_film_file
from recommender.services import experiments

FOLDER = Path(os.environ.get("RECSITE_TEST_DATA") or CHECKOUT.parent / "shared/data").resolve()
FILES = {
    "ml-100k": ("u.data", "u.item"),
    "ml-latest-small": ("ratings.csv", "movies.csv"),
    "ml-1m": ("ratings.dat", "movies.dat"),
}


def paths(name: str) -> tuple[Path, Path]:
    ratings, films = FILES[name]
    return FOLDER / name / ratings, FOLDER / name / films


def reference_splits(name: str, *, genres: bool = False) -> list[Experiment]:
    """For reporting only. Settings are chosen on `hashed_split`s with other salts."""
    if name != "ml-100k":
        return [hashed_split(name, salt=0, genres=genres)]
    folds = (FOLDER / name / f"u{fold}" for fold in range(1, 6))
    films = paths(name)[1] if genres else None
    return [
        experiments.from_two_files(f.with_suffix(".base"), f.with_suffix(".test"), films).experiment
        for f in folds
    ]


def hashed_split(name: str, *, salt: int, genres: bool = False) -> Experiment:
    """A rating is for testing if sha256("salt:user:film") starts with a byte under 51: about a fifth."""
    ratings, films = paths(name)
    sides: tuple[list[str], list[str]] = ([], [])
    for user, film, stars in re.findall(r"(?m)^(\d+)\D+(\d+)[,:\t]+([\d.]+)", ratings.read_text()):
        is_test = hashlib.sha256(f"{salt}:{user}:{film}".encode()).digest()[0] < 51
        sides[is_test].append(f"{user}\t{film}\t{stars}\n")
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train"), Path(folder, "test")
        train.write_text("".join(sides[0]))
        test.write_text("".join(sides[1]))
        return experiments.from_two_files(train, test, films if genres else None).experiment


def split_by_time(name: str, seed: int) -> Experiment:
    ratings, films = paths(name)
    return experiments.from_one_file(ratings, "time", seed, films).experiment


def whole(name: str) -> tuple[Ratings, list[str]]:
    """Every rating, with genres, and each column's title."""
    ratings, films = paths(name)
    named = experiments.from_one_file(ratings, "random", 0, films)
    rows = np.concatenate([named.experiment.train, named.experiment.test])
    titles = {film.outside_id: film.title for film in read_film_file(films)}
    everything = Ratings.of(rows["user"], rows["film"], rows["stars"], named.experiment.catalogue)
    return everything, [titles.get(film, "") for film in named.films.values()]
