"""How a member rated the site's picks, beside the other films that they rated over the same time."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from math import sqrt
from statistics import fmean, variance
from typing import TypedDict

from django.db.models import QuerySet
from django.utils import timezone
from scipy.special import stdtrit

from recommender.models import Rating, Statement, User
from recommender.services.histories.ratings import visible_ratings
from recommender.services.histories.rulebook import UNDATED

FEWEST_FILMS = 10
# Stars that come sooner than this after an offer, with no viewing, were probably given from memory.
TIME_TO_WATCH = timedelta(hours=12)
# Stricter than the usual 95%, because a member looks again after every few films.
CONFIDENCE = 0.99
VERDICTS = ("too_few", "too_close", "higher", "lower")
# What rounding to half stars hides. Without it, ten equal ratings would seem to be an exact measure.
_ROUNDING_VARIANCE = 0.5**2 / 12


class Side(TypedDict):
    ratings: int
    average: float | None


class PickResults(TypedDict):
    """The averages and `margin` are None while there are too few films. `since` is the first offer's day."""

    since: date | None
    picked: Side
    others: Side
    margin: float | None
    verdict: str


@dataclass
class _Traces:
    """All that tells when a member first saw one film."""

    said_at: list[datetime] = field(default_factory=list)
    first_viewing: date = date.max
    was_seen_before: bool = False

    def is_first_seen_after(self, moment: datetime) -> bool:
        first_said = min(self.said_at)
        if self.was_seen_before or first_said == UNDATED:
            return False
        if self.first_viewing <= timezone.localdate(first_said):
            return self.first_viewing >= timezone.localdate(moment)
        return first_said >= moment + TIME_TO_WATCH


def results_for(user: User) -> PickResults:
    """A film that was offered, but may have been seen before that, is on neither side."""
    offered_at = dict(user.offers.values_list("film", "offered_at"))
    if not offered_at:
        return compare([], [], since=None)
    start = min(offered_at.values())
    ratings = visible_ratings(user).filter(
        rated_at__gte=start - timedelta(days=1)
    )  # A file gives only a day.
    traces = _traces_of(user, ratings)
    picked, others = list[float](), list[float]()
    for film_id, stars, rated_at in ratings.values_list("film", "stars", "rated_at"):
        traces[film_id].said_at.append(rated_at or UNDATED)
        if traces[film_id].is_first_seen_after(offered_at.get(film_id, start)):
            (picked if film_id in offered_at else others).append(stars)
    return compare(picked, others, since=timezone.localdate(start))


def compare(picked: list[float], others: list[float], since: date | None) -> PickResults:
    margin, verdict = None, "too_few"
    if min(len(picked), len(others)) >= FEWEST_FILMS:
        margin, lead = _margin(picked, others), fmean(picked) - fmean(others)
        verdict = "too_close" if abs(lead) <= margin else "higher" if lead > 0 else "lower"

    def side(stars: list[float]) -> Side:
        return {"ratings": len(stars), "average": round(fmean(stars), 2) if margin else None}

    return {
        "since": since,
        "picked": side(picked),
        "others": side(others),
        "margin": margin and round(margin, 2),
        "verdict": verdict,
    }


def _margin(*sides: list[float]) -> float:
    """How far apart chance alone could put the two averages, by Welch's t-test."""
    errors = [(max(variance(stars), _ROUNDING_VARIANCE) / len(stars), len(stars)) for stars in sides]
    total = sum(error for error, _ in errors)
    freedom = total**2 / sum(error**2 / (count - 1) for error, count in errors)
    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * sqrt(total)


def _traces_of(user: User, ratings: QuerySet[Rating]) -> defaultdict[int | None, _Traces]:
    traces = defaultdict[int | None, _Traces](_Traces)
    film_ids = ratings.values("film")
    said = user.statements.filter(
        film__in=film_ids, kind__in=[Statement.Kind.RATED, Statement.Kind.SEEN], is_removal=False
    )
    for film_id, when in said.exclude(viewing__is_removed=True).values_list("film", "said_at"):
        traces[film_id].said_at.append(when or UNDATED)
    viewings = user.viewings.filter(film__in=film_ids).order_by("watched_on", "pk")
    for film_id, day, is_rewatch in viewings.values_list("film", "watched_on", "is_rewatch"):
        if day and day < traces[film_id].first_viewing:
            traces[film_id].first_viewing = day
            traces[film_id].was_seen_before = is_rewatch
    return traces
