from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.api.clients.base import ClientView, Strict, dataset_named
from recommender.api.fields import TextField, TruthField, checked
from recommender.models import DatasetKey
from recommender.services import clients


class KeySerializer(Strict):
    id = serializers.IntegerField(read_only=True)
    name = TextField(max_length=100, allow_blank=True, required=False, help_text="To know it by.")
    read_only = TruthField(source="is_read_only", required=False)  # type: ignore[assignment]
    created_at = serializers.DateTimeField(read_only=True)


class NewKeySerializer(KeySerializer):
    token = serializers.CharField()


class KeysSerializer(serializers.Serializer[None]):
    results = KeySerializer(many=True)


class ClientKeys(ClientView):
    permission_classes = [IsAdminUser]

    @extend_schema(operation_id="list_keys", responses=KeysSerializer)
    def get(self, request: Request, dataset: str) -> Response:
        """The set's keys, for staff."""
        return Response(
            {"results": KeySerializer(dataset_named(dataset).keys.order_by("pk"), many=True).data}
        )

    @extend_schema(operation_id="create_key", request=KeySerializer, responses={201: NewKeySerializer})
    def post(self, request: Request, dataset: str) -> Response:
        """Make a token that opens only this set, and the set too if it is new. It is shown only this once."""
        key = DatasetKey(**checked(KeySerializer, request.data))
        token = clients.create_key(dataset, key)
        return Response({**KeySerializer(key).data, "token": token}, status=201)


class ClientKey(ClientView):
    permission_classes = [IsAdminUser]

    @extend_schema(operation_id="revoke_key", responses={204: None})
    def delete(self, request: Request, dataset: str, key_id: int) -> Response:
        """Revoke a key."""
        get_object_or_404(dataset_named(dataset).keys, pk=key_id).delete()
        return Response(status=204)
