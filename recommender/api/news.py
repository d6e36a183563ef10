"""A member's news, and the viewings that they are asked to rate."""

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.diary import ViewingSerializer
from recommender.api.films import FilmSerializer
from recommender.http.requests import member
from recommender.services.news import unrated, week


class NewsLineSerializer(serializers.Serializer[week.Line]):
    kind = serializers.CharField(help_text=f"One of {', '.join(week.KINDS)}.")
    text = serializers.CharField(help_text="In English, as the site shows it.")
    movies = FilmSerializer(source="films", many=True, help_text="The first three at most.")
    count = serializers.IntegerField(help_text="How many films it is about.")
    at = serializers.DateTimeField(help_text="When the latest of them became news.")
    director = serializers.CharField(allow_blank=True)
    list_id = serializers.IntegerField(source="film_list.pk", allow_null=True)
    added_by = serializers.CharField(allow_blank=True, help_text="The companion's username.")


class NewsSerializer(serializers.Serializer[dict[str, object]]):
    results = NewsLineSerializer(many=True)


class UnratedSerializer(serializers.Serializer[dict[str, object]]):
    results = ViewingSerializer(many=True)


class MyNews(APIView):
    @extend_schema(responses=NewsSerializer)
    def get(self, request: Request) -> Response:
        """What has changed for the caller in the last week, unless they have put it away."""
        user = member(request)
        return Response(NewsSerializer({"results": week.lines_for(user, week.unread_period(user))}).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Put away the news so far."""
        week.put_away(member(request), timezone.now())
        return Response(status=204)


class MyUnrated(APIView):
    @extend_schema(responses=UnratedSerializer)
    def get(self, request: Request) -> Response:
        """The last few viewings of films that the caller has not rated. Rate the film to answer."""
        return Response(UnratedSerializer({"results": unrated.viewings_to_rate(member(request))}).data)


class MyPass(APIView):
    @extend_schema(request=None, responses={204: None})
    def put(self, request: Request, viewing_id: int) -> Response:
        """Stop asking for stars for this viewing's film, until it is watched again."""
        unrated.pass_over(member(request), viewing_id)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, viewing_id: int) -> Response:
        """Take the pass back."""
        unrated.ask_again(member(request), viewing_id)
        return Response(status=204)
