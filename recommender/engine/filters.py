"""Narrowing a list: by genre and year, and away from well-known films."""

from dataclasses import dataclass

import numpy as np

from recommender.engine.catalogue import Catalogue
from recommender.engine.ranking import top_n

DEEPEST = 4
# At the far end of the dial, a film has at most this share of the ratings of a usual list's middle film.
DEEPEST_SHARE = 0.1
USUAL_LENGTH = 10


@dataclass(frozen=True)
class Filters:
    """A film needs any one of `genres` and none of `without`. `gems` runs from 0 to `DEEPEST`."""

    genres: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    year_from: int | None = None
    year_to: int | None = None
    gems: int = 0

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def allows(self, catalogue: Catalogue) -> np.ndarray:
        allowed = catalogue.in_any_genre(self.genres) if self.genres else np.ones(len(catalogue), bool)
        if self.without:
            allowed &= ~catalogue.in_any_genre(self.without)
        if self.year_from or self.year_to:
            allowed &= (catalogue.years >= (self.year_from or 1)) & (
                catalogue.years <= (self.year_to or 9999)
            )
        return allowed


def lesser_known(
    scores: np.ndarray, eligible: np.ndarray, n: int, counts: np.ndarray, gems: int
) -> np.ndarray:
    """`top_n` under a ceiling on ratings, which rises only as far as a full list needs."""
    usual = top_n(scores, eligible, USUAL_LENGTH, counts)
    if not len(usual):
        return usual
    ceiling = np.median(counts[usual]) * DEEPEST_SHARE ** (gems / DEEPEST)
    ceiling = max(ceiling, np.sort(counts[eligible])[:n][-1])
    return top_n(scores, eligible & (counts <= ceiling), n, counts)
