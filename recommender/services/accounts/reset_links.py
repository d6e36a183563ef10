"""The tokens of links that set a new password. None is stored, and none outlives a promotion."""

from typing import Any

from django.contrib.auth.tokens import PasswordResetTokenGenerator

from recommender.models import User

# Plain staff's links have a salt of their own, Django's usual one, so that their use can be told.
PLAIN_STAFFS_TOKENS = PasswordResetTokenGenerator()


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
