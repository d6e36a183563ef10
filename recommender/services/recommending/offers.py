"""The record of which films the site has offered a member, before they had seen them."""

import hashlib
import logging
from collections.abc import Iterable

from django.db import DatabaseError, connection
from django.utils import timezone

from recommender.models import Mark, Offer, Rating, User
from recommender.services.base import changes, locks
from recommender.services.recommending import list_cache

# A member's older offers are kept only for films that they have rated or marked.
LATEST_KEPT = 2000

# Most taps bring a new pick, and the ORM takes longer to write these than the database to answer.
_OFFERS, _RATINGS, _MARKS = (model._meta.db_table for model in (Offer, Rating, Mark))
_KNOWN = " UNION ALL ".join(
    f"SELECT film_id FROM {table} WHERE user_id = %(user)s AND film_id IN ({{films}})"
    for table in (_OFFERS, _RATINGS, _MARKS)
)
_DROP_OLD = f"""
    DELETE FROM {_OFFERS} WHERE user_id = %(user)s
    AND id <= (SELECT id FROM {_OFFERS} WHERE user_id = %(user)s ORDER BY id DESC LIMIT 1 OFFSET %(kept)s)
    AND film_id NOT IN (SELECT film_id FROM {_RATINGS} WHERE user_id = %(user)s)
    AND film_id NOT IN (SELECT film_id FROM {_MARKS} WHERE user_id = %(user)s)
"""

log = logging.getLogger(__name__)


def record(user: User, film_ids: Iterable[int]) -> None:
    """Call this as picks are given to the member. The same picks again cost one look in the cache.

    Reading must not fail or wait for this. If the database is busy or full, their next view tries again.
    """
    ids = sorted(film_ids)
    key = f"offered:{user.pk}:{hashlib.sha256(repr(ids).encode()).hexdigest()[:32]}:{timezone.localdate()}"
    if not ids or list_cache.read(key, counted=False):
        return
    try:
        if new_ids := _new_among(user, ids):
            _add(user, new_ids)
    except DatabaseError as error:
        log.info("A member's picks were not recorded: %s", error)
    else:
        list_cache.write(key, True)


def _new_among(user: User, film_ids: list[int]) -> list[int]:
    """A film that is on their watchlist already is their own find, and so is left out with the seen."""
    with connection.cursor() as cursor:
        cursor.execute(_KNOWN.format(films=", ".join(map(str, film_ids))), {"user": user.pk})
        known = {film_id for (film_id,) in cursor.fetchall()}
    return [film_id for film_id in film_ids if film_id not in known]


def _add(user: User, film_ids: list[int]) -> None:
    with locks.without_waiting(), changes.member_write(user), connection.cursor() as cursor:
        Offer.objects.bulk_create([Offer(user=user, film_id=pk) for pk in film_ids], ignore_conflicts=True)
        cursor.execute(_DROP_OLD, {"user": user.pk, "kept": LATEST_KEPT})
