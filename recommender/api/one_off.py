"""A list from ratings that come with the call."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import key_of
from recommender.api.clients.base import MOST_ROWS
from recommender.api.fields import FilmIdField, StarsField, TextField, WholeNumberField, checked
from recommender.api.recommendations import TopListSerializer
from recommender.engine.lists.filters import Filters
from recommender.engine.methods import DEFAULT
from recommender.http.requests import member
from recommender.models import Dataset, Film
from recommender.models.users import ALGORITHMS
from recommender.services import clients
from recommender.services.catalogue import identity
from recommender.services.errors import Refusal, RowRefusals
from recommender.services.recommending import lists


class GivenRatingSerializer(serializers.Serializer[None]):
    movie = FilmIdField()
    rating = StarsField()


class OneOffSerializer(serializers.Serializer[None]):
    ratings = serializers.ListField(child=GivenRatingSerializer(), max_length=MOST_ROWS)
    candidates = serializers.ListField(
        child=FilmIdField(), max_length=MOST_ROWS, required=False, help_text="Choose only from these."
    )
    dataset = TextField(
        max_length=40,
        required=False,
        help_text="Films go by this data set's ids. A private set needs its key or a staff token.",
    )
    n = WholeNumberField(min_value=1, max_value=lists.LONGEST, default=lists.USUAL_LENGTH)
    algorithm = serializers.ChoiceField(list(ALGORITHMS), default=DEFAULT)


class MemberOrKey(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.is_authenticated or bool(key_of(request))


class OneOffRecommendations(APIView):
    permission_classes = [MemberOrKey]

    @extend_schema(request=OneOffSerializer, responses=TopListSerializer)
    def post(self, request: Request) -> Response:
        """The top films for someone with these ratings. Nothing is stored."""
        given = checked(OneOffSerializer, request.data)
        dataset = Dataset.objects.filter(name=given.get("dataset"), ready=True).first()
        key = key_of(request)
        if key and dataset != key.dataset:
            raise PermissionDenied(f"This key opens only {key.dataset}, so give that as `dataset`.")
        is_open = dataset and (key or member(request).is_staff or not dataset.is_private)
        if "dataset" in given and not is_open:
            raise Refusal(f"There is no data set {given['dataset']!r}.", field="dataset")

        def keys(ids: list[str], rows: str, field: str = "") -> list[int]:
            found = clients.film_ids_of(dataset, ids) if dataset else _site_keys(request, ids)
            unknown = {n: f"There is no film {name!r}." for n, name in enumerate(ids) if name not in found}
            if unknown:
                raise RowRefusals(unknown, rows=rows, field=field)
            return [found[name] for name in ids]

        rated = keys([row["movie"] for row in given["ratings"]], "ratings", "movie")
        stars = {film: row["rating"] for film, row in zip(rated, given["ratings"], strict=True)}
        candidates = keys(given["candidates"], "candidates") if "candidates" in given else None
        limits = Filters(age=None if key else member(request).age_limit)
        top = lists.top_list_from(
            stars,
            given["n"],
            given["algorithm"],
            candidates=candidates,
            dataset=dataset,
            limits=limits,
        )
        return Response(clients.with_outside_ids(dataset, top) if dataset else top)


def _site_keys(request: Request, ids: list[str]) -> dict[str, int]:
    numbers = [int(name) for name in ids if name.isdecimal() and len(name) < 19]
    current = identity.current_ids(numbers)
    films = Film.objects.visible_to(member(request)).filter(pk__in=current.values())
    visible = set(films.values_list("pk", flat=True))
    return {str(given): film_id for given, film_id in current.items() if film_id in visible}
