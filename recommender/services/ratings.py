"""Every write to ratings."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from recommender.formats.records import HALF_STARS
from recommender.models import Film, Mark, Rating, User
from recommender.services import changes
from recommender.services.errors import Refusal

STARS_RULE = "A rating is a number from 0.5 to 5, in halves."

_LATEST = F("rated_at").desc(nulls_last=True)
ORDERS: dict[str, list[Any]] = {
    "latest": [_LATEST],
    "highest": ["-stars", _LATEST],
    "lowest": ["stars", _LATEST],
    "title": ["film__search_keys"],
    "year": [F("film__year").desc(nulls_last=True)],
}


def ratings_of(user: User, order: str = "latest") -> QuerySet[Rating]:
    return user.ratings.select_related("film").order_by(*ORDERS[order], "-pk")


def check_stars(stars: object) -> float:
    if isinstance(stars, bool) or not isinstance(stars, int | float) or stars not in HALF_STARS:
        raise Refusal(STARS_RULE, field="rating")
    return float(stars)


@transaction.atomic
def rate(user: User, film: Film, stars: float, *, when: datetime | None = None) -> Rating:
    """Giving the same stars again changes nothing, not even the date. A new rating ends the film's marks."""
    check_stars(stars)
    if same := Rating.objects.filter(user=user, film=film, stars=stars).first():
        return same
    changes.touch_users([user.pk])
    changes.request_rebuild()
    Mark.objects.filter(user=user, film=film).delete()
    values = {"stars": stars, "rated_at": when or timezone.now()}
    return Rating.objects.update_or_create(user=user, film=film, defaults=values)[0]


def unrate(user: User, film: Film) -> None:
    delete_ratings(Rating.objects.filter(user=user, film=film))


@transaction.atomic
def save_rating(rating: Rating) -> None:
    """For staff, who may also move a rating to another user or film."""
    changes.touch_users([rating.user_id, *Rating.objects.filter(pk=rating.pk).values_list("user", flat=True)])
    changes.request_rebuild()
    rating.save()


@transaction.atomic
def delete_ratings(ratings: QuerySet[Rating]) -> None:
    user_ids = list(ratings.order_by().values_list("user", flat=True).distinct())
    if user_ids:
        changes.touch_users(user_ids)
        changes.request_rebuild(ratings=ratings.delete()[0])
