"""Locks that hold across processes and hosts."""

import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, Error, OperationalError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from filelock import FileLock, Timeout

RETRY_SECONDS = 0.2
BRIEF_WAIT_MILLISECONDS = 20
# For this transaction only. Through pg_settings, because the second is new in PostgreSQL 17.
_LIFT_TIME_LIMITS = """
    SELECT set_config(name, '0', true) FROM pg_settings
    WHERE name IN ('idle_in_transaction_session_timeout', 'transaction_timeout')
"""


def exclusive(name: str, *, wait: bool = False) -> AbstractContextManager[bool]:
    """A site-wide lock that dies with its holder. Yields whether it was taken."""
    return _advisory_lock(name, wait) if connection.vendor == "postgresql" else _file_lock(name, wait)


def on_this_host(name: str) -> AbstractContextManager[bool]:
    return _file_lock(name, wait=True)


def adding_films() -> AbstractContextManager[bool]:
    """Wait to be the only bulk load that adds films. Two at once would each add the films that they share."""
    return exclusive("adding-films", wait=True)


def hold_until_commit(shared: Sequence[str], alone: Sequence[str]) -> None:
    """Wait for locks, in order, that end with the transaction. SQLite needs none: it has one writer."""
    if connection.vendor == "postgresql":
        calls = ["pg_advisory_xact_lock_shared(%s)"] * len(shared) + ["pg_advisory_xact_lock(%s)"] * len(
            alone
        )
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {', '.join(calls)}", [_key(name) for name in (*shared, *alone)])


@contextmanager
def without_waiting() -> Iterator[None]:
    """A write within this raises `OperationalError` rather than queue behind another."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute(f"SET LOCAL lock_timeout = {BRIEF_WAIT_MILLISECONDS}")
                yield
            return
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {BRIEF_WAIT_MILLISECONDS}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")


def _key(name: str) -> int:
    return zlib.crc32(f"recsite {name}".encode())


@contextmanager
def _advisory_lock(name: str, wait: bool) -> Iterator[bool]:
    """Held by an open transaction on a connection of its own, which a pooler cannot lend to anyone else."""
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as holder:
        holder.set_autocommit(False)
        try:
            while not (taken := _try_to_take(holder, name)) and wait:
                holder.rollback()  # So that waiters do not use up a pooler's connections.
                time.sleep(RETRY_SECONDS)
            with connection.execute_wrapper(partial(_run_if_still_held, holder)):
                yield taken
        finally:
            # Closing alone would return before the lock is free. A lost connection has freed it already.
            with suppress(Error):
                holder.rollback()


def _try_to_take(holder: BaseDatabaseWrapper, name: str) -> bool:
    with holder.cursor() as cursor:
        cursor.execute(_LIFT_TIME_LIMITS)
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_key(name)])
        return cursor.fetchone()[0]


def _run_if_still_held(holder: BaseDatabaseWrapper, execute: Callable[..., Any], *query: Any) -> Any:
    """Stop the work at its next query if the lock's connection has ended, as another may hold it now."""
    if not holder.is_usable():
        raise OperationalError("The connection that held a lock was lost.")
    return execute(*query)


@contextmanager
def _file_lock(name: str, wait: bool) -> Iterator[bool]:
    lock = FileLock(settings.DATA_DIR / f"{name}.lock")
    with suppress(Timeout):
        lock.acquire(blocking=wait)
    try:
        yield lock.is_locked
    finally:
        lock.release()
