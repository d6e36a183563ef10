"""Counters that expire, in Redis or in this process."""

from django.core.cache import BaseCache
from django.core.cache.backends.redis import RedisCache


def add_to(cache: BaseCache, key: str, amount: int, lifetime: int) -> int:
    if isinstance(cache, RedisCache):  # Every API call is counted, and Django's `incr` takes two trips.
        name = cache.make_key(key)
        client = cache._cache.get_client(name, write=True)  # type: ignore[attr-defined]
        return client.pipeline(transaction=False).incrby(name, amount).expire(name, lifetime).execute()[0]
    return amount if cache.add(key, amount, lifetime) else cache.incr(key, amount)
