"""Plain staff can get into a member's account. No way in that they may have outlives its promotion."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.exceptions import PermissionDenied
from django.db import transaction

from recommender.models import ApiToken, Feed, ProviderLink, User
from recommender.services.base import changes
from recommender.services.news import subscriptions

_PROMOTED = "This account has just been promoted. Ask an administrator for a reset link."
# Plain staff's links have a salt of their own, Django's usual one, so that their use can be told.
PLAIN_STAFFS_TOKENS = PasswordResetTokenGenerator()


def note_exposed(user: User) -> None:
    """Plain staff have chosen this member's password or email address, or a link of theirs was used."""
    if not User.objects.filter(pk=user.pk, is_staff=False, is_superuser=False).update(is_exposed=True):
        raise PermissionDenied(_PROMOTED)
    user.is_exposed = True


def secure(user: User, *, keep_email: bool = False) -> bool:
    """Call this as a member gains a rank. Returns whether they now need a reset link to sign in.

    Whoever got in could have changed the password again, or added another way in, so all of them end.
    """
    changes.require_lock("accounts")
    if not User.objects.filter(pk=user.pk, is_exposed=True).update(is_exposed=False):
        return False
    user.is_exposed = False
    user.set_unusable_password()  # Which ends their sessions too.
    user.email = user.email if keep_email else ""
    user.save(update_fields=["password", "email"])
    subscriptions.stop(user)
    for way_in in (ApiToken, Feed, ProviderLink):
        way_in.objects.filter(user=user).delete()
    return True


@contextmanager
def adding_a_way_in(user: User) -> Iterator[None]:
    """A transaction that is refused if the account has been secured since this request read it."""
    with transaction.atomic():
        still_exposed = User.objects.select_for_update(no_key=True).filter(pk=user.pk, is_exposed=True)
        if user.is_exposed and not still_exposed.exists():
            raise PermissionDenied(_PROMOTED)
        yield


class ResetTokens(PasswordResetTokenGenerator):
    """Makes the tokens of mail and of superusers, and checks plain staff's too."""

    key_salt = "recsite reset link"

    def check_token(self, user: Any, token: str | None) -> bool:
        return super().check_token(user, token) or is_plain_staffs(user, token)

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return f"{super()._make_hash_value(user, timestamp)} {user.is_staff} {user.is_superuser}"


TOKENS = ResetTokens()


def is_plain_staffs(user: User, token: str | None) -> bool:
    """Whether plain staff made this token, and may still manage its account."""
    return PLAIN_STAFFS_TOKENS.check_token(user, token) and not user.has_rank
