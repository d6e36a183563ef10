"""Heartbeats and the last error, for the status page. Failing to note one is never an error itself."""

from contextlib import suppress

from django.db import connection

from recommender.models import Notice

HEARTBEAT_SECONDS = 10


def note(kind: str, text: str = "") -> None:
    if not connection.in_atomic_block:  # It would be rolled back, or spoil the transaction.
        with suppress(Exception):
            notice = Notice(kind=kind, text=text[:1000].replace("\0", ""))
            Notice.objects.bulk_create(
                [notice], update_conflicts=True, unique_fields=["kind"], update_fields=["noted_at", "text"]
            )


def beat(kind: str) -> None:
    note(kind)
    connection.close()  # The caller may fork next.
