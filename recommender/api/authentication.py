from typing import Any

from django.contrib.auth.models import AnonymousUser
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from recommender.models import DatasetKey, User
from recommender.services import clients
from recommender.services.accounts import tokens
from recommender.services.base import throttles

Caller = tuple[User, None] | tuple[AnonymousUser, DatasetKey]


def key_of(request: Request) -> DatasetKey | None:
    return request.auth if isinstance(request.auth, DatasetKey) else None


class HashedTokenAuthentication(TokenAuthentication):
    """A data set's key is left in `request.auth`, and is nobody's."""

    def authenticate(self, request: Request) -> Caller | None:
        """A token may also come bare, as the API browser sends one that is pasted into it."""
        header = request.headers.get("Authorization", "").strip()
        return self.authenticate_credentials(header) if header.isalnum() else super().authenticate(request)

    def authenticate_credentials(self, key: str) -> Caller:
        if user := tokens.look_up(key):
            return user, None
        if dataset_key := clients.key_for(key):
            return AnonymousUser(), dataset_key
        raise AuthenticationFailed("This token is wrong, or has been revoked.")


class HashedTokenScheme(OpenApiAuthenticationExtension):
    target_class = HashedTokenAuthentication
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "Paste your token or a data set's key, with or without `Token ` before it.",
        }


class MemberRateThrottle(BaseThrottle):
    def allow_request(self, request: Any, view: Any) -> bool:
        if key := key_of(request):
            throttles.spend_key_call(key)
        elif request.user.is_authenticated:
            throttles.spend_api_call(request.user)
        return True
