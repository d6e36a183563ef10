"""Geometry for the small SVG charts that templates draw."""

from datetime import date
from typing import NamedTuple

from recommender.formats.records import HALF_STARS
from recommender.services.browsing.spreads import Spread
from recommender.services.browsing.taste import Share


class Bar(NamedTuple):
    """`x`, `y` and `height` are in a box 100 wide and 40 high."""

    stars: float
    ratings: int
    x: int
    y: float
    height: float


def spread_bars(spread: Spread) -> list[Bar]:
    heights = [round(0.5 + 39.5 * count / max(*spread.counts, 1), 1) for count in spread.counts]
    return [
        Bar(stars, count, 10 * place, round(40 - height, 1), height)
        for place, (stars, count, height) in enumerate(zip(HALF_STARS, spread.counts, heights, strict=True))
    ]


class MonthBar(NamedTuple):
    """`height` is out of 100."""

    month: date
    viewings: int
    height: int


def month_bars(year: int, counts: list[int]) -> list[MonthBar]:
    most = max(*counts, 1)
    return [
        MonthBar(date(year, n, 1), count, max(100 * count // most, 1)) for n, count in enumerate(counts, 1)
    ]


class SharePair(NamedTuple):
    """Widths are out of 100."""

    share: Share
    yours: float
    everyones: float


def share_bars(shares: list[Share]) -> list[SharePair]:
    widest = max((max(share["yours"], share["everyones"] or 0) for share in shares), default=0) or 1

    def width(part: float | None) -> float:
        return round(100 * (part or 0) / widest, 1)

    return [SharePair(share, width(share["yours"]), width(share["everyones"])) for share in shares]
