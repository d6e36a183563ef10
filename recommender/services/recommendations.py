"""A user's top N: from the cache when nothing it depends on has changed, otherwise scored on the spot."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta
from typing import TypedDict

import numpy as np
from django.db.models import Q
from django.utils import timezone

from recommender.engine.filters import Filters
from recommender.engine.fresh import fresh_films
from recommender.engine.ratings import HIGHEST, LOWEST
from recommender.engine.similar import similar_films
from recommender.models import Film, User
from recommender.services import cards, changes, list_cache, serving
from recommender.services.cards import Recommendation
from recommender.services.changes import Stamps
from recommender.services.errors import Refusal
from recommender.services.profiles import profile_of

USUAL_LENGTH = 10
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
) -> TopList:
    """Pass `stamps` only if they were read during this request, after any write."""
    stamps, algorithm = stamps or changes.stamps_for(user), algorithm or user.algorithm
    served, length = serving.current(stamps), max(n, USUAL_LENGTH)
    key = f"top:{user.pk}:{stamps.user}:{served.build_key}:{stamps.catalogue}:{algorithm}:{length}"
    if filters:
        key += f":{hashlib.sha256(repr(filters).encode()).hexdigest()[:32]}"
    results = list_cache.read(key)
    if results is None:
        results = cards.recommendations_from(
            served.recommender.recommend(profile_of(user), length, algorithm, filters)
        )
        list_cache.write(key, results)
    return {"model_version": served.version, "results": results[:n]}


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
        top_list(user)


def active_member_ids() -> list[int]:
    since = timezone.now() - ACTIVE_FOR
    active = Q(last_login__gte=since) | Q(stamp__changed_at__gte=since)
    return list(User.objects.members().filter(active, is_active=True).values_list("pk", flat=True))


def predicted_stars(user: User, film: Film) -> float:
    (stars,) = serving.current().recommender.predict(profile_of(user), np.array([film.pk]), user.algorithm)
    return float(np.clip(stars, LOWEST, HIGHEST))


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
