from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.services import taste


class ShareSerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    ratings = serializers.IntegerField()
    average = serializers.FloatField(allow_null=True)
    yours = serializers.FloatField(help_text="The share of the caller's ratings, from 0 to 1.")
    everyones = serializers.FloatField(allow_null=True, help_text="Null on a site with five raters or fewer.")


class TasteSerializer(serializers.Serializer[None]):
    spread = serializers.ListField(
        child=serializers.IntegerField(), help_text="Ratings at 0.5, 1, … 5 stars."
    )
    genres = ShareSerializer(many=True)
    decades = ShareSerializer(many=True)


class MyTaste(APIView):
    @extend_schema(responses=TasteSerializer)
    def get(self, request: Request) -> Response:
        """The caller's ratings by stars, genre and decade."""
        spread, genres, decades = taste.taste_of(caller(request))
        return Response({"spread": spread.counts, "genres": genres, "decades": decades})
