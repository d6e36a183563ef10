from collections.abc import Sequence
from datetime import date

import numpy as np
from django.db import connection
from django.utils import timezone

from recommender.engine.events import TALLY
from recommender.engine.lists.filters import Filters
from recommender.engine.ratings import ROW, Profile, whole_days
from recommender.models import Film, Import, ImportRow, LibraryItem, Mark, Rating, Rest, TwinQuestion, User
from recommender.services.base import reading
from recommender.services.recommending.training_data import UNIX_SECONDS, current_tallies, with_events

# In place of stars. Where a film has several rows, the highest says what it is to the member.
HIDDEN, LIKED, SEEN, WANTED, RESTING, OWNED = 0, -1, -2, -3, -4, -5

# One statement sees one moment, so a film that is moving from a mark to a rating cannot slip between.
# A row that was rated or watched, and is not yet settled, hides every film that it might be.
# So does a film of theirs that may have a twin.
_PROFILE = f"""
    SELECT user_id, film_id, stars, {UNIX_SECONDS[connection.vendor]}
    FROM {Rating._meta.db_table} WHERE user_id IN ({{users}})
    UNION ALL SELECT user_id, film_id, CASE kind
        WHEN 'liked' THEN {LIKED} WHEN 'seen' THEN {SEEN} WHEN 'watchlist' THEN {WANTED} ELSE 0 END, 0
    FROM {Mark._meta.db_table} WHERE user_id IN ({{users}})
    UNION ALL SELECT upload.user_id, candidate.film_id, 0, 0
    FROM {Import._meta.db_table} upload
    JOIN {ImportRow._meta.db_table} line ON line.member_import_id = upload.id AND line.outcome = 'ambiguous'
    JOIN {ImportRow.candidates.through._meta.db_table} candidate ON candidate.importrow_id = line.id
    WHERE upload.user_id IN ({{users}}) AND line.status NOT IN ('watchlist', 'listed')
    UNION ALL SELECT user_id, twin_id, 0, 0
    FROM {TwinQuestion._meta.db_table} WHERE user_id IN ({{users}}) AND NOT is_denied
    UNION ALL SELECT user_id, film_id, {RESTING}, 0
    FROM {Rest._meta.db_table} WHERE user_id IN ({{users}}) AND until > %(now)s
    UNION ALL SELECT user_id, film_id, {OWNED}, 0
    FROM {LibraryItem._meta.db_table} WHERE user_id IN ({{users}}) AND film_id IS NOT NULL
"""
# A film over the limit must not turn up as the reason for another.
_WITHIN_AGE_LIMIT = f"""
    SELECT own.* FROM ({_PROFILE}) own
    JOIN {Film._meta.db_table} film ON film.id = own.film_id AND film.age <= %(age)s
"""


def profile_of(user: User) -> Profile:
    """What the engine needs to know about a user, straight from the database."""
    return reading.once(("profile", user.pk), lambda: profiles_of([user])[0])


def profiles_of(users: Sequence[User]) -> list[Profile]:
    """In a few queries, however many they are, and all on one clock."""
    rater_ids = [user.pk for user in users if not user.is_member]
    rows = _split(_rows_of(users), users)
    tallies = _split(current_tallies(rater_ids) if rater_ids else np.empty(0, TALLY), users)
    today = timezone.localdate()
    return [
        with_events(_stored_profile(user, own_rows, today), own_tallies)
        for user, own_rows, own_tallies in zip(users, rows, tallies, strict=True)
    ]


def _split(rows: np.ndarray, users: Sequence[User]) -> list[np.ndarray]:
    """Each user's own."""
    rows = rows[np.argsort(rows["user"], kind="stable")]
    bounds = rows["user"].searchsorted([(user.pk, user.pk + 1) for user in users])
    return [rows[start:end] for start, end in bounds.tolist()]


def _stored_profile(user: User, rows: np.ndarray, today: date) -> Profile:
    rows = rows[np.lexsort((-rows["stars"], rows["film"]))]
    highest = rows[np.diff(rows["film"], prepend=-1) > 0]
    rated = highest[highest["stars"] > 0]
    films, stars, times = (rated[column].copy() for column in ("film", "stars", "time"))
    if user.is_member:  # The order of one day's taps comes from the pages that they were on.
        times = whole_days(times)
    liked, seen, watchlist = (highest["film"][highest["stars"] == code] for code in (LIKED, SEEN, WANTED))
    return Profile(
        films,
        stars,
        times,
        hidden=rows["film"][(rows["stars"] == HIDDEN) | (rows["stars"] == RESTING)],
        user_id=user.pk,
        liked=liked,
        seen=seen,
        watchlist=watchlist,
        library=rows["film"][rows["stars"] == OWNED],
        limits=limits_of(user),
        today=today,
    )


def limits_of(user: User) -> Filters:
    """Their age limit and lasting preferences."""
    return Filters(
        without=tuple(user.hidden_genres),
        languages=tuple(user.languages),
        age=user.age_limit,
        in_library=user.only_library or None,
    )


def _rows_of(users: Sequence[User]) -> np.ndarray:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    rows = []
    with connection.cursor() as cursor:
        for age in {user.age_limit for user in users}:
            user_ids = ", ".join(str(user.pk) for user in users if user.age_limit == age)
            query = _PROFILE if age is None else _WITHIN_AGE_LIMIT
            cursor.execute(query.format(users=user_ids), {"now": now, "age": age})
            rows += cursor.fetchall()
    return np.array(rows, ROW)
