"""Real shops' customers, in the order of their choices."""

import csv

import numpy as np

from benchmarks.movielens import FOLDER
from recommender.engine.catalogue import Catalogue, FilmFacts
from recommender.engine.evaluation.experiment import Experiment, last_of_each
from recommender.engine.ratings import HIGHEST, ROW, SECONDS_A_DAY

NAMES = ("beauty", "toys", "lastfm")
LAST_DAY = 20_000


def papers_split(name: str) -> Experiment:
    """The sets have no times, so each customer's items are a day apart and end on the same day."""
    folder = FOLDER / "shops" / name
    with (folder / "items.csv").open(newline="") as file:
        items = [FilmFacts(int(row["id"]), labels=row["labels"].split("|")) for row in csv.DictReader(file)]
    rows = []
    for user, line in enumerate((folder / "sequences.txt").read_text().splitlines()):
        days = {int(item): LAST_DAY - back for back, item in enumerate(reversed(line.split()))}
        rows += [(user, item, HIGHEST, day * SECONDS_A_DAY) for item, day in days.items()]
    return last_of_each(np.array(rows, ROW), Catalogue.of(items))
