"""Reads clients' events, added up for each user, film and type."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

import numpy as np
from django.db import connection
from django.utils import timezone

from recommender.engine.events import MICROSECONDS, TALLY, EventType, implied_ratings
from recommender.engine.ratings import ROW, Profile
from recommender.models import Event

# A film that was shown this often, in this long, and drew no response, is left off.
MOST_SHOWINGS, SHOWN_WITHIN = 3, timedelta(days=7)

_NEVER = 2**62
_TALLIES = f"""
    SELECT user_id, film_id, type, sum(count), max(time) FROM {Event._meta.db_table}
    WHERE user_id IN ({{}}) AND (type <> {EventType.SHOWN.value} OR time >= %s)
    GROUP BY user_id, film_id, type
"""


def of_users(user_ids: Sequence[int], *, shown_since: int = _NEVER) -> np.ndarray:
    with connection.cursor() as cursor:
        cursor.execute(_TALLIES.format(", ".join(map(str, user_ids))), [shown_since])
        return np.array(cursor.fetchall(), TALLY)


def of_user(user_id: int) -> np.ndarray:
    """With the showings that still count."""
    since = timezone.now() - SHOWN_WITHIN
    return of_users([user_id], shown_since=int(since.timestamp()) * MICROSECONDS)


def with_events(profile: Profile, user_id: int) -> Profile:
    tallies = of_user(user_id)
    if not len(tallies):
        return profile
    rated = np.empty(len(profile.film_ids), ROW)
    rated["user"], rated["film"] = user_id, profile.film_ids
    rated["stars"], rated["time"] = profile.stars, profile.times
    implied, is_undecided = implied_ratings(tallies, rated)
    rows = np.concatenate([rated, implied])
    is_overshown = (tallies["type"] == EventType.SHOWN) & (tallies["count"] >= MOST_SHOWINGS)
    ignored = np.setdiff1d(tallies["film"][is_overshown], rows["film"])
    return replace(
        profile,
        film_ids=rows["film"].copy(),
        stars=rows["stars"].copy(),
        times=rows["time"].copy(),
        hidden=np.append(profile.hidden, ignored),
        implied=implied["film"],
        undecided=implied["film"][is_undecided],
    )
