from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.api.fields import TextField, WholeNumberField, checked, checked_query
from recommender.models import Film
from recommender.models.films import FIRST_YEAR, LAST_YEAR
from recommender.services import additions, browsing, cards, recommendations


class FilmSerializer(serializers.Serializer[Film]):
    id = serializers.IntegerField()
    title = serializers.CharField()
    year = serializers.IntegerField(allow_null=True)
    genres = serializers.ListField(child=serializers.CharField())
    imdb_id = serializers.CharField(allow_null=True)
    tmdb_id = serializers.IntegerField(allow_null=True)
    outside_id = serializers.CharField(
        required=False, allow_null=True, help_text="In calls that name a data set."
    )

    def to_representation(self, instance: Film) -> Any:
        return cards.card_of(instance)


class FilmsSerializer(serializers.Serializer[None]):
    results = FilmSerializer(many=True)


class SearchQuery(serializers.Serializer[None]):
    search = serializers.CharField(max_length=browsing.LONGEST_SEARCH, allow_blank=True, default="")
    genre = serializers.CharField(max_length=100, allow_blank=True, default="")
    decade = serializers.IntegerField(
        min_value=0, max_value=LAST_YEAR, required=False, help_text="Such as 1990."
    )


class LengthQuery(serializers.Serializer[None]):
    n = serializers.IntegerField(
        min_value=1, max_value=recommendations.LONGEST, default=recommendations.USUAL_LENGTH
    )


class NewFilmSerializer(serializers.Serializer[None]):
    title = TextField(max_length=300)
    year = WholeNumberField(min_value=FIRST_YEAR, max_value=LAST_YEAR)
    genres = serializers.ListField(child=TextField(max_length=100), max_length=20, required=False)


def film_for(request: Request, movie_id: int) -> Film:
    return get_object_or_404(Film.objects.visible_to(caller(request)), pk=movie_id)


@extend_schema_view(get=extend_schema(parameters=[SearchQuery]))
class FilmList(generics.ListAPIView[Film]):
    """Search the catalogue: an exact title first, then the most rated."""

    serializer_class = FilmSerializer

    def get_queryset(self) -> QuerySet[Film]:
        query = checked_query(SearchQuery, self.request)
        return browsing.search(Film.objects.visible_to(caller(self.request)), query.pop("search"), **query)


class AddFilm(APIView):
    @extend_schema(request=NewFilmSerializer, responses=FilmSerializer)
    def post(self, request: Request) -> Response:
        """Add a film that the catalogue lacks. If it is there after all, this returns that one."""
        return Response(
            cards.card_of(additions.add_film(caller(request), **checked(NewFilmSerializer, request.data)))
        )


class FilmDetail(APIView):
    @extend_schema(responses=FilmSerializer)
    def get(self, request: Request, movie_id: int) -> Response:
        """One film."""
        return Response(cards.card_of(film_for(request, movie_id)))


class SimilarFilms(APIView):
    @extend_schema(parameters=[LengthQuery], responses=FilmsSerializer)
    def get(self, request: Request, movie_id: int) -> Response:
        """Films like this one. The list is the same for everyone."""
        similar = recommendations.similar_to(
            film_for(request, movie_id), **checked_query(LengthQuery, request)
        )
        return Response({"results": cards.cards_in_order(similar)})
