"""What a person's events, such as views and purchases, come to in stars. Every method learns from those."""

from enum import IntEnum

import numpy as np

from recommender.engine.ratings import HIGHEST, LIKED, ROW


class EventType(IntEnum):
    """The numbers are stored."""

    VIEW = 1
    CART = 2
    LIKE = 3
    PURCHASE = 4
    DISLIKE = 5
    SHOWN = 6


TYPES_BY_NAME = {kind.name.lower(): kind.value for kind in EventType}
STARS = {EventType.VIEW: 3.0, EventType.CART: 4.0, EventType.LIKE: 5.0, EventType.PURCHASE: 5.0}
DISLIKE_STARS = 1.0
# Each time that a count grows by this factor, it adds half a star.
REPEATS_FOR_HALF_A_STAR = 4
# After these a film is not offered. After the others it still can be.
DECISIVE = (EventType.LIKE, EventType.PURCHASE, EventType.DISLIKE)
MICROSECONDS = 1_000_000

# One user's events of one type on one film: how many, and the last one's Unix microseconds.
TALLY = np.dtype([("user", "i8"), ("film", "i8"), ("type", "i1"), ("count", "f8"), ("last", "i8")])


def tallied(events: np.ndarray) -> np.ndarray:
    """`TALLY`s of single events, which each have a user, an item, a type, a time and a count."""
    kinds, kind_of = np.unique(events[["user", "item", "type"]], return_inverse=True)
    tallies = np.zeros(len(kinds), TALLY)
    tallies["user"], tallies["film"], tallies["type"] = kinds["user"], kinds["item"], kinds["type"]
    tallies["count"] = np.bincount(kind_of, events["count"])
    np.maximum.at(tallies["last"], kind_of, events["time"])
    return tallies


def implied_ratings(tallies: np.ndarray, rated: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A `ROW` for each user and film that has events and no rating, and whether each is still undecided."""
    tallies = tallies[(tallies["type"] != EventType.SHOWN) & ~np.isin(_pairs(tallies), _pairs(rated))]
    _, firsts, pair_of = np.unique(_pairs(tallies), return_index=True, return_inverse=True)

    def highest(values: np.ndarray, *types: EventType) -> np.ndarray:
        """For each pair, over its tallies of these types. It is -1 if there are none."""
        result = np.full(len(firsts), -1, values.dtype)
        chosen = np.isin(tallies["type"], types)
        np.maximum.at(result, pair_of[chosen], values[chosen])
        return result

    rows = np.empty(len(firsts), ROW)
    rows["user"], rows["film"] = tallies["user"][firsts], tallies["film"][firsts]
    rows["time"] = highest(tallies["last"], *EventType) // MICROSECONDS
    disliked_at = highest(tallies["last"], EventType.DISLIKE)
    liked_at = highest(tallies["last"], EventType.LIKE, EventType.PURCHASE)
    is_disliked = (disliked_at >= 0) & (disliked_at >= liked_at)
    rows["stars"] = np.where(is_disliked, DISLIKE_STARS, highest(_stars_of(tallies), *STARS))
    rows["stars"][~is_disliked] += _lifts(rows[~is_disliked], rated)
    return rows, highest(tallies["last"], *DECISIVE) < 0


def _stars_of(tallies: np.ndarray) -> np.ndarray:
    by_type = np.array([STARS.get(kind, 0) for kind in (None, *EventType)])  # type: ignore[arg-type]
    halves = np.log2(tallies["count"]) // np.log2(REPEATS_FOR_HALF_A_STAR)
    return np.minimum(by_type[tallies["type"]] + halves / 2, HIGHEST)


def _lifts(rows: np.ndarray, rated: np.ndarray) -> np.ndarray:
    """Where a few views are all that is known of someone, the strongest counts as a like."""
    users, user_of = np.unique(np.append(rows["user"], rated["user"]), return_inverse=True)
    strongest = np.zeros(len(users), np.float32)
    np.maximum.at(strongest, user_of, np.append(rows["stars"], rated["stars"]))
    return np.maximum(LIKED - strongest, 0)[user_of[: len(rows)]]


def _pairs(rows: np.ndarray) -> np.ndarray:
    return rows["user"] << 32 | rows["film"]
