"""When a row's work is due, and whether the connection that it began with still stands."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from recommender.models import Connection
from recommender.services.base import clock
from recommender.sources.media_servers import MEDIA_SERVERS

INTERVALS: dict[str, timedelta] = {
    **dict.fromkeys(MEDIA_SERVERS, timedelta(minutes=15)),
    Connection.Service.LETTERBOXD: timedelta(hours=2),
}
FIRST_RETRY = timedelta(minutes=1)
LONGEST_WAIT = timedelta(hours=8)


class Ended(Exception):
    """The member unlinked, or left, while their connection was being worked on."""


def is_due() -> Q:
    """Nothing waits longer than `LONGEST_WAIT`, so a later moment means that the clock was set back."""
    now = timezone.now()
    return Q(due_at__lte=now) | Q(due_at__gt=now + LONGEST_WAIT + FIRST_RETRY)


def retry_at(failures: int, longest: timedelta) -> datetime:
    return timezone.now() + clock.back_off(failures, first=FIRST_RETRY, longest=min(longest, LONGEST_WAIT))


def unchanged(connection: Connection) -> QuerySet[Connection]:
    """Its row, unless that has since been deleted, broken or linked afresh."""
    return Connection.objects.filter(pk=connection.pk, device_id=connection.device_id, state=connection.state)


def check_unchanged(connection: Connection) -> None:
    if not unchanged(connection).exists():
        raise Ended
