"""How long to wait after a failure, and whether a wait is over on a clock that may have been set back."""

from datetime import datetime, timedelta

from django.utils import timezone

# How far ahead another host's clock may be.
SKEW = timedelta(seconds=5)


def has_passed(wait: timedelta, *, since: datetime) -> bool:
    """Whether a wait is over. One that began in the future is: its real age can no longer be known."""
    age = timezone.now() - since
    return age >= wait or age < -SKEW


def back_off(failures: int, *, first: timedelta, longest: timedelta) -> timedelta:
    """The wait after this many failures in a row: `first` after one, and doubled by each that follows."""
    doublings = min(failures - 1, 20)  # More could overflow.
    return min(first * 2**doublings, longest)
