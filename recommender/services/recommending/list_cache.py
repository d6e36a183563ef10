"""Cached lists, as JSON. Every key expires, so that a full Redis evicts these and never Celery's."""

import time
from collections import Counter
from typing import Any

import orjson
from django.conf import settings
from django.core.cache import caches

from recommender.services.base import redis_guard
from recommender.services.base.redis_guard import add_to

LIFETIME_SECONDS = 24 * 3600
KEPT_HERE_SECONDS = 300
TALLY_EVERY_SECONDS = 2

_tally: Counter[str] = Counter()
_tallied_at = 0.0


def read(key: str, *, counted: bool = True) -> Any:
    """What is under a key never changes, so a process keeps what it has just read from Redis."""
    text = caches["default"].get(key)
    if not text and (text := redis_guard.attempt(lambda: caches["lists"].get(key))) and settings.REDIS_URL:
        caches["default"].set(key, text, KEPT_HERE_SECONDS)
    if counted:
        _tally["hits" if text else "misses"] += 1
    if time.monotonic() - _tallied_at > TALLY_EVERY_SECONDS:
        redis_guard.attempt(_share_tally)
    return orjson.loads(text) if text else None


def write(key: str, value: object) -> None:
    redis_guard.attempt(lambda: caches["lists"].set(key, orjson.dumps(value), LIFETIME_SECONDS))


def hits_and_misses() -> tuple[int, int] | None:
    """Today's, roughly, over all processes. None if Redis does not answer."""

    def total() -> tuple[int, int]:
        _share_tally()
        return caches["lists"].get(_todays("hits"), 0), caches["lists"].get(_todays("misses"), 0)

    return redis_guard.attempt(total)


def _share_tally() -> None:
    """Now and then, because a second trip to Redis for every read would show."""
    global _tally, _tallied_at
    tally, _tally = _tally, Counter()
    _tallied_at = time.monotonic()
    for name, count in list(tally.items()):
        add_to("lists", _todays(name), count, LIFETIME_SECONDS)


def _todays(name: str) -> str:
    return f"{name}:{time.time() // LIFETIME_SECONDS:.0f}"
