"""Waiting for a stored moment, on a clock that may have been set back since."""

from datetime import datetime, timedelta

from django.utils import timezone

# How far ahead another host's clock may be.
SKEW = timedelta(seconds=5)


def has_passed(wait: timedelta, *, since: datetime) -> bool:
    """Whether a wait is over. One that began in the future is: its real age can no longer be known."""
    age = timezone.now() - since
    return age >= wait or age < -SKEW
