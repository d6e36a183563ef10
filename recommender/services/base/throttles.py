"""Limits on how often something may be tried."""

import math
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.crypto import salted_hmac

from recommender.models import Attempts, DatasetKey, User
from recommender.services.base import clock, redis_guard
from recommender.services.base.redis_guard import add_to
from recommender.services.errors import Refusal


class Limit(NamedTuple):
    name: str
    attempts: int
    minutes: int


# The first is tight; the others stop a guesser who varies the address or the name, and are loose
# enough that one address alone cannot lock a member out.
SIGN_IN_PAIR = Limit("sign-in by name and address", 5, 5)
SIGN_IN_NAME = Limit("sign-in by name", 30, 15)
SIGN_IN_ADDRESS = Limit("sign-in by address", 30, 5)
SIGN_UP = Limit("sign-up by address", 30, 60)
RESET_ADDRESS = Limit("reset by address", 10, 60)
RESET_EMAIL = Limit("reset by email", 3, 60)
CONFIRM_ADDRESS = Limit("confirmation mails by address", 10, 60)
CONFIRM_MEMBER = Limit("confirmation mails by member", 5, 24 * 60)
CONFIRM_EMAIL = Limit("confirmation mails by email", 3, 24 * 60)
ADD_FILM = Limit("films added by member", 200, 60)
LOOK_UP = Limit("look-ups by member", 30, 60)
UPLOAD = Limit("uploads by member", 60, 60)
CONNECT = Limit("connections made by member", 20, 60)
SYNC = Limit("syncs asked for by member", 10, 15)
REQUEST_FILM = Limit("films requested by member", 30, 60)

Subject = tuple[Limit, str]


class Throttled(Refusal):
    def __init__(self, seconds: float) -> None:
        self.seconds = max(math.ceil(seconds), 1)
        minutes = math.ceil(self.seconds / 60)
        super().__init__(f"Too many attempts. Try again in {minutes} minute{'s' if minutes > 1 else ''}.")


@transaction.atomic
def spend(*subjects: Subject) -> None:
    """Count an attempt against each limit, before it is made, or raise `Throttled` and count none."""
    now = timezone.now()
    for limit, subject in subjects:
        fresh = now + timedelta(minutes=limit.minutes)
        counter, _ = Attempts.objects.select_for_update().get_or_create(
            key=_key(limit, subject), defaults={"expires_at": fresh}
        )
        if not now < counter.expires_at <= fresh + clock.SKEW:  # Later, if the clock was set back.
            counter.count = 0
            counter.expires_at = fresh
        if counter.count >= limit.attempts:
            raise Throttled((counter.expires_at - now).total_seconds())
        counter.count += 1
        counter.save()


def refund(*subjects: Subject) -> None:
    for subject in subjects:
        Attempts.objects.filter(key=_key(*subject), count__gt=0).update(count=F("count") - 1)


def clear_expired() -> None:
    expired = Attempts.objects.filter(expires_at__lt=timezone.now())
    if expired.exists():  # Looking first spares SQLite's one writer.
        expired.delete()


def spend_api_call(user: User) -> None:
    _spend_call(str(user.pk), *settings.API_RATE)


def spend_key_call(key: DatasetKey) -> None:
    _spend_call(f"key{key.pk}", *settings.KEY_RATE)


def _spend_call(caller: str, calls: int, period: int) -> None:
    """Count a call here, and tell the other processes through Redis after each 1% of the limit."""
    window, elapsed = divmod(time.time(), period)
    tally = _tallies(window, period)[caller]
    tally.untold += 1
    if tally.untold * 100 >= calls:
        told, tally.untold = tally.untold, 0
        total = redis_guard.attempt(lambda: add_to("lists", f"calls:{caller}:{window:.0f}", told, 2 * period))
        tally.total = max(total or 0, tally.total + told)
    if tally.total + tally.untold > calls:
        raise Throttled(period - elapsed)


@dataclass
class _Tally:
    total: int = 0
    untold: int = 0


@lru_cache(4)
def _tallies(window: float, period: int) -> dict[str, _Tally]:
    return defaultdict(_Tally)


def _key(limit: Limit, subject: str) -> str:
    """Hashed, because people type passwords into the name box."""
    text = subject.casefold().encode(errors="replace")
    return salted_hmac(limit.name, text, algorithm="sha256").hexdigest()
