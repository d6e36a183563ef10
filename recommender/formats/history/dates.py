"""The dates of one file, which all put day and month in the same order."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from dateutil import parser

from recommender.formats.history.entries import Question

_DAY_AND_MONTH = re.compile(r"([0-9]{1,2})([/.-]) ?([0-9]{1,2})\2 ?[0-9]{2,4}\b")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_EARLIEST = datetime(1900, 1, 2, tzinfo=UTC)


def is_day_first(cells: Iterable[str], answer: str | None) -> bool:
    dates = [(int(m[1]), int(m[3]), m) for cell in cells if (m := _DAY_AND_MONTH.match(cell))]
    if any(first > 12 for first, _, _ in dates):
        return True
    if any(second > 12 for _, second, _ in dates):
        return False
    unclear = [m[0] for first, second, m in dates if first != second and m[2] != "."]
    if unclear and not answer:
        raise Question(
            f"Does the day or the month come first in dates such as {unclear[0]}?", "dates", unclear[0]
        )
    return answer != "mdy"


def read_date(cell: str, *, day_first: bool = False) -> datetime | None:
    """None if it is not a date, or is yet to come: that would outrank every later rating."""
    with suppress(ValueError, OverflowError):
        moment = _parse(cell, day_first)
        moment, now = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC), datetime.now(UTC)
        if _EARLIEST <= moment <= now + timedelta(days=1):
            return (
                min(moment, now.replace(hour=0, minute=0, second=0, microsecond=0))
                if moment > now
                else moment
            )
    return None


def _parse(cell: str, day_first: bool) -> datetime:
    with suppress(ValueError):
        return datetime.fromisoformat(cell)
    if re.fullmatch(r"[0-9]{5}([.,][0-9]+)?", cell):
        return _SPREADSHEET_EPOCH + timedelta(days=float(cell.replace(",", ".")))
    if re.fullmatch(r"[0-9]{9,10}|[0-9]{12,13}", cell):
        return datetime.fromtimestamp(int(cell) / (1000 if len(cell) > 10 else 1), UTC)
    # A date without a year falls in the default's, which is refused as too early.
    return parser.parse(
        cell[:60], default=datetime(1800, 1, 1), dayfirst=day_first and bool(_DAY_AND_MONTH.match(cell))
    )
