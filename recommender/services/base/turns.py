"""Long writes in short transactions, so that nobody else is kept waiting."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import QuerySet

Item = TypeVar("Item")

# A waiting SQLite writer tries again every 0.1 s, so a shorter gap might let nobody in.
_BUSY_SECONDS, _GAP_SECONDS = 0.5, 0.15


class Turns:
    """Short transactions. SQLite has one writer at a time, so there they leave gaps for the others."""

    def __init__(self) -> None:
        self._busy = 0.0

    @contextmanager
    def take(self) -> Iterator[None]:
        if self._busy > _BUSY_SECONDS and connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(_GAP_SECONDS)
            self._busy = 0
        started = time.monotonic()
        with transaction.atomic():
            yield
        self._busy += time.monotonic() - started


def batches(items: Sequence[Item], size: int = 500) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def id_batches(rows: QuerySet[Any], size: int = 500) -> Iterator[Sequence[int]]:
    """The ids that these rows have now, a few at a time."""
    return batches(list(rows.values_list("pk", flat=True)), size)
