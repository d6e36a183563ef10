from datetime import datetime

from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.api.clients.base import MOST_ROWS, ChangedSerializer, ClientView, Strict, checked_id
from recommender.api.fields import NewIdField, OutsideIdField, StarsField, checked
from recommender.formats.datasets.cells import USER_LIST
from recommender.models import User
from recommender.models.users import ALGORITHMS
from recommender.services import clients
from recommender.services.accounts import members


class ClientUserSerializer(Strict):
    outside_id = serializers.CharField(read_only=True)
    algorithm = serializers.ChoiceField(list(ALGORITHMS), required=False)


class ClientRatingSerializer(Strict):
    user = NewIdField(USER_LIST)
    movie = OutsideIdField()
    rating = StarsField(allow_null=True, help_text="Null removes the rating.")
    rated_at = serializers.DateTimeField(
        required=False, help_text="Now, by default. A later rating or removal is kept."
    )

    def validate_rated_at(self, when: datetime) -> datetime:
        if when.year < 1970:
            raise serializers.ValidationError("A rating's date is from 1970 on.")
        return min(when, timezone.now())  # One from the future would outrank every later rating.


class BulkSerializer(Strict):
    ratings = serializers.ListField(child=ClientRatingSerializer(), max_length=MOST_ROWS)


def _rater(dataset: str, outside_id: str) -> User:
    return get_object_or_404(User, dataset__name=dataset, dataset__ready=True, outside_id=outside_id)


class ClientUser(ClientView):
    @extend_schema(operation_id="get_user", responses=ClientUserSerializer)
    def get(self, request: Request, dataset: str, outside_id: str) -> Response:
        """One of the set's users."""
        return Response({"outside_id": outside_id, "algorithm": _rater(dataset, outside_id).algorithm})

    @extend_schema(operation_id="put_user", request=ClientUserSerializer, responses=ClientUserSerializer)
    def put(self, request: Request, dataset: str, outside_id: str) -> Response:
        """Create a user, or change their method."""
        clients.put_rater(dataset, checked_id(outside_id), **checked(ClientUserSerializer, request.data))
        return self.get(request, dataset, outside_id)

    @extend_schema(operation_id="delete_user", responses={204: None})
    def delete(self, request: Request, dataset: str, outside_id: str) -> Response:
        """Delete a user, with their ratings and events."""
        clients.client_dataset(dataset)
        members.delete_users(User.objects.filter(pk=_rater(dataset, outside_id).pk))
        return Response(status=204)


class ClientRatings(ClientView):
    @extend_schema(operation_id="send_ratings", request=BulkSerializer, responses=ChangedSerializer)
    def post(self, request: Request, dataset: str) -> Response:
        """Write ratings, all or nothing. Errors name their rows. Users are created as they are met."""
        rows = checked(BulkSerializer, request.data)["ratings"]
        now = timezone.now()
        given = [
            clients.ClientRating(row["user"], row["movie"], row["rating"], row.get("rated_at", now))
            for row in rows
        ]
        return Response({"changed": clients.write_ratings(dataset, given)})
