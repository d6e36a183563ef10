"""One list for several people.

A film that is missing from it may be one that somebody has seen. So that nobody can put that question
about films of their own choosing, a narrow choice is thinned by lot, and a very narrow one is refused.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from recommender.engine.lists.filters import NO_FILTERS, Filters
from recommender.engine.lists.ranking import top_n
from recommender.engine.lists.wishes import Fit
from recommender.engine.ratings import DISLIKED, Profile
from recommender.engine.recommender import Recommender

LEAST_PLEASED_SHARE = 0.75
# The choice is narrow if the others have ruled out three quarters of a person's likeliest films.
LIKELIEST, NARROW_SHARE = 500, 0.25
WITHHELD_SHARE = 1 / 3
FEWEST_LEFT = 20
# Filters pin films down if they leave fewer than this many, and less than this share.
FEWEST_FILTERED, FILTERED_SHARE = 10, 0.1


class TooNarrow(Exception):
    """The list would show which of a few films somebody has seen."""


def joint_top(
    recommender: Recommender,
    profiles: Sequence[Profile],
    n: int,
    filters: Filters = NO_FILTERS,
    sharer_ids: Collection[int] = (),
    secret: int = 0,
    fit: Fit | None = None,
    *,
    is_pointed: bool = False,
) -> np.ndarray:
    """Scores differ in scale between people, so a film goes by its place on each list, most by its worst.

    The people with `sharer_ids` will watch a film again, if it is new to one of the others.
    `secret` seeds the lot, and must be the same whenever these people ask.
    With a `fit`, their tastes only order what fits. A wish that `is_pointed` could aim at one film.
    """
    profiles = with_one_library(profiles)
    is_new = [recommender.eligible(profile, filters) for profile in profiles]
    is_welcome = [
        recommender.eligible(_open_to_rewatching(profile), filters) if profile.user_id in sharer_ids else new
        for profile, new in zip(profiles, is_new, strict=True)
    ]
    eligible = np.logical_and.reduce(is_welcome) & np.logical_or.reduce(is_new)
    matches = [recommender.match(profile) for profile in profiles]
    scores = [match.scores() for match in matches]
    if fit:
        scores = [fit.for_taste(match, recommender.for_anyone, eligible) for match in matches]
    fitting = suitable(recommender, profiles, filters)
    if len(profiles) > 1 and (_is_narrow(fitting, is_welcome, scores) or is_pointed):
        eligible &= _lots(recommender.catalogue.ids, secret) >= WITHHELD_SHARE
    scores = [np.where(eligible, own, -np.inf) for own in scores]
    places = np.log([len(own) - np.sort(own).searchsorted(own) for own in scores])
    cost = LEAST_PLEASED_SHARE * places.max(axis=0) + (1 - LEAST_PLEASED_SHARE) * places.mean(axis=0)
    return recommender.best(-cost, eligible, n, filters.gems, matches)


def check_filters(recommender: Recommender, profiles: Sequence[Profile], filters: Filters) -> None:
    """Raise `TooNarrow` if the filters single out a few films."""
    profiles = with_one_library(profiles)
    left = suitable(recommender, profiles, filters).sum()
    usual = suitable(recommender, profiles, Filters(in_library=filters.in_library)).sum()
    if len(profiles) > 1 and 0 < left < min(FEWEST_FILTERED, FILTERED_SHARE * usual):
        raise TooNarrow


def suitable(recommender: Recommender, profiles: Sequence[Profile], filters: Filters) -> np.ndarray:
    """The films that pass the filters and everyone's limits, whoever has seen them."""
    blanks = (replace(Profile.of({}), library=own.library, limits=own.limits) for own in profiles)
    return np.logical_and.reduce([recommender.eligible(blank, filters) for blank in blanks])


def with_one_library(profiles: Sequence[Profile]) -> list[Profile]:
    """What one of them can play, they can all watch."""
    shared = np.unique(np.concatenate([profile.library for profile in profiles]))
    return [replace(profile, library=shared) for profile in profiles]


def _is_narrow(fitting: np.ndarray, is_welcome: list[np.ndarray], scores: list[np.ndarray]) -> bool:
    is_narrow = False
    for person, own_scores in enumerate(scores):
        left = fitting & np.logical_and.reduce(is_welcome[:person] + is_welcome[person + 1 :])
        likeliest = top_n(own_scores, fitting, LIKELIEST, own_scores)
        if left[likeliest].sum() < NARROW_SHARE * len(likeliest):
            if 0 < left.sum() < FEWEST_LEFT:
                raise TooNarrow
            is_narrow = True
    return is_narrow


def _lots(film_ids: np.ndarray, secret: int) -> np.ndarray:
    """A number from 0 to 1 for each film, which other films' coming and going does not change."""
    return np.random.default_rng(secret).random(film_ids.max(initial=0) + 1)[film_ids]


def _open_to_rewatching(profile: Profile) -> Profile:
    """A profile that leaves out only what they disliked or hid."""
    nothing = profile.seen[:0]
    return replace(profile.only(profile.stars <= DISLIKED), seen=nothing, liked=nothing)
