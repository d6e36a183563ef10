from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import checked_query
from recommender.api.recommendations import FilterQuery
from recommender.http.errors import error_body
from recommender.http.requests import member
from recommender.services.accounts import feeds
from recommender.services.base import throttles
from recommender.services.recommending.filter_names import filters_from
from recommender.services.recommending.lists import LONGEST


class FeedAddressSerializer(serializers.Serializer[None]):
    url = serializers.CharField()


class FeedItemSerializer(serializers.Serializer[None]):
    id = serializers.IntegerField(required=False, help_text="On TMDB.")
    title = serializers.CharField()
    imdb_id = serializers.CharField(required=False)


class FeedQuery(FilterQuery):
    n = serializers.IntegerField(
        min_value=1,
        max_value=LONGEST,
        required=False,
        help_text="By default 10, or all of a watchlist or list.",
    )
    list = serializers.RegexField(
        r"^(top|watchlist|[0-9]{1,18})$",
        default="top",
        help_text="`top`, `watchlist`, or the id of one of the member's lists.",
        error_messages={"invalid": "Give top, watchlist, or a list's id."},
    )


class MyFeed(APIView):
    @extend_schema(request=None, responses={201: FeedAddressSerializer})
    def post(self, request: Request) -> Response:
        """Make a new address for the caller's feed. It is shown only this once, and ends any earlier one."""
        return Response({"url": request.build_absolute_uri(feeds.renew_feed(member(request)))}, status=201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Revoke the feed."""
        feeds.revoke_feed(member(request))
        return Response(status=204)


class FeedItems(APIView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(parameters=[FeedQuery], responses=FeedItemSerializer(many=True))
    def get(self, request: Request, secret: str) -> Response:
        """A member's top films, watchlist or list, for Radarr. Answers 409 if empty or with no TMDB id."""
        user = feeds.owner_of(secret)
        if user is None:
            raise Http404("This feed's address is wrong, or has been revoked.")
        throttles.spend_api_call(user)
        query = checked_query(FeedQuery, request)
        n, source = query.pop("n", None), query.pop("list")
        try:
            return Response(feeds.feed_items(user, n, filters_from(**query), source))
        except feeds.NothingToFeed as reason:
            return Response(error_body(409, str(reason)), status=409)
