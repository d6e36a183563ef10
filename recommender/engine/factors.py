"""Predicted stars, by variational Bayesian matrix factorisation (Lim and Teh 2007).

stars ≈ mean + user's bias + film's bias + user's factors · film's factors

A sweep updates the beliefs about one side from those about the other, then re-estimates that side's prior
and the noise, so there is no penalty to tune.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.sparse import csr_array

from recommender.engine import beliefs
from recommender.engine.beliefs import FACTORS, HEAD, MEAN, SIZE, Evidence
from recommender.engine.ratings import History, Ratings, in_range
from recommender.engine.sparse import pattern, row_lengths, row_span, with_values
from recommender.engine.threads import CORES, in_threads, spans_by_weight
from recommender.engine.viewing_habits import features, film_traits, find_habits

SWEEPS = 12
PRIOR_RIDGE = 1.0
# The prior's covariance and the noise start here, and lean on it by this many imagined observations.
FIRST_COVARIANCE = np.diag([0.2] + [0.25] * FACTORS)
FIRST_NOISE = 0.8
IMAGINED = 5
# How many ratings it takes for a user's own noise to count as much as everyone's.
NOISE_DAMPING = 30


class Prior(NamedTuple):
    """z ~ N(features @ slope, covariance)."""

    slope: np.ndarray
    covariance: np.ndarray


@dataclass(frozen=True)
class Factors:
    """The films' beliefs, and what it takes to fit any person to them."""

    mean: float
    noise: float
    films: np.ndarray
    habit_steps: np.ndarray
    user_slope: np.ndarray
    user_precision: np.ndarray

    @classmethod
    def fit(cls, ratings: Ratings) -> Self:
        by_user = with_values(ratings.matrix, ratings.matrix.data - np.float32(ratings.mean))
        is_rated = ratings.film_counts > 0
        by_film = by_user.T.tocsr()
        habits = find_habits(pattern(by_user), pattern(by_film))
        user_features = features(habits.users, row_lengths(by_user))
        film_features = np.hstack(
            [features(habits.films, ratings.film_counts), film_traits(ratings.catalogue)]
        )
        user_prior, film_prior = (
            Prior(np.zeros((side.shape[1], SIZE), np.float32), FIRST_COVARIANCE)
            for side in (user_features, film_features)
        )
        start = film_features[:, :SIZE] * np.float32(2)
        start[:, 0] = by_film.sum(axis=1) / (ratings.film_counts + 10)
        films, noise = beliefs.around(start, np.zeros((SIZE, SIZE))), FIRST_NOISE

        by_film, rated_features, counts = by_film[is_rated], film_features[is_rated], row_lengths(by_user)
        noises = np.full(len(counts), noise, np.float32)
        for _ in range(SWEEPS if by_user.nnz else 0):
            users, errors = _sweep(by_user, films, user_features, user_prior, noises)
            user_prior = _fit_prior(users, user_features)
            noise = float(errors.sum() + IMAGINED * FIRST_NOISE) / (by_user.nnz + IMAGINED)
            noises = ((errors + NOISE_DAMPING * noise) / (counts + NOISE_DAMPING)).astype(np.float32)
            users /= noises[:, None]  # A steady rater's word counts for more.
            rated, _ = _sweep(by_film, users, rated_features, film_prior, np.ones(len(rated_features), "f4"))
            films[is_rated], film_prior = rated, _fit_prior(rated, rated_features)
        films[~is_rated] = beliefs.around(film_features[~is_rated] @ film_prior.slope, film_prior.covariance)
        precision = np.linalg.inv(user_prior.covariance)
        return cls(ratings.mean, noise, films, habits.steps, user_prior.slope, precision)

    def expected(self, history: History, films: np.ndarray) -> np.ndarray:
        own, wanted = self._fold_in(history), self.films[films, MEAN]
        return in_range(self.mean + own[0] + wanted[:, 0] + wanted[:, 1:] @ own[1:])

    def _fold_in(self, history: History) -> np.ndarray:
        """The person's E[z], from their ratings as they are now: one small solve."""
        theirs, excess = self.films[history.films], history.stars - np.float32(self.mean)
        ones = np.ones(len(excess), np.float32)
        evidence = Evidence.of(ones @ theirs, excess @ theirs[:, HEAD], excess @ excess)
        habit = features((ones @ self.habit_steps[history.films])[None], np.array([len(excess)]))[0]
        prior_pull = self.user_precision @ (habit @ self.user_slope)
        pull = prior_pull + evidence.pull / self.noise
        return dposv(self.user_precision + evidence.spread / self.noise, pull)[1]


def _sweep(
    excess: csr_array, others: np.ndarray, own_features: np.ndarray, prior: Prior, noises: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """New beliefs about the rows of `excess`, given those about its columns, and each row's squared error."""
    updated = np.empty((excess.shape[0], beliefs.WIDTH), np.float32)
    errors = np.empty(excess.shape[0], np.float32)
    precision = np.linalg.inv(prior.covariance).astype(np.float32)
    prior_pull = (precision @ prior.slope.T) @ own_features.T
    heads = np.ascontiguousarray(others[:, HEAD])

    def update(span: slice) -> None:
        block = row_span(excess, span)
        squares = with_values(block, block.data**2) @ heads[:, 0]
        evidence = Evidence.of((pattern(block) @ others).T.copy(), (block @ heads).T, squares)
        covariances = beliefs.invert_all(evidence.spread / noises[span] + precision[:, :, None])
        means = np.einsum("ijn,jn->in", covariances, evidence.pull / noises[span] + prior_pull[:, span])
        moments = covariances + means[:, None] * means
        updated[span], errors[span] = beliefs.packed(means, moments), evidence.error(means, moments)

    work = row_lengths(excess) + 200  # Bounds the rows in a batch, to keep it in the processor's cache.
    in_threads(update, spans_by_weight(work, min(work.sum() / CORES + 1, 200_000)))
    return updated, errors


def _fit_prior(side: np.ndarray, own_features: np.ndarray) -> Prior:
    inputs, means = own_features.astype(np.float64), side[:, MEAN].astype(np.float64)
    cross = inputs.T @ means
    slope = np.linalg.solve(inputs.T @ inputs + PRIOR_RIDGE * np.eye(inputs.shape[1]), cross)
    scatter = beliefs.total_moments(side) - cross.T @ slope
    return Prior(slope.astype(np.float32), (scatter + IMAGINED * FIRST_COVARIANCE) / (len(side) + IMAGINED))
