"""How near films are in tone, and how far they lie the way that a wish turns the dials."""

from collections.abc import Sequence

import numpy as np

from recommender.engine.catalogue import DIALS, UNKNOWN, Catalogue
from recommender.engine.linalg.sparse import divide
from recommender.engine.traits import Traits

# With no film to start from, less is a level of 0 or 1, and more is 2 and up.
MIDDLE = 1.5
# Nothing is lighter than the lightest film, so a turn starts no further out than these.
LOWEST_START, HIGHEST_START = 0.75, 3.25
# A whole turn asks for so many levels.
FULL_TURN = 2
# No film is offered that goes against a turn of this size. A smaller one is only a leaning.
FIRM = 0.75

Turns = Sequence[tuple[str, float]]


def along_dials(catalogue: Catalogue, turns: Turns, named: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From −1 to 1 for each film, and whether it goes against no firm turn."""
    gains, is_allowed = np.zeros(len(catalogue), np.float32), np.ones(len(catalogue), bool)
    amounts = _amounts(turns)
    for dial in np.flatnonzero(amounts):
        levels = catalogue.dials[:, dial].astype(np.float32)
        own, is_known = levels[named][levels[named] != UNKNOWN], levels != UNKNOWN
        start = np.clip(own.mean(), LOWEST_START, HIGHEST_START) if len(own) else MIDDLE
        steps = (levels - np.float32(start)) * is_known
        gains += amounts[dial] * np.tanh(steps / FULL_TURN)
        if abs(amounts[dial]) >= FIRM:
            is_allowed &= (amounts[dial] * steps > 0) | ~is_known
    return gains * catalogue.dials_trust / max(np.abs(amounts).sum(), 1), is_allowed


def near_in_tone(traits: Traits, films: np.ndarray, examples: np.ndarray, turns: Turns = ()) -> np.ndarray:
    """From 0 to 1: how near each of `films` is to the tone of the `examples`, once that has been turned."""
    trust = traits.catalogue.dials_trust
    shares = trust[examples].astype(np.float32)
    wanted = divide(shares, shares.sum()) @ traits.dials_of(examples) + FULL_TURN * _amounts(turns)
    gaps = (traits.dials_of(films) - wanted) ** 2 @ (1 / traits.usual_dials[1]) / len(DIALS)
    return np.exp(-gaps) * trust[films] * shares.max(initial=0)


def _amounts(turns: Turns) -> np.ndarray:
    amounts = np.zeros(len(DIALS), np.float32)
    for name, amount in turns:
        amounts[DIALS.index(name)] += amount
    return amounts.clip(-1, 1)
