"""How much each part of the score counts, and how that is fitted to people's choices."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from recommender.engine.lists.ranking import top_n

# `make bench PARTS=weights` writes this, from trials on public data sets.
STARTING_WEIGHTS = Path(__file__).with_name("starting_weights.json")
CANDIDATES = 200
MOST_STEPS = 30


@dataclass(frozen=True)
class Blend:
    """The weight of each named part, and what the trial that found them saw.

    `sizes` are the numbers of ratings and of traits that it had. `spreads` are how far each part moved its
    candidates' scores. `ndcg` and `popular_ndcg` are for `people` whom the weights had not been fitted to.
    """

    names: np.ndarray
    weights: np.ndarray
    spreads: np.ndarray
    sizes: np.ndarray
    people: int = 0
    ndcg: float = 0.0
    popular_ndcg: float = 0.0

    def as_plain(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        arrays: dict[str, Any] = {name: np.array(own) for name, own in plain.items() if isinstance(own, list)}
        return cls(**{**plain, **arrays, "weights": np.array(plain["weights"], np.float32)})

    def leanings(self, words: Mapping[str, str]) -> Counter[str]:
        """The share of the scores' spread that comes from the parts under each description."""
        shares: Any = Counter()
        for name, spread in zip(self.names.tolist(), self.spreads.tolist(), strict=True):
            shares[words.get(name, name)] += spread / self.spreads.sum()
        return shares


class Choice(NamedTuple):
    """Some candidates' `parts`, a row each, and the share of one person's hidden likes that each is."""

    parts: np.ndarray
    shares: np.ndarray

    @classmethod
    def among(
        cls, parts: np.ndarray, weights: np.ndarray, is_open: np.ndarray, is_liked: np.ndarray
    ) -> "Choice":
        """The candidates are the open films that the weights favour, best first."""
        scores = weights @ parts
        best = top_n(scores, is_open, CANDIDATES, scores)
        return cls(parts[:, best].T, is_liked[best] / np.float32(is_liked.sum()))


def starting_weights(names: Sequence[str]) -> np.ndarray:
    """A new part starts at 0."""
    known = json.loads(STARTING_WEIGHTS.read_text())
    return np.array([known.get(name, 0) for name in names], np.float32)


def fitted_weights(choices: Sequence[Choice], start: np.ndarray, pulls: np.ndarray) -> np.ndarray:
    """The weights under which the hidden likes are most probable, by a softmax over each one's candidates.

    `pulls` draw each towards its start. The more choices there are, the less that matters.
    """
    from scipy.optimize import minimize  # It is slow to import, and only a trial needs it.

    most = max((len(choice.shares) for choice in choices), default=0)
    choices = [choice for choice in choices if len(choice.shares) == most and choice.shares.any()]
    if not choices:
        return start
    parts, shares = map(np.array, zip(*choices, strict=True))
    parts -= parts.mean(axis=1, keepdims=True)
    rows, totals = parts.reshape(-1, len(start)), shares.sum(axis=1, keepdims=True)
    # Many parts rise and fall together. In coordinates where they do not, a few steps are enough.
    curvature = (rows.T @ rows).astype(float) * totals.sum() / len(rows) + np.diag(pulls)
    turn = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def cost_and_slope(place: np.ndarray) -> tuple[float, np.ndarray]:
        shift = turn @ place
        scores = (rows @ (start + shift).astype(np.float32)).reshape(shares.shape)
        scores -= scores.max(axis=1, keepdims=True)
        odds = np.exp(scores)
        sums = odds.sum(axis=1, keepdims=True)
        surprise = np.sum(shares * (np.log(sums) - scores), dtype=float)
        slope = (odds * (totals / sums) - shares).ravel() @ rows
        return surprise + pulls @ shift**2 / 2, turn.T @ (slope + pulls * shift)

    limits = {"maxiter": MOST_STEPS, "ftol": 1e-6}
    best = minimize(cost_and_slope, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=limits)
    return (start + turn @ best.x).astype(np.float32)


def spreads_of(choices: Sequence[Choice], weights: np.ndarray) -> np.ndarray:
    """Each part's covariance with the score. They add up to its variance, and parts that offset cancel."""
    centred = ((choice.parts - choice.parts.mean(axis=0)) * weights for choice in choices)
    return np.mean([amounts.sum(axis=1) @ amounts / CANDIDATES for amounts in centred], axis=0)
