import numpy as np
from django.db import connection
from django.utils import timezone

from recommender.engine.lists.filters import Filters
from recommender.engine.ratings import Profile, whole_days
from recommender.models import Film, Import, ImportRow, LibraryItem, Mark, Rating, Rest, TwinQuestion, User
from recommender.services.base import reading
from recommender.services.recommending.training_data import UNIX_SECONDS, with_events

# In place of stars. Where a film has several rows, the highest says what it is to the member.
HIDDEN, LIKED, SEEN, WANTED, RESTING, OWNED = 0, -1, -2, -3, -4, -5

# One statement sees one moment, so a film that is moving from a mark to a rating cannot slip between.
# A row that was rated or watched, and is not yet settled, hides every film that it might be.
# So does a film of theirs that may have a twin.
_PROFILE = f"""
    SELECT film_id, stars, {UNIX_SECONDS[connection.vendor]}
    FROM {Rating._meta.db_table} WHERE user_id = %(user)s
    UNION ALL SELECT film_id, CASE kind
        WHEN 'liked' THEN {LIKED} WHEN 'seen' THEN {SEEN} WHEN 'watchlist' THEN {WANTED} ELSE 0 END, 0
    FROM {Mark._meta.db_table} WHERE user_id = %(user)s
    UNION ALL SELECT candidate.film_id, 0, 0
    FROM {Import._meta.db_table} upload
    JOIN {ImportRow._meta.db_table} line ON line.member_import_id = upload.id AND line.outcome = 'ambiguous'
    JOIN {ImportRow.candidates.through._meta.db_table} candidate ON candidate.importrow_id = line.id
    WHERE upload.user_id = %(user)s AND line.status <> 'watchlist'
    UNION ALL SELECT twin_id, 0, 0
    FROM {TwinQuestion._meta.db_table} WHERE user_id = %(user)s AND NOT is_denied
    UNION ALL SELECT film_id, {RESTING}, 0
    FROM {Rest._meta.db_table} WHERE user_id = %(user)s AND until > %(now)s
    UNION ALL SELECT film_id, {OWNED}, 0
    FROM {LibraryItem._meta.db_table} WHERE user_id = %(user)s AND film_id IS NOT NULL
"""
# A film over the limit must not turn up as the reason for another.
_WITHIN_AGE_LIMIT = f"""
    SELECT own.* FROM ({_PROFILE}) own
    JOIN {Film._meta.db_table} film ON film.id = own.film_id AND film.age <= %(age)s
"""
_ROW = np.dtype([("film", "i8"), ("stars", "f4"), ("time", "i8")])


def profile_of(user: User) -> Profile:
    """What the engine needs to know about a user, straight from the database."""
    return reading.once(("profile", user.pk), lambda: _stored_profile(user))


def _stored_profile(user: User) -> Profile:
    rows = _rows_of(user)
    rows = rows[np.lexsort((-rows["stars"], rows["film"]))]
    highest = rows[np.diff(rows["film"], prepend=-1) > 0]
    rated = highest[highest["stars"] > 0]
    films, stars, times = (rated[column].copy() for column in ("film", "stars", "time"))
    if user.is_member:  # The order of one day's taps comes from the pages that they were on.
        times = whole_days(times)
    liked, seen, watchlist = (highest["film"][highest["stars"] == code] for code in (LIKED, SEEN, WANTED))
    profile = Profile(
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
    )
    return profile if user.is_member else with_events(profile, user.pk)


def limits_of(user: User) -> Filters:
    """Their age limit and lasting preferences."""
    return Filters(
        without=tuple(user.hidden_genres),
        languages=tuple(user.languages),
        age=user.age_limit,
        in_library=user.only_library or None,
    )


def _rows_of(user: User) -> np.ndarray:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    query = _PROFILE if user.age_limit is None else _WITHIN_AGE_LIMIT
    with connection.cursor() as cursor:
        cursor.execute(query, {"user": user.pk, "now": now, "age": user.age_limit})
        return np.array(cursor.fetchall(), _ROW)
