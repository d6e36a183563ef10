"""Keeps one series or one director from filling a list, and puts a series in order."""

from collections import Counter, defaultdict

import numpy as np

from recommender.engine.methods.best_match.taste import Taste
from recommender.engine.methods.best_match.traits import KINDS, Traits

PAGE = 10
# On each page.
MOST = {"series": 3, "directors": 4}
# How far below the list a film may come from, to take a place that was freed.
RESERVES = 60
# With this much focus, a series or director is what the person has asked for.
ASKED_FOR = 0.5

_MOST = np.array([MOST.get(kind, 0) for kind in KINDS])


def asked_for(taste: Taste) -> set[int]:
    return set(taste.considered[taste.focus > ASKED_FOR].tolist())


def varied(traits: Traits, ranked: np.ndarray, n: int, exempt: set[int]) -> np.ndarray:
    """n of the ranked films. One over a limit waits for the next page, or for the others to run out."""
    waiting, chosen = ranked.tolist(), list[int]()
    counts: Counter[int] = Counter()
    limits = _Limits(traits, exempt)
    while waiting and len(chosen) < n:
        pages = len(chosen) // PAGE + 1
        in_reach = waiting[: pages * PAGE + RESERVES - len(chosen)]
        fitting = (
            f for f in in_reach if all(counts[trait] < most * pages for trait, most in limits[f].items())
        )
        film = next(fitting, waiting[0])
        waiting.remove(film)
        chosen.append(film)
        counts.update(limits[film].keys())
    films = np.array(chosen, np.int64)
    for start in range(0, len(films), PAGE):
        _put_series_in_order(traits, films[start : start + PAGE])
    return films


class _Limits(dict[int, dict[int, int]]):
    """For a film, its limited traits and their limits, worked out when first wanted."""

    def __init__(self, traits: Traits, exempt: set[int]) -> None:
        self.traits, self.exempt = traits, exempt

    def __missing__(self, film: int) -> dict[int, int]:
        own = self.traits.of_film(film)
        limits = zip(own.tolist(), _MOST[self.traits.kind_of[own]].tolist(), strict=True)
        self[film] = {trait: most for trait, most in limits if most and trait not in self.exempt}
        return self[film]


def _put_series_in_order(traits: Traits, films: np.ndarray) -> None:
    """The films of a series keep their places between them, with the earliest first."""
    series, days = traits.catalogue.series.matrix, traits.catalogue.release_days
    places = defaultdict(list)
    for place in np.flatnonzero((series.indptr[films + 1] > series.indptr[films]) & (days[films] > 0)):
        places[series.indices[series.indptr[films[place]]]].append(place)
    for own in places.values():
        films[own] = sorted(films[own], key=days.__getitem__)
