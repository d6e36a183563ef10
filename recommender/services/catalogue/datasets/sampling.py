"""Keep only some of a large set's raters, and remember what all of them made of each film."""

from dataclasses import dataclass

import numpy as np

from recommender.services.catalogue.datasets.scratch import Progress, StagedRatings
from recommender.services.errors import Refusal


@dataclass(frozen=True)
class Audiences:
    """For each of a set's films, in order: how many of all its raters rated it, and their stars in total."""

    counts: np.ndarray
    stars: np.ndarray

    def by_film(self, film_ids: np.ndarray) -> dict[int, dict[str, float]]:
        """By primary key, which `film_ids` gives for each film. Films that share a key are added up."""
        counts = np.bincount(film_ids, self.counts)
        stars = np.bincount(film_ids, self.stars)
        return {
            pk: {"audience": int(counts[pk]), "average": round(float(stars[pk] / counts[pk]), 2)}
            for pk in np.flatnonzero(counts).tolist()
        }


def keep_a_sample(staged: StagedRatings, films: int, max_ratings: int, progress: Progress) -> Audiences:
    """Drop raters from `staged` until it has at most `max_ratings`. Returns the audiences from before."""
    audiences = _count_audiences(staged, films, progress)
    if staged.count > max_ratings:
        staged.keep_only(_choose_raters(staged, audiences, max_ratings, progress))
    return audiences


def _count_audiences(staged: StagedRatings, films: int, progress: Progress) -> Audiences:
    counts, stars = np.zeros(films, "i8"), np.zeros(films)
    for rows in staged.merged(np.arange(films)):
        progress("Counting audiences", counts.sum() / staged.count)
        counts += np.bincount(rows["film"], minlength=films)
        stars += np.bincount(rows["film"], rows["stars"], minlength=films)
    return Audiences(counts, stars)


def _choose_raters(
    staged: StagedRatings, audiences: Audiences, max_ratings: int, progress: Progress
) -> np.ndarray:
    """Draw whole raters by lot, favouring the recent, those who rate rarer films, and the brief.

    Many short histories teach a model more than a few long ones with as many ratings.
    """
    raters = len(staged.raters)
    counts, latest, rarity = np.zeros(raters, "i8"), np.zeros(raters, "i8"), np.zeros(raters)
    for rows in staged.groups():
        progress("Choosing raters", counts.sum() / staged.count)
        counts += np.bincount(rows["user"], minlength=raters)
        rarity += np.bincount(rows["user"], 1 / audiences.counts[rows["film"]], minlength=raters)
        np.maximum.at(latest, rows["user"], rows["time"])
    if counts.min() > max_ratings:
        raise Refusal(f"Every rater has more than {max_ratings:,} ratings. Allow at least {counts.min():,}.")

    # Ranks, so that no extreme rater is all but certain to be drawn. Rounding hides the order of the sums.
    odds = _ranks(latest) * _ranks(np.round(rarity / counts, 10)) / counts
    # A rater's lot comes from their id, so the same set always gives the same sample.
    lots = (staged.rater_hashes + 1.0) / 2.0**64
    chosen, room = np.zeros(raters, bool), max_ratings
    for rater in np.argsort(-np.log(lots) / odds).tolist():
        if counts[rater] <= room:
            chosen[rater] = True
            room -= counts[rater]
    return chosen


def _ranks(values: np.ndarray) -> np.ndarray:
    """For each value, how many are no greater."""
    return np.sort(values).searchsorted(values, side="right")
