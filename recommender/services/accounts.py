"""Signing up, signing in and leaving."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.auth import authenticate
from django.contrib.auth.tokens import default_token_generator
from django.contrib.contenttypes.models import ContentType
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from recommender.models import Invitation, Party, Rating, User
from recommender.models.users import ALGORITHMS
from recommender.services import additions, changes, throttles
from recommender.services.errors import Refusal

INVITATION_LIFETIME = timedelta(days=7)
SPENT_INVITATION = "This invitation has expired or has been used. Ask for a new one."


def new_secret() -> str:
    return secrets.token_hex(20)


def digest(secret: str) -> str:
    """Secrets are long and random, so a quick hash keeps them safe and is cheap to check."""
    return hashlib.sha256(secret.encode()).hexdigest()


def check_password(username: str, password: str, *, address: str) -> User | None:
    """The one place where a password is tried. Only failures count towards the throttle."""
    subjects = (
        (throttles.SIGN_IN_PAIR, f"{address} {username}"),
        (throttles.SIGN_IN_NAME, username),
        (throttles.SIGN_IN_ADDRESS, address),
    )
    throttles.spend(*subjects)
    user = authenticate(username=username, password=password)
    if user:
        throttles.refund(*subjects)
    return user


def invite(invitation: Invitation) -> str:
    """Save a new invitation, and return the path of its link, which is not stored."""
    secret = new_secret()
    invitation.digest, invitation.expires_at = digest(secret), timezone.now() + INVITATION_LIFETIME
    invitation.save()
    return reverse("invitation", args=[secret])


def check_may_sign_up(invitation: str) -> None:
    if settings.SIGNUP == "closed":
        raise Refusal("This site is not taking new members.")
    if settings.SIGNUP == "invite" and not invitation:
        raise Refusal("This site is by invitation. Ask whoever runs it for a link.")
    if settings.SIGNUP == "invite" and not _invitations(invitation).exists():
        raise Refusal(SPENT_INVITATION)


def sign_up(user: User, *, invitation: str = "") -> None:
    check_may_sign_up(invitation)
    try:
        with transaction.atomic():
            spent, _ = _invitations(invitation).delete()
            if settings.SIGNUP == "invite" and not spent:  # Someone else got in with it just now.
                raise Refusal(SPENT_INVITATION)
            user.save()
    except IntegrityError:
        raise Refusal("A user with that username already exists.") from None


def set_email(user: User, email: str) -> None:
    user.email = email
    user.save(update_fields=["email"])


def choose_algorithm(user: User, algorithm: str) -> None:
    if algorithm not in ALGORITHMS:
        raise Refusal(f"Choose one of {', '.join(ALGORITHMS)}.", field="algorithm")
    user.algorithm = algorithm
    user.save(update_fields=["algorithm"])


def reset_path(user: User) -> str:
    """A link that sets a new password once, for staff to hand out."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[uid, default_token_generator.make_token(user)])


@transaction.atomic
def delete_users(users: QuerySet[User]) -> None:
    """Builds hold a copy of the ratings, so a member's leaving calls for a new one at once."""
    Party.objects.filter(host__in=users).update(link="")
    has_members = users.filter(dataset=None).exists()
    _, deleted = users.delete()
    Party.objects.filter(members=None).delete()
    additions.drop_unheld()
    if ratings := deleted.get(Rating._meta.label, 0):
        changes.request_rebuild(ratings=ratings, urgent=has_members)


@transaction.atomic
def delete_account(user: User) -> None:
    if user.is_superuser and not User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk):
        raise Refusal("You are this site's only administrator. Make another one first.")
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
    found = found or list(User.objects.members().filter(username__iexact=name))
    found = found or list(raters.filter(outside_id=name))
    if not found:
        raise Refusal(f"No user is called {name!r}. Give a username, or a data set's user id.")
    if len(found) > 1:
        choices = " or ".join(f"{user.dataset}:{user.outside_id}" for user in found)
        raise Refusal(f"Several data sets have a user {name!r}. Write {choices}.")
    return found[0]


def _invitations(secret: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())
