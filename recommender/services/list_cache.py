"""Cached lists, as JSON. Every key expires, so that a full Redis evicts these and never Celery's."""

import json
from typing import Any

from django.core.cache import caches

from recommender.services import redis_guard

LIFETIME_SECONDS = 24 * 3600


def read(key: str) -> Any:
    text = redis_guard.attempt(lambda: caches["lists"].get(key))
    return json.loads(text) if text else None


def write(key: str, value: object) -> None:
    redis_guard.attempt(lambda: caches["lists"].set(key, json.dumps(value), LIFETIME_SECONDS))
