"""Making, sharing and deleting a list. Only its owner may."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Q, QuerySet

from recommender.formats.history.entries import storable
from recommender.formats.history.notes import as_note
from recommender.models import FilmList, Group, User
from recommender.services.base import changes
from recommender.services.errors import Refusal

MOST_LISTS = 1000
LONGEST_NAME, LONGEST_DESCRIPTION = 200, 20_000
NOT_THEIR_GROUP = "You can share a list only with a group that you are in."


def lists_of(user: User) -> QuerySet[FilmList]:
    """Their own, and those that are shared with one of their groups, newest first."""
    is_shared = Q(group__in=user.watch_groups.values("pk"), owner__is_active=True)
    return FilmList.objects.filter(Q(owner=user) | is_shared).order_by("-pk")


def make_list(user: User, name: str, description: str = "", group: Group | None = None) -> FilmList:
    with changes.member_write(user):
        if user.film_lists.count() >= MOST_LISTS:
            raise Refusal(f"You can keep {MOST_LISTS:,} lists. Delete one first.")
        _hold_their_place(user, group)
        return user.film_lists.create(group=group, **_checked(name=name, description=description))


def change_list(user: User, list_id: int, **fields: Any) -> FilmList:
    """Set only those of `name`, `description` and `group` that are given."""
    with changes.member_write(user):
        _hold_their_place(user, fields.get("group"))
        with changing(user, list_id, as_owner=True) as film_list:
            FilmList.objects.filter(pk=list_id).update(**_checked(**fields))
            film_list.refresh_from_db()
            return film_list


def delete_list(user: User, list_id: int) -> None:
    with changing(user, list_id, as_owner=True) as film_list:
        film_list.delete()


@contextmanager
def changing(user: User, list_id: int, *, as_owner: bool = False) -> Iterator[FilmList]:
    """A transaction in which nobody else changes the list. One that they may not see does not exist."""
    with changes.member_write(user):
        film_list = lists_of(user).select_for_update(of=["self"]).get(pk=list_id)
        if as_owner and film_list.owner_id != user.pk:
            raise Refusal("Only the list's owner can do that.")
        yield film_list


def _checked(**fields: Any) -> dict[str, Any]:
    """With spaces for the characters that cannot be stored or shown."""
    for field, tidied, longest in [
        ("name", storable, LONGEST_NAME),
        ("description", as_note, LONGEST_DESCRIPTION),
    ]:
        if field in fields:
            fields[field] = tidied(fields[field]).strip()
            if len(fields[field]) > longest:
                raise Refusal(f"A list's {field} can have up to {longest:,} characters.", field=field)
    if fields.get("name") == "":
        raise Refusal("Give the list a name.", field="name")
    return fields


def _hold_their_place(user: User, group: Group | None) -> None:
    """Leaving a group takes their lists out of it, so they must not leave while one is being shared."""
    held = Group.objects.select_for_update().filter(pk=group.pk).first() if group else None
    if group and not (held and held.members.contains(user)):
        raise Refusal(NOT_THEIR_GROUP, field="group")
