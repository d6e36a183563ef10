from typing import Any, cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.api.fields import TextField, checked_query
from recommender.api.films import FilmSerializer, FilmsSerializer, LengthQuery
from recommender.engine.filters import DEEPEST
from recommender.models import User
from recommender.models.films import FIRST_YEAR, LAST_YEAR
from recommender.models.users import ALGORITHMS
from recommender.services import cards, recommendations
from recommender.services.changes import Stamps


class RecommendationSerializer(serializers.Serializer[None]):
    movie = FilmSerializer()
    predicted_rating = serializers.FloatField()
    because = FilmSerializer(many=True, help_text="Films that the user liked and that raised the score.")


class TopListSerializer(serializers.Serializer[None]):
    model_version = serializers.IntegerField(allow_null=True, help_text="Null before the first build.")
    results = RecommendationSerializer(many=True)


class FilterQuery(LengthQuery):
    genre = serializers.ListField(
        child=TextField(max_length=100), max_length=50, required=False, help_text="Any of these."
    )
    exclude_genre = serializers.ListField(
        child=TextField(max_length=100), max_length=50, required=False, help_text="None of these."
    )
    year_from = serializers.IntegerField(min_value=FIRST_YEAR, max_value=LAST_YEAR, required=False)
    year_to = serializers.IntegerField(min_value=FIRST_YEAR, max_value=LAST_YEAR, required=False)
    gems = serializers.IntegerField(
        min_value=0, max_value=DEEPEST, required=False, help_text="Higher is less known."
    )


class TopQuery(FilterQuery):
    algorithm = serializers.ChoiceField(
        list(ALGORITHMS), required=False, help_text="By default, the member's choice."
    )


def top_list_for(user: User, request: Request, stamps: Stamps | None = None) -> recommendations.TopList:
    # Setting up the checks takes longer than reading a cached list, so the commonest calls go without.
    is_plain = request.META.get("QUERY_STRING", "") in ("", "n=10")
    query: dict[str, Any] = {"n": 10} if is_plain else checked_query(TopQuery, request)
    n, algorithm = query.pop("n"), query.pop("algorithm", None)
    filters = recommendations.filters_from(**query)
    return recommendations.top_list(user, n, algorithm=algorithm, filters=filters, stamps=stamps)


class MyRecommendations(APIView):
    @extend_schema(parameters=[TopQuery], responses=TopListSerializer)
    def get(self, request: Request) -> Response:
        """The caller's top films, best first. It never holds one that they have rated, seen or dismissed."""
        return Response(top_list_for(caller(request), request, cast(Stamps | None, request.auth)))


class MyNewFilms(APIView):
    @extend_schema(parameters=[LengthQuery], responses=FilmsSerializer)
    def get(self, request: Request) -> Response:
        """New and little-rated films, by how well their genres suit the caller and by their few ratings."""
        films = recommendations.fresh_for(caller(request), **checked_query(LengthQuery, request))
        return Response({"results": cards.cards_in_order(films)})
