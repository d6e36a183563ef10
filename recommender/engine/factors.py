"""Predicted stars, by variational Bayesian matrix factorisation (Lim and Teh 2007).

stars ≈ mean + user's bias + film's bias + user's factors · film's factors

Each user and film is a Gaussian belief about z = (bias, factors). A sweep updates one side from the
other, then re-estimates that side's prior and the noise, so there is no penalty to tune.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.ratings import History, Ratings
from recommender.engine.sparse import pattern, row_lengths, row_span, with_values
from recommender.engine.threads import CORES, in_threads, spans_by_weight
from recommender.engine.viewing_habits import RANK, features, find_habits

FACTORS = 20
SIZE = 1 + FACTORS
SWEEPS = 10
PRIOR_RIDGE = 1.0
# The prior's covariance and the noise start here, and lean on it by this many imagined observations.
FIRST_COVARIANCE = np.diag([0.2] + [0.05] * FACTORS)
FIRST_NOISE = 0.8
IMAGINED = 5

# A belief is one row: E[z], then the upper triangle of E[z zᵀ].
_UPPER = np.triu_indices(SIZE)
_PAIR = np.zeros((SIZE, SIZE), np.intp)
_PAIR[_UPPER] = _PAIR.T[_UPPER] = SIZE + np.arange(len(_UPPER[0]))
WIDTH = SIZE + len(_UPPER[0])
# The other side enters a rating as f = (1, factors). These pick E[f fᵀ] and E[f · bias] out of a belief.
_F_F = _PAIR.copy()
_F_F[0] = _F_F[:, 0] = np.arange(SIZE)
_F_BIAS = np.array([0, *_PAIR[0, 1:]])


class Prior(NamedTuple):
    """z ~ N(features @ slope, covariance)."""

    slope: np.ndarray
    covariance: np.ndarray


@dataclass(frozen=True)
class Factors:
    """The films' beliefs, and what it takes to fit any person to them. Row -1 is for unrated films."""

    mean: float
    noise: float
    row_of_film: np.ndarray
    beliefs: np.ndarray
    habit_steps: np.ndarray
    user_slope: np.ndarray
    user_precision: np.ndarray

    @classmethod
    def fit(cls, ratings: Ratings) -> Self:
        is_rated = ratings.film_counts > 0
        excess = with_values(ratings.matrix, ratings.matrix.data - np.float32(ratings.mean))
        by_film = excess.T.tocsr()[is_rated]
        beliefs, steps, user_prior, noise = _learn(by_film.T.tocsr(), by_film)
        return cls(
            mean=ratings.mean,
            noise=noise,
            row_of_film=np.where(is_rated, np.cumsum(is_rated) - 1, -1).astype(np.int32),
            beliefs=np.vstack([beliefs, _certain(np.zeros((1, SIZE), np.float32))]),
            habit_steps=np.vstack([steps, np.zeros((1, RANK), np.float32)]),
            user_slope=user_prior.slope,
            user_precision=np.linalg.inv(user_prior.covariance),
        )

    def expected(self, history: History, films: np.ndarray) -> np.ndarray:
        """Fold the person in with one small solve, then predict."""
        rows = self.row_of_film[history.films]
        theirs, excess, count = self.beliefs[rows], history.stars - self.mean, np.array([len(rows)])
        spread, pull = _evidence(
            theirs.sum(axis=0)[None], (excess @ theirs[:, :SIZE])[None], excess.sum()[None], count
        )
        prior = features(self.habit_steps[rows].sum(axis=0)[None], count)[0] @ self.user_slope
        own = np.linalg.solve(
            self.user_precision + spread[0] / self.noise, self.user_precision @ prior + pull[0] / self.noise
        )
        wanted = self.beliefs[self.row_of_film[films], :SIZE]
        return self.mean + own[0] + wanted[:, 0] + wanted[:, 1:] @ own[1:]


