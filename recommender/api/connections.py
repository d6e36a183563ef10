from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.http.requests import member
from recommender.models import Connection
from recommender.services.library import connections


class ConnectionSerializer(serializers.Serializer[Connection]):
    service = serializers.CharField(help_text="server or letterboxd.")
    state = serializers.CharField(help_text="linking, linked or broken.")
    account_name = serializers.CharField()
    is_busy = serializers.BooleanField(help_text="It is being linked or synced, or soon will be.")
    synced_at = serializers.DateTimeField(allow_null=True)
    problem = serializers.CharField(help_text="Empty when all is well.")


class MyConnections(APIView):
    @extend_schema(responses=ConnectionSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's link to the media server, and the diary that they follow."""
        own = member(request).connections.order_by("service")
        return Response([ConnectionSerializer(connection).data for connection in own])


class SyncConnection(APIView):
    service = ""

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request) -> Response:
        """Have a connection synced now, in the background."""
        connections.sync_soon(member(request), self.service)
        return Response(status=202)
