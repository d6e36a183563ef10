"""How much of a list a member has seen."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Count, Q

from recommender.models import FilmList, Mark, User
from recommender.services.film_lists.entries import shown_on


class Progress(NamedTuple):
    count: int = 0  # type: ignore[assignment]
    seen: int = 0


def progress_of(user: User, lists: Collection[FilmList]) -> dict[int, Progress]:
    """By each list's id, in two queries. Only the films that this member may see are counted."""
    progress = {film_list.pk: Progress() for film_list in lists}
    marks = user.marks.filter(kind__in=[Mark.Kind.SEEN, Mark.Kind.LIKED])
    is_seen = Q(film__in=user.ratings.values("film")) | Q(film__in=marks.values("film"))
    by_list = shown_on(user, lists).order_by().values_list("film_list")
    counts = by_list.annotate(count=Count("film"), seen=Count("film", filter=is_seen))
    return progress | {list_id: Progress(count, seen) for list_id, count, seen in counts}