def _learn(by_user: csr_array, by_film: csr_array) -> tuple[np.ndarray, np.ndarray, Prior, float]:
    user_prior = film_prior = Prior(np.zeros((RANK + 2, SIZE), np.float32), FIRST_COVARIANCE)
    if not by_user.nnz:
        return np.zeros((0, WIDTH), np.float32), np.zeros((0, RANK), np.float32), user_prior, FIRST_NOISE
    habits = find_habits(pattern(by_user), pattern(by_film))
    user_features = features(habits.users, row_lengths(by_user))
    film_features = features(habits.films, row_lengths(by_film))
    start = film_features[:, :SIZE] * np.float32(START)
    start[:, 0] = by_film.sum(axis=1) / (row_lengths(by_film) + 10)
    films, noise = _certain(start), FIRST_NOISE
    for _ in range(SWEEPS):
        users, user_prior, _ = _sweep(by_user, films, user_features, user_prior, noise)
        films, film_prior, noise = _sweep(by_film, users, film_features, film_prior, noise)
    return films, habits.steps, user_prior, noise


START = 1.0


def _sweep(
    excess: csr_array, others: np.ndarray, own_features: np.ndarray, prior: Prior, noise: float
) -> tuple[np.ndarray, Prior, float]:
    """New beliefs about the rows of `excess`, given beliefs about its columns; then a new prior and noise."""
    beliefs = np.empty((excess.shape[0], WIDTH), np.float32)
    precision = (np.linalg.inv(prior.covariance) * noise).astype(np.float32)
    prior_pull = own_features @ (prior.slope @ precision)
    other_means = np.ascontiguousarray(others[:, :SIZE])

    def update(span: slice) -> float:
        block = row_span(excess, span)
        summed, weighted = pattern(block) @ others, block @ other_means
        spread, pull = _evidence(summed, weighted, block.sum(axis=1), row_lengths(block))
        inverse = np.linalg.inv(spread + precision)
        means = np.einsum("nij,nj->ni", inverse, pull + prior_pull[span])
        moments = inverse * np.float32(noise) + means[:, :, None] * means[:, None, :]
        beliefs[span, :SIZE], beliefs[span, SIZE:] = means, moments[:, *_UPPER]
        # The expected squared error, expanded so that no rating is visited again.
        unexplained = np.square(block.data).sum() - 2 * weighted[:, 0].sum() + summed[:, _PAIR[0, 0]].sum()
        return float(unexplained - 2 * (means * pull).sum() + (moments * spread).sum())

    work = row_lengths(excess) + 200  # An inverse costs about as much as this many ratings.
    error = sum(in_threads(update, spans_by_weight(work, min(work.sum() / CORES + 1, 300_000))))
    noise = (error + IMAGINED * FIRST_NOISE) / (excess.nnz + IMAGINED)
    return beliefs, _fit_prior(beliefs, own_features), noise


def _evidence(
    summed: np.ndarray, weighted: np.ndarray, totals: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Σ E[f fᵀ] and Σ E[f · (excess − bias)] over each row's ratings.

    `summed` adds up the other side's beliefs, `weighted` their means times the excess, `totals` the excess.
    """
    spread = summed[:, _F_F]
    spread[:, 0, 0] = counts
    pull = np.column_stack([totals, weighted[:, 1:]]) - summed[:, _F_BIAS]
    return spread, pull


def _fit_prior(beliefs: np.ndarray, own_features: np.ndarray) -> Prior:
    inputs, means = own_features.astype(np.float64), beliefs[:, :SIZE].astype(np.float64)
    cross = inputs.T @ means
    slope = np.linalg.solve(inputs.T @ inputs + PRIOR_RIDGE * np.eye(RANK + 2), cross)
    scatter = beliefs.sum(axis=0, dtype=np.float64)[_PAIR] - cross.T @ slope
    covariance = (scatter + IMAGINED * FIRST_COVARIANCE) / (len(beliefs) + IMAGINED)
    return Prior(slope.astype(np.float32), covariance)


def _certain(means: np.ndarray) -> np.ndarray:
    return np.hstack([means, means[:, _UPPER[0]] * means[:, _UPPER[1]]])
