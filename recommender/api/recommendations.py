from typing import cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.api.fields import checked_query
from recommender.api.films import FilmSerializer, LengthQuery
from recommender.models.users import ALGORITHMS
from recommender.services import recommendations
from recommender.services.changes import Stamps


class RecommendationSerializer(serializers.Serializer[None]):
    movie = FilmSerializer()
    predicted_rating = serializers.FloatField()
    because = FilmSerializer(many=True, help_text="Films that the user liked and that raised the score.")


class TopListSerializer(serializers.Serializer[None]):
    model_version = serializers.IntegerField(allow_null=True, help_text="Null before the first build.")
    results = RecommendationSerializer(many=True)


class TopQuery(LengthQuery):
    algorithm = serializers.ChoiceField(
        list(ALGORITHMS), required=False, help_text="By default, the member's choice."
    )


class MyRecommendations(APIView):
    @extend_schema(parameters=[TopQuery], responses=TopListSerializer)
    def get(self, request: Request) -> Response:
        """The caller's top films, best first. It never holds a film that they have rated."""
        query, stamps = checked_query(TopQuery, request), cast(Stamps | None, request.auth)
        return Response(recommendations.top_list(caller(request), **query, stamps=stamps))
