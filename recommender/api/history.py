"""A member's ratings and marks, and what they say of their taste."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import StarsField, checked_query, shared_instance
from recommender.api.films import FilmSerializer
from recommender.http.requests import film_for, member
from recommender.models import Rating
from recommender.services.base import changes
from recommender.services.browsing import pick_results, taste
from recommender.services.histories import marks, ratings
from recommender.services.recommending import lists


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
        return ratings.ratings_of(member(self.request))


class MyRating(APIView):
    @extend_schema(request=StarsSerializer, responses=RatingSerializer)
    def put(self, request: Request, movie_id: int) -> Response:
        """Rate a film, or change the rating."""
        stars = shared_instance(StarsSerializer).run_validation(request.data)["rating"]
        user = member(request)
        with changes.member_write(user):  # So that the answer is this rating, and not the next one.
            film = film_for(request, movie_id)
            said = ratings.rate(user, film, stars)
            rated_at = said.said_at if said else user.ratings.get(film=film).rated_at
        rating = Rating(film=film, stars=stars, rated_at=rated_at)
        return Response(shared_instance(RatingSerializer).to_representation(rating))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, movie_id: int) -> Response:
        """Remove the rating, if there is one."""
        ratings.unrate(member(request), film_for(request, movie_id))
        return Response(status=204)


class MarkSerializer(serializers.Serializer[Any]):
    movie = FilmSerializer(source="film")
    marked_at = serializers.DateTimeField(allow_null=True)


class OrderQuery(serializers.Serializer[None]):
    sort = serializers.ChoiceField(marks.ORDERS, default="latest", help_text="`best` suits the caller most.")


class MyMarks(generics.GenericAPIView[Any]):
    serializer_class = MarkSerializer
    kind = ""

    @extend_schema(parameters=[OrderQuery], responses=MarkSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The films that the caller has marked so."""
        user = member(request)
        order = checked_query(OrderQuery, request)["sort"]
        ids: Sequence[Any] = self.paginate_queryset(lists.marked_films(user, self.kind, order)) or []  # type: ignore[arg-type]
        on_page = marks.marks_of(user, self.kind).filter(film__in=ids).select_related("film")
        mark_of = {mark.film_id: mark for mark in on_page}
        in_order = [mark_of[film_id] for film_id in ids if film_id in mark_of]
        return self.get_paginated_response(MarkSerializer(in_order, many=True).data)


class MyMark(APIView):
    kind = ""

    @extend_schema(request=None, responses=MarkSerializer)
    def put(self, request: Request, movie_id: int) -> Response:
        """Mark a film."""
        user = member(request)
        with changes.member_write(user):
            film = film_for(request, movie_id)
            marks.set_mark(user, film, self.kind)
            return Response(MarkSerializer(user.marks.get(film=film, kind=self.kind)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, movie_id: int) -> Response:
        """Remove the mark, if there is one."""
        marks.clear_mark(member(request), film_for(request, movie_id), self.kind)
        return Response(status=204)


class TallySerializer(serializers.Serializer[None]):
    name = serializers.CharField()
    ratings = serializers.IntegerField()
    average = serializers.FloatField(allow_null=True)


class ShareSerializer(TallySerializer):
    yours = serializers.FloatField(help_text="The share of the caller's ratings, from 0 to 1.")
    everyones = serializers.FloatField(allow_null=True, help_text="Null on a site with five raters or fewer.")


class PicksSideSerializer(serializers.Serializer[None]):
    ratings = serializers.IntegerField()
    average = serializers.FloatField(allow_null=True, help_text="Null while there are too few.")


class PickResultsSerializer(serializers.Serializer[None]):
    since = serializers.DateField(allow_null=True, help_text="The day of the first pick on record.")
    picked = PicksSideSerializer(help_text="Films that the site offered before the caller saw them.")
    others = PicksSideSerializer(help_text="The other films that they rated over that time.")
    margin = serializers.FloatField(allow_null=True, help_text="A gap of this many stars could be chance.")
    verdict = serializers.ChoiceField(
        pick_results.VERDICTS, help_text=f"Of the picks. Each side needs {pick_results.FEWEST_FILMS} films."
    )


class TasteSerializer(serializers.Serializer[None]):
    spread = serializers.ListField(
        child=serializers.IntegerField(), help_text="Ratings at 0.5, 1, … 5 stars."
    )
    genres = ShareSerializer(many=True)
    decades = ShareSerializer(many=True)
    countries = ShareSerializer(many=True, help_text=f"The {taste.MOST_COUNTRIES} most rated.")
    directors = TallySerializer(many=True, help_text=f"The {taste.MOST_DIRECTORS} most rated.")
    picks = PickResultsSerializer()


class MyTaste(APIView):
    @extend_schema(responses=TasteSerializer)
    def get(self, request: Request) -> Response:
        """The caller's ratings by stars, genre, decade, country and director, and how picks turned out."""
        own = taste.taste_of(member(request))
        picks = pick_results.results_for(member(request))
        return Response(own._asdict() | {"spread": own.spread.counts, "picks": picks})
