from dataclasses import replace
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.api.clients.base import ClientView, dataset_named, source_of
from recommender.api.fields import LabelField, OutsideIdField
from recommender.api.films import FilmSerializer
from recommender.api.recommendations import FilterQuery, TopListSerializer, TopQuery
from recommender.formats.records import MOST_LABELS
from recommender.services import clients
from recommender.services.clients import lists
from recommender.services.recommending.filter_names import filters_from

FURTHEST_OFFSET = 1000
MOST_EXCLUDED = 500


class ClientQuery(FilterQuery):
    in_library = None  # type: ignore[assignment]
    offset = serializers.IntegerField(min_value=0, max_value=FURTHEST_OFFSET, default=0)
    exclude = serializers.ListField(
        child=OutsideIdField(),
        max_length=MOST_EXCLUDED,
        required=False,
        help_text="Ids. Repeat it for several.",
    )
    exclude_viewed = serializers.BooleanField(
        default=False, help_text="Also leave out what the user has only viewed or put in a cart."
    )
    label = serializers.ListField(  # type: ignore[assignment]
        child=LabelField(),
        max_length=MOST_LABELS,
        required=False,
        help_text="A film needs one of these for each prefix, which is the part before a colon.",
    )
    exclude_label = serializers.ListField(child=LabelField(), max_length=MOST_LABELS, required=False)


class ClientTopQuery(ClientQuery, TopQuery):
    in_library = None  # type: ignore[assignment]


class ChartQuery(ClientQuery):
    user = OutsideIdField(required=False, help_text="Leave out what this user should not be offered.")


class NewestQuery(ChartQuery):
    gems = None  # type: ignore[assignment]


class ScoredFilmSerializer(FilmSerializer):
    score = serializers.FloatField(allow_null=True, help_text="Null in the list of the newest.")


class ScoredFilmsSerializer(serializers.Serializer[None]):
    results = ScoredFilmSerializer(many=True)


def _asked(name: str, query: dict[str, Any]) -> lists.Asked:
    dataset, given = dataset_named(name), dict(query)
    user = dataset.raters.filter(outside_id=given.pop("user")).first() if "user" in given else None
    n, offset = given.pop("n"), given.pop("offset")
    own = {
        "labels": tuple(given.pop("label", ())),
        "without_labels": tuple(given.pop("exclude_label", ())),
        "without_films": tuple(sorted(clients.film_ids_of(dataset, given.pop("exclude", ())).values())),
        "without_undecided": given.pop("exclude_viewed"),
    }
    return lists.Asked(dataset, user, n, offset, replace(filters_from(**given, dataset_id=dataset.pk), **own))


class ClientRecommendations(ClientView):
    queries = {"GET": ClientTopQuery}

    @extend_schema(operation_id="recommend", parameters=[ClientTopQuery], responses=TopListSerializer)
    def get(self, request: Request, dataset: str, outside_id: str) -> Response:
        """The top films, from this set, for one of its users. An unknown user gets the popular ones."""
        algorithm = self.query.pop("algorithm", None)
        return Response(lists.recommended(_asked(dataset, self.query | {"user": outside_id}), algorithm))


class ClientSimilarFilms(ClientView):
    queries = {"GET": ChartQuery}

    @extend_schema(operation_id="similar", parameters=[ChartQuery], responses=ScoredFilmsSerializer)
    def get(self, request: Request, dataset: str, outside_id: str) -> Response:
        """The set's films that the same people chose, or that are like it where few have chosen it."""
        film_id = source_of(dataset, outside_id).film_id
        return Response({"results": lists.similar(_asked(dataset, self.query), film_id)})


class ClientPopularFilms(ClientView):
    queries = {"GET": ChartQuery}

    @extend_schema(operation_id="popular", parameters=[ChartQuery], responses=ScoredFilmsSerializer)
    def get(self, request: Request, dataset: str) -> Response:
        """The films that most people liked or bought, as of the last rebuild."""
        return Response({"results": lists.popular(_asked(dataset, self.query))})


class ClientNewestFilms(ClientView):
    queries = {"GET": NewestQuery}

    @extend_schema(operation_id="newest", parameters=[NewestQuery], responses=ScoredFilmsSerializer)
    def get(self, request: Request, dataset: str) -> Response:
        """The films that were added last. Those of one day go by their years."""
        return Response({"results": lists.newest(_asked(dataset, self.query))})
