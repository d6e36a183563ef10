"""When clients' users last removed ratings. Members' removals are statements instead."""

from collections.abc import Iterable

from django.db.models import F, QuerySet
from django.utils import timezone

from recommender.models import Dataset, Rating, RatingRemoval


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
