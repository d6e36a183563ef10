"""Watching together. A party's list says nothing of what any one member thinks of a film."""

from django.db import transaction
from django.db.models import QuerySet

from recommender.engine.filters import Filters
from recommender.engine.together import joint_top
from recommender.models import Party, User
from recommender.services import accounts, serving
from recommender.services.errors import Refusal
from recommender.services.profiles import profile_of

MOST_MEMBERS = 12
MOST_PARTIES = 50


def parties_of(user: User) -> QuerySet[Party]:
    return Party.objects.filter(members=user).prefetch_related("members").order_by("-pk")


@transaction.atomic
def start_party(host: User, name: str = "") -> Party:
    if parties_of(host).count() >= MOST_PARTIES:
        raise Refusal(f"You can be in {MOST_PARTIES} groups at once. Leave one first.")
    party = Party.objects.create(name=name or "Film night", host=host, link=accounts.new_secret())
    party.members.add(host)
    return party


def invited_by(link: str) -> QuerySet[Party]:
    return Party.objects.filter(link=link).exclude(link="")


@transaction.atomic
def join(user: User, link: str) -> Party:
    party = invited_by(link).select_for_update().first()
    if party is None:
        raise Refusal("This link has been revoked. Ask for a new one.", field="link")
    if party.members.exclude(pk=user.pk).count() >= MOST_MEMBERS:
        raise Refusal(f"This group is full: it takes {MOST_MEMBERS} people.", field="link")
    party.members.add(user)
    return party


def set_link(user: User, party: Party, *, is_open: bool) -> None:
    """Either way the old link stops working. Those who have joined stay."""
    if party.host_id != user.pk:
        raise Refusal("Only whoever started the group can change its link.")
    party.link = accounts.new_secret() if is_open else ""
    party.save(update_fields=["link"])


@transaction.atomic
def leave(user: User, party: Party) -> None:
    party.members.remove(user)
    Party.objects.filter(pk=party.pk, host=user).update(host=None, link="")
    Party.objects.filter(pk=party.pk, members=None).delete()


def joint_list(party: Party, n: int, filters: Filters | None = None) -> list[int]:
    profiles = [profile_of(member) for member in party.members.all()]
    return joint_top(serving.current().recommender, profiles, n, filters).tolist() if profiles else []
