"""Gathers ratings to evaluate on, from files or from the site, and writes out the results."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recommender.engine.catalogue import Catalogue, FilmFacts
from recommender.engine.evaluation import Experiment, Result
from recommender.engine.ratings import ROW
from recommender.engine.splits import SPLITS
from recommender.formats.movielens import read_film_file, read_rating_file
from recommender.formats.titles import search_key
from recommender.services import training_data
from recommender.services.errors import Refusal


@dataclass(frozen=True)
class NamedExperiment:
    """With the names that the files gave to its users and films. The site's go by their ids."""

    experiment: Experiment
    users: Mapping[int, str]
    films: Mapping[int, str]

    def write_predictions(self, result: Result, path: Path) -> None:
        test = self.experiment.test
        rows = zip(test["user"].tolist(), test["film"].tolist(), result.predictions.tolist(), strict=True)
        named = (
            (self.users.get(user, user), self.films.get(film, film), stars) for user, film, stars in rows
        )
        _write(path, ["user", "movie", "prediction"], named)

    def write_lists(self, result: Result, path: Path) -> None:
        named = (
            (self.users.get(user, user), rank, self.films.get(film, film))
            for user, top in result.lists.items()
            for rank, film in enumerate(top.tolist(), 1)
        )
        _write(path, ["user", "rank", "movie"], named)


def from_two_files(train: Path, test: Path, movies: Path | None = None) -> NamedExperiment:
    reader = _Reader()
    train_rows = reader.ratings(train)
    catalogue = reader.catalogue(movies)
    test_rows = reader.ratings(test)
    # Films that only the test file knows get a prediction, but the method must not be able to offer them.
    unlisted = [FilmFacts(film, listed=False) for film in range(len(catalogue), len(reader.films))]
    return reader.named(Experiment(train_rows, test_rows, Catalogue.of([*catalogue, *unlisted])))


def from_one_file(ratings: Path, split: str, seed: int, movies: Path | None = None) -> NamedExperiment:
    reader = _Reader()
    rows = reader.ratings(ratings)
    return reader.named(_split(rows, Catalogue.of(reader.catalogue(movies)), split, seed))


def from_site(split: str, seed: int) -> NamedExperiment:
    rows, catalogue = training_data.read_rows(with_times=True)
    rows = rows[np.lexsort((rows["film"], rows["user"]))]  # A seed must give one split on any database.
    return NamedExperiment(_split(rows, catalogue, split, seed), {}, {})


def _split(rows: np.ndarray, catalogue: Catalogue, split: str, seed: int) -> Experiment:
    if split == "time" and len(rows) and np.ptp(rows["time"]) == 0:
        raise Refusal("These ratings have no dates, so they cannot be split by time.")
    is_test = SPLITS[split](rows, seed)
    if is_test.all() or not is_test.any():
        raise Refusal(f"There are too few ratings ({len(rows)}) to split into training and test sets.")
    return Experiment(rows[~is_test], rows[is_test], catalogue, is_by_time=split == "time")


class _Reader:
    """Numbers users and films in the order met, across several files."""

    def __init__(self) -> None:
        self.users: dict[str, int] = {}
        self.films: dict[str, int] = {}

    def ratings(self, path: Path) -> np.ndarray:
        """Of a repeated rating, the last counts."""
        users, films, read = read_rating_file(path)
        rows = read.astype(ROW)
        rows["user"] = _numbers(users, self.users)[read["user"]]
        rows["film"] = _numbers(films, self.films)[read["film"]]
        _, from_the_end = np.unique((rows["user"] << 32 | rows["film"])[::-1], return_index=True)
        return rows[np.sort(len(rows) - 1 - from_the_end)]

    def catalogue(self, movies: Path | None) -> list[FilmFacts]:
        facts = {film: FilmFacts(film) for film in self.films.values()}
        records = read_film_file(movies) if movies else []
        if movies and not any(record.outside_id in self.films for record in records):
            raise Refusal(f"{movies.name} lists none of the rated films. Is it from another data set?")
        for record in records:
            film = self.films.setdefault(record.outside_id, len(self.films))
            facts[film] = FilmFacts(film, record.year, record.genres, plain_title=search_key(record.title))
        return list(facts.values())

    def named(self, experiment: Experiment) -> NamedExperiment:
        return NamedExperiment(experiment, dict(enumerate(self.users)), dict(enumerate(self.films)))


def _numbers(names: Sequence[str], known: dict[str, int]) -> np.ndarray:
    return np.array([known.setdefault(name, len(known)) for name in names])


def _write(path: Path, header: list[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
