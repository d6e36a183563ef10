"""A user's top N: from the cache when nothing it depends on has changed, otherwise scored on the spot."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TypedDict

import numpy as np
from django.db.models import Q
from django.utils import timezone

from recommender.engine.filters import USUAL_LENGTH, Filters
from recommender.engine.fresh import fresh_films
from recommender.engine.ratings import Profile, in_range
from recommender.engine.similar import similar_films
from recommender.models import Dataset, Film, User
from recommender.services import cards, changes, list_cache, serving
from recommender.services.cards import Recommendation
from recommender.services.changes import Stamps
from recommender.services.errors import Refusal
from recommender.services.profiles import profile_of
from recommender.services.serving import Served

LONGEST = 100
ACTIVE_FOR = timedelta(days=30)


class TopList(TypedDict):
    model_version: int | None
    results: list[Recommendation]


def top_list(
    user: User,
    n: int = USUAL_LENGTH,
    *,
    algorithm: str | None = None,
    filters: Filters | None = None,
    stamps: Stamps | None = None,
    counted: bool = True,
) -> TopList:
    """Pass `stamps` only if they were read during this request, after any write.

    Unless `counted`, the read stays out of the status page's cache hits.
    """
    stamps, algorithm = stamps or changes.stamps_for(user), algorithm or user.algorithm
    length = max(n, USUAL_LENGTH)
    narrowing = hashlib.sha256(repr(filters).encode()).hexdigest()[:32] if filters else ""
    asked = f"{algorithm}:{length}:{narrowing}"

    def key(served: Served) -> str:
        return f"top:{user.pk}:{stamps.user}:{served.build_key}:{stamps.catalogue}:{asked}"

    served = serving.current(stamps, to_score=False)
    results = list_cache.read(key(served), counted=counted)
    if results is None:
        served, profile = serving.current(stamps), profile_of(user)
        if user.dataset_id:
            profile = replace(
                profile, hidden=np.append(profile.hidden, served.films_outside(user.dataset_id))
            )
        results = cards.recommendations_from(
            served.recommender.recommend(profile, length, algorithm, filters)
        )
        list_cache.write(key(served), results)
    return {"model_version": served.version, "results": results[:n]}


def top_list_from(
    stars_by_film: dict[int, float],
    n: int,
    algorithm: str,
    *,
    candidates: Sequence[int] | None,
    dataset: Dataset | None,
) -> TopList:
    """For someone known only by these ratings. Nothing is stored, not even in the cache."""
    served, profile = serving.current(), Profile.of(stars_by_film)
    if candidates is not None:
        profile = replace(
            profile, hidden=np.setdiff1d(served.recommender.catalogue.ids, np.array(candidates, np.int64))
        )
    elif dataset:
        profile = replace(profile, hidden=served.films_outside(dataset.pk))
    picks = served.recommender.recommend(profile, n, algorithm)
    return {"model_version": served.version, "results": cards.recommendations_from(picks)}


def filters_from(
    genre: Sequence[str] = (),
    exclude_genre: Sequence[str] = (),
    year_from: int | None = None,
    year_to: int | None = None,
    gems: int | None = None,
) -> Filters:
    """A genre that the site lacks is refused: excluding a misspelt one would quietly do nothing."""
    if year_from and year_to and year_from > year_to:
        raise Refusal("The last year comes before the first.", field="year_to")
    return Filters(
        _genres(genre, "genre"), _genres(exclude_genre, "exclude_genre"), year_from, year_to, gems or 0
    )


def _genres(names: Sequence[str], field: str) -> tuple[str, ...]:
    known = {genre.casefold(): genre for genre in serving.current().genres} if names else {}
    if unknown := [name for name in names if name.casefold() not in known]:
        raise Refusal(f"There is no genre {unknown[0]!r} here.", field=field)
    return tuple(sorted({known[name.casefold()] for name in names}))


def refresh_lists(user_ids: list[int]) -> None:
    serving.warm_up()
    for user in User.objects.filter(pk__in=user_ids):
        top_list(user, counted=False)


def active_member_ids() -> list[int]:
    since = timezone.now() - ACTIVE_FOR
    active = Q(last_login__gte=since) | Q(stamp__changed_at__gte=since)
    return list(User.objects.members().filter(active, is_active=True).values_list("pk", flat=True))


def predicted_stars(user: User, film: Film) -> float:
    (stars,) = serving.current().recommender.predict(profile_of(user), np.array([film.pk]), user.algorithm)
    return float(in_range(stars))


def similar_to(film: Film, n: int = USUAL_LENGTH) -> list[int]:
    return similar_films(serving.current().recommender, film.pk, n).tolist()


def fresh_for(user: User, n: int = USUAL_LENGTH) -> list[int]:
    """New and little-rated films."""
    served = serving.current()
    return (
        fresh_films(served.recommender, profile_of(user), served.is_new, n).tolist()
        if served.is_new.any()
        else []
    )


def starters_for(user: User, n: int, skipped: list[int]) -> list[int]:
    """Well-known, varied films that the user has neither rated nor skipped."""
    served = serving.current()
    eligible = served.recommender.catalogue.ids[served.recommender.eligible(profile_of(user))]
    offered = served.starters[np.isin(served.starters, eligible)]
    return offered[~np.isin(offered, skipped)][:n].tolist()
