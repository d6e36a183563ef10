import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection
from filelock import FileLock, Timeout


@contextmanager
def exclusive(name: str, *, wait: bool = False) -> Iterator[bool]:
    """A site-wide lock that dies with its holder. Yields whether it was taken."""
    lock = _advisory_lock if connection.vendor == "postgresql" else _file_lock
    with lock(name, wait) as taken:
        yield taken


@contextmanager
def _advisory_lock(name: str, wait: bool) -> Iterator[bool]:
    key = zlib.crc32(f"recsite {name}".encode())
    query = "SELECT true FROM pg_advisory_lock(%s)" if wait else "SELECT pg_try_advisory_lock(%s)"
    with connection.cursor() as cursor:
        cursor.execute(query, [key])
        (taken,) = cursor.fetchone()
    try:
        yield taken
    finally:
        if taken:
            with suppress(Error), connection.cursor() as cursor:  # A lost connection has let go already.
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


@contextmanager
def _file_lock(name: str, wait: bool) -> Iterator[bool]:
    lock = FileLock(settings.DATA_DIR / f"{name}.lock")
    with suppress(Timeout):
        lock.acquire(blocking=wait)
    try:
        yield lock.is_locked
    finally:
        lock.release()
