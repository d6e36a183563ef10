"""A list from ratings that come with the call."""

from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.api.clients import MOST_ROWS
from recommender.api.fields import StarsField, TextField, WholeNumberField, checked
from recommender.api.recommendations import TopListSerializer
from recommender.engine.methods import DEFAULT
from recommender.formats.rating_files import LONGEST_ID
from recommender.models import Dataset, Film
from recommender.models.users import ALGORITHMS
from recommender.services import clients, recommendations
from recommender.services.errors import Refusal, RowRefusals


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string", "maxLength": LONGEST_ID}]})
class FilmIdField(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=LONGEST_ID, **options)


class GivenRatingSerializer(serializers.Serializer[None]):
    movie = FilmIdField()
    rating = StarsField()


class OneOffSerializer(serializers.Serializer[None]):
    ratings = serializers.ListField(child=GivenRatingSerializer(), max_length=MOST_ROWS)
    candidates = serializers.ListField(
        child=FilmIdField(), max_length=MOST_ROWS, required=False, help_text="Choose only from these."
    )
    dataset = TextField(
        max_length=40, required=False, help_text="Films go by this data set's ids, not the site's."
    )
    n = WholeNumberField(min_value=1, max_value=recommendations.LONGEST, default=recommendations.USUAL_LENGTH)
    algorithm = serializers.ChoiceField(list(ALGORITHMS), default=DEFAULT)


class OneOffRecommendations(APIView):
    @extend_schema(request=OneOffSerializer, responses=TopListSerializer)
    def post(self, request: Request) -> Response:
        """The top films for someone with these ratings. Nothing is stored."""
        given = checked(OneOffSerializer, request.data)
        dataset = Dataset.objects.filter(name=given.get("dataset"), ready=True).first()
        if "dataset" in given and dataset is None:
            raise Refusal(f"There is no data set {given['dataset']!r}.", field="dataset")

        def keys(ids: list[str], rows: str, field: str = "") -> list[int]:
            found = clients.film_keys(dataset, ids) if dataset else _site_keys(request, ids)
            if unknown := {
                n: f"There is no film {name!r}." for n, name in enumerate(ids) if name not in found
            }:
                raise RowRefusals(unknown, rows=rows, field=field)
            return [found[name] for name in ids]

        rated = keys([row["movie"] for row in given["ratings"]], "ratings", "movie")
        stars = {film: row["rating"] for film, row in zip(rated, given["ratings"], strict=True)}
        candidates = keys(given["candidates"], "candidates") if "candidates" in given else None
        top = recommendations.top_list_from(
            stars, given["n"], given["algorithm"], candidates=candidates, dataset=dataset
        )
        return Response(clients.with_outside_ids(dataset, top) if dataset else top)


def _site_keys(request: Request, ids: list[str]) -> dict[str, int]:
    numbers = [int(name) for name in ids if name.isdecimal() and len(name) < 19]
    visible = Film.objects.visible_to(caller(request)).filter(pk__in=numbers)
    return {str(pk): pk for pk in visible.values_list("pk", flat=True)}
