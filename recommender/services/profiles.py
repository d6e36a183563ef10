import numpy as np
from django.db import connection

from recommender.engine.ratings import Profile
from recommender.models import Import, ImportRow, Mark, Rating, User
from recommender.services.training_data import UNIX_SECONDS

# One statement sees one moment, so a film that is moving from a mark to a rating cannot slip between.
# A row that was rated or watched, and is not yet settled, hides every film that it might be.
_PROFILE = f"""
    SELECT film_id, stars, {UNIX_SECONDS[connection.vendor]} FROM {Rating._meta.db_table} WHERE user_id = %s
    UNION ALL SELECT film_id, 0, 0 FROM {Mark._meta.db_table} WHERE user_id = %s AND kind <> 'watchlist'
    UNION ALL SELECT candidate.film_id, 0, 0
    FROM {Import._meta.db_table} batch
    JOIN {ImportRow._meta.db_table} line ON line.batch_id = batch.id AND line.outcome = 'ambiguous'
    JOIN {ImportRow.candidates.through._meta.db_table} candidate ON candidate.importrow_id = line.id
    WHERE batch.user_id = %s AND line.status <> 'watchlist'
"""
_ROW = np.dtype([("film", "i8"), ("stars", "f4"), ("time", "i8")])


def profile_of(user: User) -> Profile:
    """What the engine needs to know about a user, straight from the database."""
    with connection.cursor() as cursor:
        cursor.execute(_PROFILE, [user.pk] * 3)
        rows = np.array(cursor.fetchall(), _ROW)
    rated = rows[rows["stars"] > 0]
    rated = rated[np.argsort(rated["film"])]
    films, stars, times = (rated[column].copy() for column in ("film", "stars", "time"))
    return Profile(films, stars, times, hidden=rows["film"][rows["stars"] == 0], user_id=user.pk)
