from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.api.fields import StarsField, checked
from recommender.api.films import FilmSerializer, film_for
from recommender.models import Rating
from recommender.services import ratings


class StarsSerializer(serializers.Serializer[None]):
    rating = StarsField()


class RatingSerializer(serializers.Serializer[Rating]):
    movie = FilmSerializer(source="film")
    rating = StarsField(source="stars")
    rated_at = serializers.DateTimeField(allow_null=True)


class MyRatings(generics.ListAPIView[Rating]):
    """The caller's ratings, latest first."""

    serializer_class = RatingSerializer

    def get_queryset(self) -> QuerySet[Rating]:
        return ratings.ratings_of(caller(self.request))


class MyRating(APIView):
    @extend_schema(request=StarsSerializer, responses=RatingSerializer)
    def put(self, request: Request, movie_id: int) -> Response:
        """Rate a film, or change the rating."""
        stars = checked(StarsSerializer, request.data)["rating"]
        return Response(
            RatingSerializer(ratings.rate(caller(request), film_for(request, movie_id), stars)).data
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, movie_id: int) -> Response:
        """Remove the rating, if there is one."""
        ratings.unrate(caller(request), film_for(request, movie_id))
        return Response(status=204)
