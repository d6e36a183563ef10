"""One list for several people.

Both its gaps and its order tell of the profiles that it was made from. So a caller passes each profile
through `without_stars` or `without_history` first, and the list cannot tell what it was never given.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.lists.filters import NO_FILTERS, Filters
from recommender.engine.lists.wishes import Fit
from recommender.engine.ratings import LIKED, Profile
from recommender.engine.recommender import Recommender
from recommender.engine.scoring import Scoring

LEAST_PLEASED_SHARE = 0.9
EACH_PROPOSES = 900
# Up to so many films, it is quicker to score them all than to have each person propose some.
MOST_SCORED = 6000


def without_history(profile: Profile) -> Profile:
    """Only the person's library and limits. Their taste is taken to be anyone's."""
    return replace(Profile.of({}), library=profile.library, limits=profile.limits)


def without_stars(profile: Profile) -> Profile:
    """Also which films they have hidden or seen. Each seen film counts as liked, whatever they gave it."""
    seen = np.unique(profile.watched)
    stars = np.full(len(seen), LIKED, np.float32)
    return replace(
        without_history(profile), film_ids=seen, stars=stars, hidden=profile.hidden, user_id=profile.user_id
    )


def joint_top(
    recommender: Recommender,
    profiles: Sequence[Profile],
    n: int,
    filters: Filters = NO_FILTERS,
    sharer_ids: Collection[int] = (),
    fit: Fit | None = None,
) -> np.ndarray:
    """Scores differ in scale between people, so a film goes by its place on each list, most by its worst.

    The people with `sharer_ids` will watch a film again, if it is new to one of the others.
    With a `fit`, their tastes only order what fits.
    """
    profiles = with_one_library(profiles)
    is_new = [recommender.eligible(profile, filters) for profile in profiles]
    is_welcome = [
        recommender.eligible(_open_to_rewatching(profile), filters) if profile.user_id in sharer_ids else new
        for profile, new in zip(profiles, is_new, strict=True)
    ]
    eligible = np.logical_and.reduce(is_welcome) & np.logical_or.reduce(is_new)
    matches = [recommender.match(profile) for profile in profiles]
    if fit:
        eligible = fit.best(eligible)
        films, anyone = np.flatnonzero(eligible), recommender.for_anyone
        scores = [fit.for_taste(match, anyone, eligible)[films] for match in matches]
    else:
        films = np.flatnonzero(eligible)
        if len(films) > MOST_SCORED:  # A film that pleases them all is among somebody's best.
            films = np.unique(np.concatenate([own.ranked(eligible, EACH_PROPOSES).films for own in matches]))
        scores = [match.scores_of(films) for match in matches]
    costs = np.full(len(eligible), np.log(len(eligible) + 1))
    costs[films] = _costs(scores)
    return recommender.best(-costs, eligible, n, filters.gems, matches)


def in_joint_order(
    catalogue: Catalogue, scorings: Sequence[Scoring], film_ids: np.ndarray, sharer_ids: Collection[int] = ()
) -> np.ndarray:
    """All of these films, best first. Those that someone is too young for, or is done with, come later.

    The ones that the catalogue lacks come last, in the order given.
    """
    films = positions(catalogue.ids, film_ids)
    known_ids, known = film_ids[films >= 0], films[films >= 0]
    if not len(known):
        return film_ids
    is_unwelcome = np.zeros(len(catalogue), bool)
    for profile in (scoring.profile for scoring in scorings):
        own = _open_to_rewatching(profile) if profile.user_id in sharer_ids else profile
        is_unwelcome |= catalogue.among(np.append(own.watched, own.hidden))
        is_unwelcome |= ~Filters(age=own.limits.age).allows(catalogue)
    costs = _costs([scoring.scores_of(known) for scoring in scorings])
    return np.append(known_ids[np.lexsort((costs, is_unwelcome[known]))], film_ids[films < 0])


def _costs(scores: Sequence[np.ndarray]) -> np.ndarray:
    """From each person's scores for the same films. The lowest cost is the best."""
    places = np.log([len(own) - np.sort(own).searchsorted(own) for own in scores])
    return LEAST_PLEASED_SHARE * places.max(axis=0) + (1 - LEAST_PLEASED_SHARE) * places.mean(axis=0)


def suitable(recommender: Recommender, profiles: Sequence[Profile], filters: Filters) -> np.ndarray:
    """The films that pass the filters and everyone's limits, whoever has seen them."""
    return np.logical_and.reduce([recommender.eligible(without_history(own), filters) for own in profiles])


def with_one_library(profiles: Sequence[Profile]) -> list[Profile]:
    """What one of them can play, they can all watch."""
    shared = np.unique(np.concatenate([profile.library for profile in profiles]))
    return [replace(profile, library=shared) for profile in profiles]


def _open_to_rewatching(profile: Profile) -> Profile:
    return replace(without_history(profile), hidden=profile.hidden)
