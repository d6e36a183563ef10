from typing import Any

from django.core.validators import URLValidator
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.api.clients.base import MOST_ROWS, ClientView, Strict, checked_id, dataset_named, source_of
from recommender.api.fields import (
    LabelField,
    NamesField,
    NewIdField,
    PageQuery,
    TextField,
    TruthField,
    WholeNumberField,
    checked,
)
from recommender.api.films import FilmSerializer
from recommender.formats.datasets.cells import ITEM_LIST
from recommender.formats.records import EARLIEST_YEAR, LATEST_YEAR, MOST_LABELS, FilmRecord, Listing
from recommender.services import clients
from recommender.services.errors import RowRefusals
from recommender.services.recommending import cards

_NOTHING = FilmRecord("", "")


class ClientFilmSerializer(Strict):
    id = serializers.IntegerField(read_only=True)
    outside_id = serializers.CharField(read_only=True)
    title = TextField(max_length=300)
    year = WholeNumberField(min_value=EARLIEST_YEAR, max_value=LATEST_YEAR, allow_null=True, required=False)
    genres = serializers.ListField(child=TextField(max_length=100), max_length=20, required=False)
    imdb_id = serializers.RegexField(r"^tt[0-9]{7,10}$", allow_null=True, required=False)
    tmdb_id = WholeNumberField(min_value=1, max_value=2**31 - 1, allow_null=True, required=False)
    poster_url = TextField(
        max_length=500, validators=[URLValidator(["https"])], allow_null=True, required=False
    )
    labels = serializers.ListField(child=LabelField(), max_length=MOST_LABELS, required=False)
    hidden = TruthField(required=False, help_text="Keep it off every list. If left out, it stays as it was.")


class FilmChangesSerializer(ClientFilmSerializer):
    title = TextField(max_length=300, required=False)


class NamedFilmSerializer(ClientFilmSerializer):
    id = NewIdField(ITEM_LIST)  # type: ignore[assignment]
    outside_id = None  # type: ignore[assignment]


class FilmBatchSerializer(Strict):
    movies = serializers.ListField(child=NamedFilmSerializer(), max_length=MOST_ROWS)


class WrittenSerializer(serializers.Serializer[None]):
    written = serializers.IntegerField()


class ListedFilmSerializer(FilmSerializer):
    poster_url = serializers.CharField(allow_null=True)
    labels = NamesField()
    hidden = serializers.BooleanField()

    def to_representation(self, instance: Any) -> Any:
        own = {"outside_id": instance.outside_id, "labels": instance.labels, "hidden": instance.is_hidden}
        poster = instance.facts.get("poster_url") or instance.film.poster_url or None
        return {**cards.as_listed(cards.card_of(instance.film), instance.facts), "poster_url": poster, **own}


class ClientFilms(ClientView, generics.GenericAPIView[Any]):
    queries = {"GET": PageQuery}
    serializer_class = ListedFilmSerializer

    @extend_schema(operation_id="list_movies", responses=ListedFilmSerializer(many=True))
    def get(self, request: Request, dataset: str) -> Response:
        """The set's films, hidden ones too, in the order in which they were added."""
        page: Any = self.paginate_queryset(
            dataset_named(dataset).film_sources.select_related("film").order_by("pk")
        )
        return self.get_paginated_response(ListedFilmSerializer(page, many=True).data)

    @extend_schema(operation_id="put_movies", request=FilmBatchSerializer, responses=WrittenSerializer)
    def post(self, request: Request, dataset: str) -> Response:
        """Create or replace films, all or nothing. The first write creates the data set too."""
        rows = checked(FilmBatchSerializer, request.data)["movies"]
        by_id: dict[str, dict[str, Any]] = {}
        clashes = {
            n: "An earlier row has this id."
            for n, row in enumerate(rows)
            if by_id.setdefault(row["id"], row) != row
        }
        if clashes:
            raise RowRefusals(clashes, rows="movies", field="id")
        _put(dataset, by_id)
        return Response({"written": len(by_id)})


class ClientFilm(ClientView):
    @extend_schema(operation_id="get_movie", responses=ListedFilmSerializer)
    def get(self, request: Request, dataset: str, outside_id: str) -> Response:
        """One of the set's films."""
        return Response(ListedFilmSerializer().to_representation(source_of(dataset, outside_id)))

    @extend_schema(operation_id="put_movie", request=ClientFilmSerializer, responses=ListedFilmSerializer)
    def put(self, request: Request, dataset: str, outside_id: str) -> Response:
        """Create a film, or replace what is known of it. The first write creates the data set too."""
        _put(dataset, {checked_id(outside_id): checked(ClientFilmSerializer, request.data)})
        return self.get(request, dataset, outside_id)

    @extend_schema(operation_id="change_movie", request=FilmChangesSerializer, responses=ListedFilmSerializer)
    def patch(self, request: Request, dataset: str, outside_id: str) -> Response:
        """Change only the fields that are given."""
        given = checked(FilmChangesSerializer, request.data)
        source = source_of(dataset, outside_id)
        clients.patch_film(source, _facts_in(given), _listing_in(given))
        return self.get(request, dataset, outside_id)

    @extend_schema(operation_id="delete_movie", responses={204: None})
    def delete(self, request: Request, dataset: str, outside_id: str) -> Response:
        """Delete a film, with its ratings and events."""
        clients.remove_film(source_of(dataset, outside_id))
        return Response(status=204)


def _put(dataset: str, rows: dict[str, dict[str, Any]]) -> None:
    records = [FilmRecord(outside_id, **_facts_in(row)) for outside_id, row in rows.items()]
    listings = {outside_id: _listing_in({"labels": [], **row}) for outside_id, row in rows.items()}
    clients.put_films(dataset, records, listings)


def _facts_in(row: dict[str, Any]) -> dict[str, Any]:
    """Whatever is empty becomes the record's own way of saying so."""
    facts = {name: tuple(value) if name == "genres" else value for name, value in row.items()}
    return {
        name: value or getattr(_NOTHING, name) for name, value in facts.items() if hasattr(_NOTHING, name)
    }


def _listing_in(row: dict[str, Any]) -> Listing:
    return Listing(tuple(dict.fromkeys(row["labels"])) if "labels" in row else None, row.get("hidden"))
