"""Fits the weights that a small site starts from, by the trial that every build runs, and saves them.

Only people with even numbers count. The others are kept for reporting.
"""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks import movielens, shops, trials
from benchmarks.report import table
from recommender.engine.evaluation.experiment import Experiment
from recommender.engine.methods.best_match.blend import (
    STARTING_WEIGHTS,
    Choice,
    fitted_weights,
    starting_weights,
)
from recommender.engine.methods.best_match.signals import PARTS
from recommender.engine.methods.best_match.trial import Trial
from recommender.engine.methods.protocol import DEFAULT_OPTIONS, Options
from recommender.engine.ratings import LIKED

SALT, STALE_SALTS = 1, (1, 2, 3, 4, 5, 6)
MOST_PEOPLE = 400
# They are few, and most members are like them.
STALE_WEIGHT = 4
# Towards 0, or parts that rise and fall together would get large weights of opposite signs.
PULL = 12
YOUNG_SIZES = (4000, 12_000)


def run() -> None:
    experiments = [
        movielens.hashed_split("ml-1m", salt=SALT, genres=True),
        movielens.hashed_split(movielens.SMALL, salt=SALT, details=True),
        movielens.split_by_time(movielens.SMALL, SALT, details=True),
        *map(shops.papers_split, shops.NAMES),
    ]
    # It is small sites that lean on these weights most, so each set also stands for itself when young.
    young = [_first_ratings(experiment, count) for experiment in experiments for count in YOUNG_SIZES]
    choices = []
    for experiment in experiments + young:
        trial = Trial(experiment.ratings, DEFAULT_OPTIONS)
        people = trial.people[trial.ratings.user_ids[trial.people] % 2 == 0][:MOST_PEOPLE]
        choices += trial.run(people, starting_weights(list(PARTS)))[0]
    for salt in STALE_SALTS:
        later = _later_members(movielens.stale_split(salt))
        choices += (choice._replace(shares=choice.shares * STALE_WEIGHT) for choice in later)
    fitted = fitted_weights(choices, np.zeros(len(PARTS), np.float32), np.full(len(PARTS), PULL))
    weights = {name: round(weight, 2) for name, weight in zip(PARTS, fitted.tolist(), strict=True)}
    STARTING_WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")
    table(["Part", "Starting weight"], weights.items())


def _first_ratings(experiment: Experiment, count: int) -> Experiment:
    by_user = experiment.train[np.argsort(experiment.train["user"], kind="stable")]
    return replace(experiment, train=by_user[:count])


def _later_members(stale: Experiment) -> Iterator[Choice]:
    """People who join years after a data set ends. A trial can only imitate them."""
    recommender = trials.fitted(stale.ratings, options=Options(trial_people=0))
    for user, truth in stale.held_out.items():
        if user % 2 == 0 and user in stale.known and (truth.stars >= LIKED).any():
            match, is_liked = (
                recommender.match(stale.known[user]),
                stale.catalogue.among(truth.film_ids[truth.stars >= LIKED]),
            )
            parts = match.knowledge.parts(match.person)
            yield Choice.among(parts, match.blend.weights, recommender.eligible(match.profile), is_liked)
