from typing import Any, cast

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from recommender.models import User
from recommender.services import tokens
from recommender.services.changes import Stamps


class HashedTokenAuthentication(TokenAuthentication):
    """Leaves the caller's stamps in `request.auth`."""

    def authenticate_credentials(self, key: str) -> tuple[User, Stamps]:
        if found := tokens.look_up(key):
            return found
        raise AuthenticationFailed("This token is wrong, or has been revoked.")


class HashedTokenScheme(OpenApiAuthenticationExtension):
    target_class = HashedTokenAuthentication
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "`Token <token>`"}


def caller(request: Request) -> User:
    return cast(User, request.user)
