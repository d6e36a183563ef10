"""Today's shelves, three films for tonight, and the films that were passed over."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import TextField, checked_query
from recommender.api.film_lists import list_for
from recommender.api.films import DetailsQuery, FilmSerializer
from recommender.api.groups import JointListSerializer, joint_response
from recommender.api.recommendations import in_library_field
from recommender.engine.lists.shelves import KINDS
from recommender.engine.moods import MOODS
from recommender.formats.asking.requests import LONGEST_REQUEST
from recommender.http.requests import film_for, member
from recommender.models import Rest
from recommender.services.asking import tonight
from recommender.services.groups import MOST_MEMBERS
from recommender.services.histories import marks
from recommender.services.recommending import cards, lists, shelves


class ShelfSerializer(serializers.Serializer[None]):
    theme = serializers.ChoiceField(KINDS)
    title = serializers.CharField(help_text="In English, as the site shows it.")
    movies = FilmSerializer(many=True)


class ShelvesSerializer(serializers.Serializer[None]):
    results = ShelfSerializer(many=True)


class EveningQuery(DetailsQuery):
    language = country = None  # type: ignore[assignment]
    companion = serializers.ListField(
        child=TextField(max_length=150),
        max_length=MOST_MEMBERS,
        required=False,
        help_text="The username of someone in one of the caller's groups. Repeat it for several.",
    )
    mood = serializers.ChoiceField(list(MOODS), required=False)
    q = TextField(
        max_length=LONGEST_REQUEST, required=False, allow_blank=True, help_text="A wish, as for `me/ask/`."
    )
    in_library = in_library_field()
    watchlists = serializers.BooleanField(
        default=False, help_text="Keep to the caller's watchlist, and those that companions share."
    )
    list = serializers.IntegerField(min_value=1, required=False, help_text="Keep to the list with this id.")


class EveningSerializer(JointListSerializer):
    notices = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="As for `me/ask/`, if there are any."
    )


class RestSerializer(serializers.Serializer[Rest]):
    movie = FilmSerializer(source="film")
    until = serializers.DateTimeField()


class MyShelves(APIView):
    @extend_schema(responses=ShelvesSerializer)
    def get(self, request: Request) -> Response:
        """Short lists on a theme. They share no film with the top 10 or each other, and change by the day."""
        user = member(request)
        top = [pick["movie"]["id"] for pick in lists.top_list(user)["results"]]
        results = [
            {
                "theme": shelf["kind"],
                "title": shelf["title"],
                "movies": cards.cards_in_order(shelf["film_ids"]),
            }
            for shelf in shelves.shelves_for(user, top)
        ]
        return Response({"results": results})


class MyTonight(APIView):
    @extend_schema(parameters=[EveningQuery], responses=EveningSerializer)
    def get(self, request: Request) -> Response:
        """Three films for whoever is watching."""
        query = checked_query(EveningQuery, request)
        audience = tonight.audience_of(member(request), query.pop("companion", []))
        film_list = list_for(request, query.pop("list")) if "list" in query else None
        asked = query.pop("mood", ""), query.pop("q", ""), query.pop("watchlists"), film_list
        choice = tonight.choose(audience, tonight.filters_for(audience, **query), *asked)
        response = joint_response(audience, choice.film_ids, choice.note)
        if choice.notices:
            response.data["notices"] = choice.notices
        return response


class MyRests(generics.ListAPIView[Rest]):
    """The films that the caller has passed over, and until when they stay off the caller's lists."""

    serializer_class = RestSerializer

    def get_queryset(self) -> QuerySet[Rest]:
        return marks.rests_of(member(self.request))


class MyRest(APIView):
    @extend_schema(request=None, responses=RestSerializer)
    def put(self, request: Request, movie_id: int) -> Response:
        """Not tonight: keep a film off the caller's lists for some weeks."""
        return Response(RestSerializer(marks.rest(member(request), film_for(request, movie_id))).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, movie_id: int) -> Response:
        """End the film's rest, if it has one."""
        marks.end_rest(member(request), film_for(request, movie_id))
        return Response(status=204)
