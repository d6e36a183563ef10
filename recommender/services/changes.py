"""How a write makes itself known: new stamps for the caches, and a change row for the next rebuild.

Call these inside the writing transaction. Nothing is ever deleted from a cache: a stale entry is
under a key that nobody asks for any more.
"""

from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Subquery

from recommender.models import Change, SiteState, Stamp, User
from recommender.models.fields import new_stamp
from recommender.services import background


class Stamps(NamedTuple):
    """Everything that a user's list depends on. Read it before reading what it stands for."""

    user: str | None
    build: str | None
    catalogue: str | None


def stamps_for(user: User | None) -> Stamps:
    own = Stamp.objects.filter(user=user.pk if user else 0).values("value")
    row = SiteState.objects.values_list(Subquery(own), "build", "catalogue_stamp").first()
    return Stamps(*row) if row else Stamps(own.values_list("value", flat=True).first(), None, None)


def touch_users(user_ids: Iterable[int]) -> None:
    """Outdate these users' lists. It also locks their stamps, so call it first: their writes take turns."""
    ids = sorted(set(user_ids))
    Stamp.objects.bulk_create(
        [Stamp(user_id=user_id) for user_id in ids],
        update_conflicts=True,
        unique_fields=["user"],
        update_fields=["value", "changed_at"],
    )
    if len(ids) <= background.LISTS_PER_TASK:
        background.send("refresh_lists", ids)


def lock_user(user: User) -> None:
    """Wait for the user's other writes, and hold off new ones, without outdating anything."""
    Stamp.objects.select_for_update().get_or_create(user_id=user.pk)


def touch_catalogue() -> None:
    """Outdate every list, and each process's copy of the catalogue. Other callers wait for the commit."""
    SiteState.objects.update_or_create(pk=1, defaults={"catalogue_stamp": new_stamp()})


def request_rebuild(*, ratings: int = 1, urgent: bool = False) -> None:
    if ratings or urgent:
        Change.objects.create(ratings=ratings, urgent=urgent)
