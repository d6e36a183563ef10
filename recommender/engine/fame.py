"""How widely each film is known, and how well it is thought of, beyond this site."""

from typing import NamedTuple, Self

import numpy as np

from recommender.engine.catalogue import Catalogue

UNKNOWN_AUDIENCE = 100
# ln(audience) against ln(1 + sitelinks), until enough films have both for the site to fit its own line.
SITELINKS_LINE = (2.5, -1.0)
FEWEST_FOR_A_LINE = 50
# A year's audience is measured by its biggest hits.
HITS_A_YEAR, FEWEST_IN_A_YEAR, CATCHING_UP = 10, 30, 0.8
INTEREST_POWER = 0.8
USUAL_AVERAGE, AVERAGE_DAMPING = 3.4, 20


class Fame(NamedTuple):
    """`level` is ln(audience) and `acclaim` the damped average, each measured from what the unknown gets.

    `renown` is the audience itself, or else the number of ratings here. `interest` is what a film counts for
    in a trait's usual share.
    """

    is_known: np.ndarray
    level: np.ndarray
    acclaim: np.ndarray
    renown: np.ndarray
    interest: np.ndarray

    @classmethod
    def of(cls, catalogue: Catalogue, rating_counts: np.ndarray) -> Self:
        logs, is_known = _log_audiences(catalogue, rating_counts)
        audiences = np.expm1(logs)
        excess = np.where(catalogue.averages > 0, catalogue.averages - USUAL_AVERAGE, 0)
        renown = np.where(is_known, audiences, rating_counts)
        return cls(
            is_known=is_known,
            level=logs - np.log1p(UNKNOWN_AUDIENCE),
            acclaim=excess * audiences / (audiences + AVERAGE_DAMPING),
            renown=renown,
            interest=(1 + renown) ** INTEREST_POWER,
        )


def _log_audiences(catalogue: Catalogue, rating_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """ln(1 + audience) for each film, from the best measure that it has, and which films have any."""
    is_counted = catalogue.audiences > 0
    counted = np.log1p(catalogue.audiences)
    counted += _still_to_come(counted, catalogue.years) * is_counted
    audiences, is_known = np.full(len(catalogue), np.log1p(UNKNOWN_AUDIENCE)), is_counted.copy()
    for measure, usual_line in ((rating_counts, None), (catalogue.sitelinks, SITELINKS_LINE)):
        has_it = measure > 0
        has_both = has_it & is_counted
        can_fit = has_both.sum() >= FEWEST_FOR_A_LINE and np.ptp(measure[has_both]) > 0
        line = np.polyfit(np.log1p(measure[has_both]), counted[has_both], 1) if can_fit else usual_line
        if line is not None:
            audiences[has_it] = np.maximum(np.polyval(line, np.log1p(measure[has_it])), 0)
            is_known |= has_it
    # A count that stopped soon after a film came out can say less than its sitelinks do.
    is_cut_short = (catalogue.years >= catalogue.years[is_counted].max(initial=0) - 1) & (
        catalogue.sitelinks > 0
    )
    counted = np.where(is_cut_short, np.maximum(counted, audiences), counted)
    return np.where(is_counted, counted, audiences), is_known


def _still_to_come(logs: np.ndarray, years: np.ndarray) -> np.ndarray:
    """Ratings take years to gather. Lift each year after the most rated, most of the way up to that one."""
    order = np.lexsort((-logs, years))
    order = order[(logs[order] > 0) & (years[order] > 0)]
    counted_years, starts, sizes = np.unique(years[order], return_index=True, return_counts=True)
    counted_years, starts = counted_years[sizes >= FEWEST_IN_A_YEAR], starts[sizes >= FEWEST_IN_A_YEAR]
    if not len(starts):
        return np.zeros(len(logs))
    hits = logs[order][starts[:, None] + np.arange(HITS_A_YEAR)].mean(axis=1)
    shortfalls = (hits.max() - hits) * (counted_years > counted_years[hits.argmax()])
    return CATCHING_UP * np.interp(years, counted_years, shortfalls)
