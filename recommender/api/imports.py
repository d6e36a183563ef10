from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.api.fields import WholeNumberField, checked, checked_query
from recommender.api.films import FilmSerializer, film_for
from recommender.formats.history import LARGEST_FILE, Answers
from recommender.formats.history.entries import CHOICES
from recommender.formats.history.writing import LAYOUTS
from recommender.models import Import, ImportRow
from recommender.services import histories, throttles


class UploadSerializer(serializers.Serializer[None]):
    file = serializers.FileField()
    scale = serializers.IntegerField(min_value=1, max_value=1000, required=False, help_text="If unclear.")
    dates = serializers.ChoiceField(list(CHOICES["dates"]), required=False, help_text="If unclear.")
    unrated = serializers.ChoiceField(list(CHOICES["unrated"]), required=False, help_text="If unclear.")


class ImportSerializer(serializers.ModelSerializer[Import]):
    class Meta:
        model = Import
        fields = ["id", "name", "source", "state", "progress", "created_at"]


class ReportSerializer(ImportSerializer):
    outcomes = serializers.SerializerMethodField()

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "outcomes"]

    def get_outcomes(self, batch: Import) -> dict[str, int]:
        return histories.outcome_counts(batch)


class RowSerializer(serializers.ModelSerializer[ImportRow]):
    rating = serializers.FloatField(source="stars", allow_null=True)
    movie = FilmSerializer(source="film", allow_null=True)
    candidates = FilmSerializer(many=True)

    class Meta:
        model = ImportRow
        fields = [
            "id",
            "file",
            "line",
            "title",
            "year",
            "status",
            "rating",
            "outcome",
            "note",
            "movie",
            "candidates",
        ]


class RowQuery(serializers.Serializer[None]):
    outcome = serializers.ChoiceField(ImportRow.Outcome.choices, required=False)


class ChoiceSerializer(serializers.Serializer[None]):
    movie_id = WholeNumberField(allow_null=True, help_text="Null says that no film here is the one.")


class LayoutQuery(serializers.Serializer[None]):
    layout = serializers.ChoiceField(LAYOUTS, default=LAYOUTS[0])


def own_import(request: Request, import_id: int) -> Import:
    return get_object_or_404(caller(request).imports, pk=import_id)


class MyImports(generics.ListAPIView[Import]):
    """The caller's imports, latest first."""

    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[Import]:
        return histories.imports_of(caller(self.request))

    @extend_schema(request=UploadSerializer, responses={202: ReportSerializer})
    def post(self, request: Request) -> Response:
        """Upload a history. Read the import until its `state` is `done`."""
        user, given = caller(request), checked(UploadSerializer, request.data)
        throttles.spend((throttles.UPLOAD, str(user.pk)))
        upload = given.pop("file")
        batch = histories.start(user, upload.read(LARGEST_FILE + 1), upload.name, Answers(**given))
        return Response(ReportSerializer(batch).data, status=202)


class MyImport(APIView):
    @extend_schema(responses=ReportSerializer)
    def get(self, request: Request, import_id: int) -> Response:
        """An import's progress, and how many rows had each outcome."""
        return Response(ReportSerializer(own_import(request, import_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, import_id: int) -> Response:
        """Delete the report and its unmatched rows. What it imported stays."""
        histories.forget_import(own_import(request, import_id))
        return Response(status=204)


class UndoImport(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, import_id: int) -> Response:
        """Take back what the import did, but not what the caller has changed since."""
        histories.undo_import(own_import(request, import_id))
        return Response(status=204)


@extend_schema_view(get=extend_schema(parameters=[RowQuery]))
class ImportRows(generics.ListAPIView[ImportRow]):
    """An import's rows, in the file's order."""

    serializer_class = RowSerializer

    def get_queryset(self) -> QuerySet[ImportRow]:
        rows = own_import(self.request, self.kwargs["import_id"]).rows.filter(
            **checked_query(RowQuery, self.request)
        )
        return rows.select_related("film").prefetch_related("candidates").order_by("pk")


class SettleRow(APIView):
    @extend_schema(request=ChoiceSerializer, responses=RowSerializer)
    def put(self, request: Request, import_id: int, row_id: int) -> Response:
        """Settle a row, or correct its match."""
        row = get_object_or_404(own_import(request, import_id).rows, pk=row_id)
        movie_id = checked(ChoiceSerializer, request.data)["movie_id"]
        histories.settle(row, None if movie_id is None else film_for(request, movie_id))
        row.refresh_from_db()
        return Response(RowSerializer(row).data)


class AddMissing(APIView):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request) -> Response:
        """Add the film of each of the caller's rows that was not found. Those imports then run again."""
        histories.add_missing(caller(request))
        return Response(status=202)


class MyExport(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(
            request, force=True
        )  # Errors are JSON, whatever is accepted.

    @extend_schema(parameters=[LayoutQuery], responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponse:
        """The caller's ratings, marks and unmatched rows."""
        text = histories.export(caller(request), **checked_query(LayoutQuery, request))
        return HttpResponse(text, content_type="text/csv; charset=utf-8")
