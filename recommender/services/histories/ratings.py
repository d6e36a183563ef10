"""Every write to ratings."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from recommender.formats.records import HALF_STARS
from recommender.models import Dataset, Film, Rating, RatingRemoval, Statement, User
from recommender.services.base import changes
from recommender.services.errors import Refusal
from recommender.services.histories import standings

RATED = Statement.Kind.RATED
STARS_RULE = "A rating is a number from 0.5 to 5, in halves."

_LATEST = F("rated_at").desc(nulls_last=True)
ORDERS: dict[str, list[Any]] = {
    "latest": [_LATEST],
    "highest": ["-stars", _LATEST],
    "lowest": ["stars", _LATEST],
    "title": ["film__search_keys"],
    "year": [F("film__year").desc(nulls_last=True)],
}


def visible_ratings(user: User) -> QuerySet[Rating]:
    """Those of films over their age limit are kept out of sight."""
    return user.ratings.filter(user.within_age_limit("film"))


def ratings_of(user: User, order: str = "latest") -> QuerySet[Rating]:
    ratings = visible_ratings(user)
    return ratings.select_related("film").order_by(*ORDERS[order], "-pk")


def check_stars(stars: object) -> float:
    if isinstance(stars, bool) or not isinstance(stars, int | float) or stars not in HALF_STARS:
        raise Refusal(STARS_RULE, field="rating")
    return float(stars)


def rate(user: User, film: Film, stars: float, *, when: datetime | None = None) -> Statement | None:
    """Returns the statement to undo, unless they had said just that."""
    return standings.record_by_hand(
        user, film, RATED, stars=check_stars(stars), said_at=when or timezone.now()
    )


def unrate(user: User, film: Film) -> Statement | None:
    return standings.record_by_hand(user, film, RATED, is_removal=True, said_at=timezone.now())


def save_rating(rating: Rating) -> None:
    """For staff, who may also move a rating to another user or film."""
    with changes.catalogue_write():  # Staff take turns, since each may need two members' turns.
        film = Film.objects.get_current(rating.film_id)
        delete_ratings(Rating.objects.filter(pk=rating.pk).exclude(user=rating.user, film=film))
        said = {"stars": rating.stars, "said_at": rating.rated_at, "source": Statement.Source.STAFF}
        standings.record(rating.user, [Statement(user=rating.user, film=film, kind=RATED, **said)])
        rating.pk = Rating.objects.get(user=rating.user, film=film).pk


def delete_ratings(ratings: QuerySet[Rating]) -> None:
    """For staff. A member's rating leaves a removal behind, so that an old file cannot bring it back."""
    removal = {"kind": RATED, "is_removal": True, "said_at": timezone.now(), "source": Statement.Source.STAFF}
    with changes.catalogue_write():
        for member in User.objects.members().filter(pk__in=ratings.values("user")):
            film_ids = ratings.filter(user=member).values_list("film", flat=True)
            standings.record(member, [Statement(user=member, film_id=pk, **removal) for pk in film_ids])
        note_deleted(ratings)
        changes.outdate_lists(ratings.order_by().values_list("user", flat=True).distinct())
        set_ids = set(ratings.order_by().values_list("user__dataset", flat=True).distinct())
        changes.request_rebuilds(set_ids, ratings=ratings.delete()[0])


def save(removals: Iterable[RatingRemoval]) -> None:
    RatingRemoval.objects.bulk_create(
        removals, 2000, update_conflicts=True, unique_fields=["user", "item"], update_fields=["removed_at"]
    )


def note_deleted(ratings: QuerySet[Rating]) -> None:
    """Call this before staff delete ratings, so that a client's retry does not bring them back."""
    of_clients = ratings.filter(
        user__dataset__kind=Dataset.Kind.CLIENT, film__sources__dataset=F("user__dataset")
    )
    now = timezone.now()
    pairs = of_clients.values_list("user", "film__sources")
    save(RatingRemoval(user_id=user, item_id=item, removed_at=now) for user, item in pairs)
