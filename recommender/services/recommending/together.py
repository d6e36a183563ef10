"""One list for several members. It says nothing of any one of them, unless they have agreed to that."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

from django.utils.crypto import salted_hmac

from recommender.engine.lists import groups
from recommender.engine.lists.filters import NO_FILTERS, Filters
from recommender.engine.lists.wishes import Fit
from recommender.models import Group, LibraryItem, Mark, Rating, User
from recommender.services.recommending import live_model
from recommender.services.recommending.profiles import profile_of


class JointList(NamedTuple):
    """`note` says why there is no film, where that needs saying."""

    film_ids: list[int]
    note: str = ""


class Audience(NamedTuple):
    """`sharers` are those of the `members` who allow films that they have seen.

    `watchlists` are those whose watchlists may be drawn on.
    """

    members: Sequence[User]
    sharers: Sequence[User] = ()
    watchlists: Sequence[User] = ()

    @classmethod
    def of(cls, group: Group) -> Self:
        members = list(group.members.all())
        return cls(members, [sharer for sharer in group.sharers.all() if sharer in members])

    @property
    def age_limit(self) -> int | None:
        return min((user.age_limit for user in self.members if user.age_limit is not None), default=None)


def joint_list(
    audience: Audience,
    n: int,
    filters: Filters = NO_FILTERS,
    fit: Fit | None = None,
    *,
    is_preset: bool = False,
) -> JointList:
    """It is empty where it would give someone away. Filters that are `is_preset` cannot single films out."""
    profiles = [profile_of(member) for member in audience.members]
    if not profiles:
        return JointList([])
    recommender = live_model.current().recommender
    sharer_ids = {sharer.pk for sharer in audience.sharers}
    secret = salted_hmac("joint list", str(sorted(member.pk for member in audience.members))).hexdigest()
    try:
        if not is_preset:
            groups.check_filters(recommender, profiles, filters)
        is_pointed = filters.only_films is not None and not is_preset
        top = groups.joint_top(
            recommender, profiles, n, filters, sharer_ids, int(secret, 16), fit, is_pointed=is_pointed
        )
        return JointList(top.tolist())
    except groups.TooNarrow:
        return JointList(
            [], "So few films are left that a joint list would show which of them each of you has seen."
        )


def has_library(members: Sequence[User]) -> bool:
    """Whether any of them can play a film on the media server."""
    return LibraryItem.objects.filter(user__in=members).exclude(film=None).exists()


def seen_by(audience: Audience, film_ids: Sequence[int]) -> defaultdict[int, list[str]]:
    """The names of the sharers who have seen each film."""
    names = defaultdict(list)
    theirs = {"user__in": audience.sharers, "film__in": film_ids}
    rated = Rating.objects.filter(**theirs).values_list("film", "user__username")
    marks = Mark.objects.filter(**theirs, kind=Mark.Kind.SEEN)
    for film_id, name in sorted({*rated, *marks.values_list("film", "user__username")}):
        names[film_id].append(name)
    return names
