from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import TextField, checked_query
from recommender.api.films import DetailsQuery, FilmSerializer, FilmsSerializer, LengthQuery
from recommender.engine.lists.filters import DEEPEST
from recommender.formats.asking.requests import LONGEST_REQUEST
from recommender.formats.records import EARLIEST_YEAR, LATEST_YEAR
from recommender.http.requests import film_for, member
from recommender.models import User
from recommender.models.users import ALGORITHMS
from recommender.services.asking import answers
from recommender.services.recommending import cards, lists, offers
from recommender.services.recommending.filter_names import filters_from


class ReasonSerializer(serializers.Serializer[None]):
    kind = serializers.ChoiceField(cards.KINDS)
    names = serializers.ListField(child=serializers.CharField(), help_text="What the films share.")
    text = serializers.CharField(help_text="In English, as the site shows it.")
    movies = FilmSerializer(many=True, help_text="The user's own films that the text names.")


class RecommendationSerializer(serializers.Serializer[None]):
    movie = FilmSerializer()
    score = serializers.FloatField(help_text="What the list goes by. Compare it only within one list.")
    predicted_rating = serializers.FloatField()
    is_guess = serializers.BooleanField(help_text="Too little is known to show `predicted_rating`.")
    because = FilmSerializer(many=True, help_text="Films that the user liked and that raised the score.")
    reason = ReasonSerializer(allow_null=True, help_text="The one thing to say of it, varied down the list.")


class TopListSerializer(serializers.Serializer[None]):
    model_version = serializers.IntegerField(allow_null=True, help_text="Null before the first build.")
    results = RecommendationSerializer(many=True)


def in_library_field() -> serializers.BooleanField:
    return serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="Keep to the films on the media server, or do not. By default, the member's preference.",
    )


class FilterQuery(LengthQuery, DetailsQuery):
    genre = serializers.ListField(
        child=TextField(max_length=100), max_length=50, required=False, help_text="Any of these."
    )
    exclude_genre = serializers.ListField(
        child=TextField(max_length=100), max_length=50, required=False, help_text="None of these."
    )
    year_from = serializers.IntegerField(min_value=EARLIEST_YEAR, max_value=LATEST_YEAR, required=False)
    year_to = serializers.IntegerField(min_value=EARLIEST_YEAR, max_value=LATEST_YEAR, required=False)
    gems = serializers.IntegerField(
        min_value=0, max_value=DEEPEST, required=False, help_text="Higher is less known."
    )
    in_library = in_library_field()


class TopQuery(FilterQuery):
    algorithm = serializers.ChoiceField(
        list(ALGORITHMS), required=False, help_text="By default, the member's choice."
    )


def top_list_for(user: User, request: Request) -> lists.TopList:
    query = checked_query(TopQuery, request)
    n = query.pop("n")
    algorithm = query.pop("algorithm", None)
    filters = filters_from(**query)
    return lists.top_list(user, n, algorithm=algorithm, filters=filters)


class MyRecommendations(APIView):
    @extend_schema(parameters=[TopQuery], responses=TopListSerializer)
    def get(self, request: Request) -> Response:
        """The caller's top films, best first. It never holds one that they have rated, seen or dismissed."""
        top = top_list_for(member(request), request)
        offers.record(member(request), (pick["movie"]["id"] for pick in top["results"]))
        return Response(top)


class AskQuery(TopQuery):
    q = TextField(max_length=LONGEST_REQUEST, help_text="A title, a person or a wish, in English.")


class UnderstoodSerializer(serializers.Serializer[None]):
    kind = serializers.CharField(
        help_text="One of film, person, genre, mood, country, language, years, runtime, age, leaning, theme "
        "or unknown. No film has an `unknown` word."
    )
    label = serializers.CharField()  # type: ignore[assignment]
    is_unwanted = serializers.BooleanField(help_text="It was ruled out, as by “no horror”.")
    without = serializers.CharField(allow_blank=True, help_text="The request less this.")


class AnswerSerializer(TopListSerializer):
    understood = UnderstoodSerializer(many=True)
    notices = serializers.ListField(
        child=serializers.CharField(), help_text="Why the answer may be poorer than it looks, in English."
    )
    seen = FilmSerializer(
        many=True, help_text="Close matches that the caller has seen. None is in `results`."
    )


class MyAnswer(APIView):
    @extend_schema(parameters=[AskQuery], responses=AnswerSerializer)
    def get(self, request: Request) -> Response:
        """Films for a request in words, ordered by the caller's taste. None, if none is any good."""
        query = checked_query(AskQuery, request)
        text, n, algorithm = query.pop("q"), query.pop("n"), query.pop("algorithm", None)
        filters = filters_from(**query)
        return Response(answers.answer(member(request), text, n, algorithm=algorithm, filters=filters))


class SimilarQuery(FilterQuery):
    unseen = serializers.BooleanField(
        default=False, help_text="Keep to what the caller could be recommended."
    )


class SimilarFilmSerializer(FilmSerializer):
    reason = ReasonSerializer(allow_null=True)


class SimilarFilmsSerializer(serializers.Serializer[None]):
    results = SimilarFilmSerializer(many=True)


class SimilarFilms(APIView):
    @extend_schema(parameters=[SimilarQuery], responses=SimilarFilmsSerializer)
    def get(self, request: Request, movie_id: int) -> Response:
        """Films like this one, and why. Without `unseen`, it is the same for all who have no age limit."""
        query = checked_query(SimilarQuery, request)
        film, n, unseen = film_for(request, movie_id), query.pop("n"), query.pop("unseen")
        reasons = answers.similar_to(film, member(request), n, filters_from(**query), unseen=unseen)
        return Response(
            {"results": [{**card, "reason": reasons[card["id"]]} for card in cards.cards_in_order(reasons)]}
        )


class MemberRecommendations(APIView):
    permission_classes = [IsAdminUser]

    @extend_schema(parameters=[TopQuery], responses=TopListSerializer)
    def get(self, request: Request, username: str) -> Response:
        """The top films for any member, for staff."""
        return Response(top_list_for(User.objects.get_by_natural_key(username), request))


class MyNewFilms(APIView):
    @extend_schema(parameters=[LengthQuery], responses=FilmsSerializer)
    def get(self, request: Request) -> Response:
        """New and little-rated films, in the order of the caller's `best-match` scores."""
        films = lists.fresh_for(member(request), **checked_query(LengthQuery, request))
        return Response({"results": cards.cards_in_order(films)})
