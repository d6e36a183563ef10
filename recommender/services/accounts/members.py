"""Signing up, signing in and leaving."""

from datetime import timedelta

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.auth import authenticate
from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from recommender.models import Dataset, Event, Invitation, Rating, User
from recommender.models.users import ALGORITHMS, NAME_TAKEN

# `connections` is imported only in the functions that use it. It brings in the libraries for HTTP and for
# matching titles, which a command that only looks a member up should not wait for.
from recommender.services import groups
from recommender.services.accounts import feeds, promotions
from recommender.services.base import changes, throttles
from recommender.services.base.secrets import digest, new_secret
from recommender.services.errors import Refusal
from recommender.services.histories import additions
from recommender.services.news import subscriptions

INVITATION_LIFETIME = timedelta(days=7)
SPENT_INVITATION = "This invitation has expired or has been used. Ask for a new one."


def check_password(username: str, password: str, *, address: str) -> User | None:
    """The one place where a password is tried. Only failures count towards the throttle."""
    owner = User.objects.named(username)
    # Guesses count against one password, so setting another lifts the lock at every address.
    target = f"{username} {owner.password if owner else ''}"
    subjects = (
        (throttles.SIGN_IN_PAIR, f"{address} {target}"),
        (throttles.SIGN_IN_NAME, target),
        (throttles.SIGN_IN_ADDRESS, address),
    )
    throttles.spend(*subjects)
    user = authenticate(username=username, password=password)
    if user:
        throttles.refund(*subjects)
    return user


def set_password(user: User, password: str | None, *, end_access: bool = True) -> None:
    """With None, no password signs them in."""
    user.set_password(password)
    with promotions.adding_a_way_in(user):
        user.save(update_fields=["password"])
        if end_access:
            end_programs_access(user)


def end_programs_access(user: User) -> None:
    """Revoke the tokens and the feed, which whoever knew the old password may have made."""
    user.tokens.all().delete()
    feeds.revoke_feed(user)


def can_invite() -> bool:
    return settings.SIGNUP != "closed"


def invite(invitation: Invitation) -> str:
    """Save a new invitation, and return the path of its link, which is not stored."""
    if not can_invite():
        raise Refusal("This site is closed to new members, so an invitation would not work.")
    secret = new_secret()
    invitation.digest = digest(secret)
    invitation.expires_at = timezone.now() + INVITATION_LIFETIME
    invitation.save()
    return reverse("invitation", args=[secret])


def check_may_sign_up(invitation: str) -> None:
    if settings.SIGNUP == "closed":
        raise Refusal("This site is not taking new members.")
    if settings.SIGNUP == "invite" and not invitation:
        raise Refusal("This site is by invitation. Ask whoever runs it for a link.")
    if settings.SIGNUP == "invite" and not _invitations(invitation).exists():
        raise Refusal(SPENT_INVITATION)


@changes.account_write()
def sign_up(user: User, *, invitation: str = "") -> None:
    check_may_sign_up(invitation)
    if user.is_name_taken():
        raise Refusal(NAME_TAKEN)
    _invitations(invitation).delete()
    user.save()


def set_email(user: User, email: str) -> None:
    with promotions.adding_a_way_in(user):
        if email != user.email:
            subscriptions.stop(user)
        user.email = email
        user.save(update_fields=["email"])


def choose_algorithm(user: User, algorithm: str) -> None:
    from recommender.services import connections  # Imported late: see the note at the top of this file.

    if algorithm not in ALGORITHMS:
        raise Refusal(f"Choose one of {', '.join(ALGORITHMS)}.", field="algorithm")
    user.algorithm = algorithm
    user.save(update_fields=["algorithm"])
    connections.refill_playlist(user)


def apply_age_limit(user: User) -> None:
    """Bring their groups, links and playlist into line with a limit that was just set, changed or lifted."""
    from recommender.services import connections  # Imported late: see the note at the top of this file.

    connections.end_parents_links(user)
    groups.review_hosts(user)
    connections.refill_playlist(user)


def reset_path(user: User, *, by_plain_staff: bool = False) -> str:
    """A link that sets a new password once, for staff to hand out."""
    tokens = promotions.PLAIN_STAFFS_TOKENS if by_plain_staff else promotions.TOKENS
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[uid, tokens.make_token(user)])


def check_an_administrator_stays(leaving: QuerySet[User]) -> None:
    """Raise a `Refusal` if these users include every administrator."""
    changes.require_lock("accounts")
    administrators = User.objects.administrators()
    if administrators.exists() and not administrators.exclude(pk__in=leaving.values("pk")).exists():
        raise Refusal("That would take away this site's only administrator. Make another one first.")


@changes.account_write()
def delete_users(users: QuerySet[User]) -> None:
    """Delete users, and the ratings that builds hold of members among them."""
    from recommender.services import connections  # Imported late: see the note at the top of this file.

    check_an_administrator_stays(users)
    members = list(users.filter(dataset=None))
    # Before any row goes: a write that is under way for one of them would wait for it, and this for that.
    with changes.film_removal() if members else changes.rater_write():
        their_sets = Dataset.objects.filter(pk__in=users.values("dataset")).order_by("pk")
        set_ids = [dataset.pk for dataset in their_sets.select_for_update(no_key=True)]
        for member in members:
            groups.leave_all(member)
        connections.unlink_all(users)
        _, deleted = users.delete()
        if members:
            additions.delete_abandoned_films()
    # Even for a member with no ratings left: a build may hold those that they removed.
    lost = sum(deleted.get(model._meta.label, 0) for model in (Rating, Event))
    changes.request_rebuild(ratings=lost * bool(members), urgent=bool(members))
    changes.request_rebuilds(set_ids, ratings=lost)


@changes.account_write()
def delete_account(user: User) -> None:
    kind = ContentType.objects.get_for_model(User)
    LogEntry.objects.filter(content_type=kind, object_id=str(user.pk)).delete()  # It holds their name.
    delete_users(User.objects.filter(pk=user.pk))


def find_member(username: str) -> User:
    user = find_user(username)
    if not user.is_member:
        raise Refusal(f"{username!r} is one of a data set's raters, not a member.")
    return user


def find_user(name: str) -> User:
    """By username, by a data set's user id, or as `data set:id`."""
    name = "".join(c if c.isprintable() else "?" for c in name)
    raters = User.objects.filter(dataset__ready=True).select_related("dataset")
    dataset, _, outside_id = name.partition(":")
    found = list(raters.filter(dataset__name=dataset, outside_id=outside_id)) if outside_id else []
    if not found and (member := User.objects.named(name)):
        return member
    found = found or list(raters.filter(outside_id=name))
    if not found:
        raise Refusal(f"No user is called {name!r}. Give a username, or a data set's user id.")
    if len(found) > 1:
        choices = " or ".join(f"{user.dataset}:{user.outside_id}" for user in found)
        raise Refusal(f"Several data sets have a user {name!r}. Write {choices}.")
    return found[0]


def _invitations(secret: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
