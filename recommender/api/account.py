"""A member's account: tokens, preferences and connections."""

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import TextField, TruthField, checked
from recommender.http.requests import client_address, member
from recommender.models import Connection, User
from recommender.models.users import ALGORITHMS
from recommender.services import connections
from recommender.services.accounts import members, preferences, tokens
from recommender.services.errors import Refusal


class PasswordSerializer(serializers.Serializer[None]):
    password = TextField(max_length=1000, trim_whitespace=False)


class CredentialsSerializer(PasswordSerializer):
    username = TextField(max_length=150)
    name = TextField(max_length=100, allow_blank=True, default="", help_text="To know the token by.")


class TokenSerializer(serializers.Serializer[None]):
    token = serializers.CharField()


class ChoicesSerializer(serializers.Serializer[User]):
    algorithm = serializers.ChoiceField(list(ALGORITHMS), help_text="Used when a call names none.")


class MeSerializer(ChoicesSerializer):
    id = serializers.IntegerField()
    username = serializers.CharField()
    is_staff = serializers.BooleanField()


class Tokens(APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(request=CredentialsSerializer, responses={201: TokenSerializer})
    def post(self, request: Request) -> Response:
        """Make a new token. It is shown only this once. A member with no password uses the Account page."""
        given = checked(CredentialsSerializer, request.data)
        user = members.check_password(given["username"], given["password"], address=client_address(request))
        if user is None:
            raise Refusal("The username or password is wrong.")
        return Response({"token": tokens.create_token(user, given["name"])}, status=201)


class Me(APIView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """The caller."""
        return Response(MeSerializer(member(request)).data)

    @extend_schema(request=ChoicesSerializer, responses=MeSerializer)
    def patch(self, request: Request) -> Response:
        """Choose a method, for the site and the API alike."""
        members.choose_algorithm(member(request), checked(ChoicesSerializer, request.data)["algorithm"])
        return self.get(request)


class DeleteMe(APIView):
    @extend_schema(request=PasswordSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Delete the caller's account and all its data. A token alone is not enough."""
        user = member(request)
        if not user.has_usable_password():
            page = request.build_absolute_uri(reverse("delete-account"))
            raise Refusal(f"You have no password, so delete your account at {page}", field="password")
        password = checked(PasswordSerializer, request.data)["password"]
        if not members.check_password(user.username, password, address=client_address(request)):
            raise Refusal("That is not your password.", field="password")
        members.delete_account(user)
        return Response(status=204)


class PreferencesSerializer(serializers.Serializer[User]):
    languages = serializers.ListField(
        child=TextField(max_length=300), max_length=300, required=False, help_text="Empty for any."
    )
    hidden_genres = serializers.ListField(child=TextField(max_length=100), max_length=300, required=False)
    only_library = TruthField(required=False)
    age_limit = serializers.IntegerField(read_only=True, allow_null=True, help_text="Only staff can set it.")


class MyPreferences(APIView):
    @extend_schema(responses=PreferencesSerializer)
    def get(self, request: Request) -> Response:
        """What all the caller's lists keep to."""
        return Response(PreferencesSerializer(member(request)).data)

    @extend_schema(request=PreferencesSerializer, responses=PreferencesSerializer)
    def patch(self, request: Request) -> Response:
        """Change some of them."""
        preferences.set_preferences(member(request), **checked(PreferencesSerializer, request.data))
        return self.get(request)


class ConnectionSerializer(serializers.Serializer[Connection]):
    service = serializers.CharField(help_text="server (which is Jellyfin), plex or letterboxd.")
    state = serializers.CharField(help_text="linking, linked or broken.")
    account_name = serializers.CharField()
    is_busy = serializers.BooleanField(help_text="It is being linked or synced, or soon will be.")
    synced_at = serializers.DateTimeField(allow_null=True)
    problem = serializers.CharField(help_text="Empty when all is well.")


class MyConnections(APIView):
    @extend_schema(responses=ConnectionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's links to media servers, and the diary that they follow."""
        own = member(request).connections.order_by("service")
        return Response([ConnectionSerializer(connection).data for connection in own])


class SyncConnection(APIView):
    service = ""

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request) -> Response:
        """Have a connection synced now, in the background."""
        connections.sync_soon(member(request), self.service)
        return Response(status=202)
