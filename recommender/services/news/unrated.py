"""The viewings that For you asks a member to rate."""

from datetime import date, timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from recommender.models import PassedViewing, User, Viewing
from recommender.services.base import changes
from recommender.services.histories import diary

ASKED_FOR = timedelta(days=30)
MOST_ASKED = 3
# Passes count among these, so that a whole library marked as played takes only a few passes to end.
LATEST_CONSIDERED = 6


def first_day() -> date:
    return timezone.localdate() - ASKED_FOR


def viewings_to_rate(user: User) -> list[Viewing]:
    """Latest first, and one for each film."""
    unrated = diary.viewings_of(user, first_day()).exclude(film__in=user.ratings.values("film"))
    is_passed = Exists(PassedViewing.objects.filter(viewing=OuterRef("pk")))
    latest = unrated.annotate(is_passed=is_passed).select_related("film")[:LATEST_CONSIDERED]
    by_film: dict[int | None, Viewing] = {}
    for viewing in latest:
        if not viewing.is_passed:
            by_film.setdefault(viewing.film_id, viewing)
    return list(by_film.values())[:MOST_ASKED]


def pass_over(user: User, viewing_id: int) -> Viewing:
    """Its film's other viewings are passed too, so only a new one asks again."""
    with changes.member_write(user):
        viewing = diary.viewings_of(user).get(pk=viewing_id)
        passes = [PassedViewing(viewing=own) for own in user.viewings.filter(film=viewing.film_id)]
        PassedViewing.objects.bulk_create(passes, ignore_conflicts=True)
        return viewing


def ask_again(user: User, viewing_id: int) -> None:
    PassedViewing.objects.filter(viewing=diary.viewings_of(user).get(pk=viewing_id)).delete()
