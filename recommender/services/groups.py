"""Groups of members who watch together."""

from typing import Any

from django.db import transaction
from django.db.models import Prefetch, QuerySet

from recommender.models import Group, User
from recommender.services.base.secrets import new_secret
from recommender.services.errors import Refusal

MOST_MEMBERS = 12
MOST_GROUPS = 50


def groups_of(user: User) -> QuerySet[Group]:
    members = Prefetch("members", User.objects.filter(is_active=True).order_by("username"))
    return Group.objects.filter(members=user).select_related("host").prefetch_related(members).order_by("-pk")


def groups_asking(user: User) -> QuerySet[Group]:
    """Those that they have not yet told whether what they have seen may be left out."""
    return user.watch_groups.exclude(answered=user).order_by("-pk")


def companions_of(user: User) -> QuerySet[User]:
    """The others in their groups."""
    others = User.objects.filter(watch_groups__members=user, is_active=True).exclude(pk=user.pk)
    return others.distinct().order_by("username")


@transaction.atomic
def start_group(host: User, name: str = "", *, leave_out_seen: bool | None = None) -> Group:
    if host.age_limit is not None:
        raise Refusal("An account with an age limit cannot host a group. Ask someone else to start one.")
    _check_room_for_another(host)
    group = Group.objects.create(name=name or "Film night", host=host, link=new_secret())
    group.members.add(host)
    if leave_out_seen is not None:
        answer(host, group, leave_out_seen=leave_out_seen)
    return group


def invited_by(link: str) -> QuerySet[Group]:
    return Group.objects.filter(link=link).exclude(link="")


@transaction.atomic
def join(user: User, link: str, *, leave_out_seen: bool | None = None) -> Group:
    group = invited_by(link).select_for_update().first()
    if group is None:
        raise Refusal("This link has been revoked. Ask for a new one.", field="link")
    if not group.members.contains(user):
        _check_room_for_another(user)
        if group.members.count() >= MOST_MEMBERS:
            raise Refusal(f"This group is full: it takes {MOST_MEMBERS} people.", field="link")
        group.members.add(user)
    if leave_out_seen is not None:
        answer(user, group, leave_out_seen=leave_out_seen)
    return group


@transaction.atomic
def set_link(user: User, group: Group, *, is_open: bool) -> None:
    """Replace or revoke the group's link. Those who have joined stay."""
    _lock_as_host(user, group)
    group.link = new_secret() if is_open else ""
    group.save(update_fields=["link"])


@transaction.atomic
def answer(user: User, group: Group, *, leave_out_seen: bool) -> None:
    """Let the group leave out what this member has seen, which tells the others what that is, or refuse.

    Either answer ends `share_seen`: those films are now to be left out, or kept private.
    """
    _agree(user, group, group.answered, True)
    _agree(user, group, group.consenters, leave_out_seen)
    group.sharers.remove(user)


def share_seen(user: User, group: Group, *, is_sharing: bool) -> None:
    """Let the group's list hold films that this member has seen and say so, or go back to their answer."""
    _agree(user, group, group.sharers, is_sharing)


def share_watchlist(user: User, group: Group, *, is_sharing: bool) -> None:
    """Let Tonight draw on this member's watchlist for the group's members, or stop."""
    _agree(user, group, group.watchlist_sharers, is_sharing)


@transaction.atomic
def _agree(user: User, group: Group, agreed: Any, is_sharing: bool) -> None:
    if Group.objects.select_for_update().get(pk=group.pk).members.contains(user) and is_sharing:
        agreed.add(user)
    else:
        agreed.remove(user)


def _take_out(user: User, group: Group) -> None:
    for people in (group.members, group.answered, group.consenters, group.sharers, group.watchlist_sharers):
        people.remove(user)
    group.film_lists.filter(owner=user).update(group=None)


@transaction.atomic
def remove_member(host: User, group: Group, username: str) -> User:
    """Take a member out, and replace an open link so that they cannot come back."""
    _lock_as_host(host, group)
    member = User.objects.named(username)
    if member is None or not group.members.contains(member):
        raise User.DoesNotExist
    if member == host:
        raise Refusal("To take yourself out, leave the group.")
    _take_out(member, group)
    set_link(host, group, is_open=bool(group.link))
    return member


@transaction.atomic
def leave(user: User, group: Group) -> None:
    """Take the user out. A group goes with its last member."""
    current = Group.objects.select_for_update().filter(pk=group.pk).first()
    if current is None:
        return
    _take_out(user, current)
    if current.members.filter(is_active=True).exists():
        _settle_host(current)
    else:
        current.delete()


def leave_all(user: User) -> None:
    for group in user.watch_groups.order_by("pk"):
        leave(user, group)


@transaction.atomic
def review_hosts(user: User) -> None:
    """For when a member's age limit has changed, and with it whether they may be a host."""
    theirs = Group.objects.filter(pk__in=user.watch_groups.values("pk"))
    for group in theirs.select_for_update().order_by("pk"):
        _settle_host(group)


def _settle_host(group: Group) -> None:
    """If the host is gone or has an age limit, the link ends and the earliest without one takes over."""
    places = Group.members.through.objects.filter(group=group, user__is_active=True, user__age_limit=None)
    able = list(places.order_by("pk").values_list("user", flat=True))
    if group.host_id not in able:
        Group.objects.filter(pk=group.pk).update(host=next(iter(able), None), link="")


def _check_room_for_another(user: User) -> None:
    if user.watch_groups.count() >= MOST_GROUPS:
        raise Refusal(f"You can be in {MOST_GROUPS} groups at once. Leave one first.")


def _lock_as_host(user: User, group: Group) -> None:
    group.refresh_from_db(fields=["host", "link"], from_queryset=Group.objects.select_for_update())
    if group.host_id != user.pk:
        raise Refusal("Only the group's host can do that.")
