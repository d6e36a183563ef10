"""Ways to hold ratings out for testing. Each takes `ROW`s, and returns a mask of the held-out ones."""

import numpy as np

TEST_SHARE = 0.2
HELD_OUT_EACH = 10


def at_random(rows: np.ndarray, seed: int) -> np.ndarray:
    """About a fifth of all ratings."""
    return np.random.default_rng(seed).random(len(rows)) < TEST_SHARE


def by_time(rows: np.ndarray, seed: int) -> np.ndarray:
    """The latest fifth of each user's ratings."""
    later, total = _places(rows, seed, rows["time"])
    return later < np.floor(total * TEST_SHARE)


def ten_each(rows: np.ndarray, seed: int) -> np.ndarray:
    """Ten ratings of each user who has more than ten."""
    later, total = _places(rows, seed, np.zeros(len(rows)))
    return (later < HELD_OUT_EACH) & (total > HELD_OUT_EACH)


def last_ones(rows: np.ndarray, seed: int, *, count: int = 1) -> np.ndarray:
    """The last `count` ratings of each user who has more than two."""
    later, total = _places(rows, seed, rows["time"])
    return (later < count) & (total > 2)


SPLITS = {"random": at_random, "time": by_time, "ten": ten_each, "last": last_ones}


def _places(rows: np.ndarray, seed: int, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each rating, how many of its user's are later, and how many there are. Chance settles ties."""
    order = np.lexsort((np.random.default_rng(seed).random(len(rows)), -times, rows["user"]))
    _, starts, counts = np.unique(rows["user"][order], return_index=True, return_counts=True)
    later, total = np.empty((2, len(rows)), np.int64)
    later[order], total[order] = np.arange(len(rows)) - np.repeat(starts, counts), np.repeat(counts, counts)
    return later, total
