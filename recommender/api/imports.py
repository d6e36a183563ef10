from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import WholeNumberField, checked, checked_query
from recommender.api.films import FilmSerializer
from recommender.formats.history import LARGEST_FILE, Answers
from recommender.formats.history.questions import CHOICES, HIGHEST_TOP_MARK
from recommender.formats.history.writer import LAYOUTS, as_download, write_files
from recommender.http.requests import film_for, member, own_import
from recommender.models import Import, ImportedList, ImportRow
from recommender.services import imports
from recommender.services.base import throttles
from recommender.services.film_lists import keeping


class UploadSerializer(serializers.Serializer[None]):
    file = serializers.FileField()
    scale = serializers.IntegerField(
        min_value=1, max_value=HIGHEST_TOP_MARK, required=False, help_text="If unclear."
    )
    dates = serializers.ChoiceField(list(CHOICES["dates"]), required=False, help_text="If unclear.")
    unrated = serializers.ChoiceField(list(CHOICES["unrated"]), required=False, help_text="If unclear.")
    column = serializers.CharField(
        max_length=300, required=False, help_text="The heading or number of your ratings' column, or `none`."
    )
    profile = serializers.CharField(
        max_length=300, required=False, help_text="Your Netflix profile, if the file holds several."
    )


class ImportSerializer(serializers.ModelSerializer[Import]):
    class Meta:
        model = Import
        fields = ["id", "name", "source", "state", "progress", "created_at"]


class UnreadColumnsSerializer(serializers.Serializer[None]):
    file = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())


class ImportedListSerializer(serializers.ModelSerializer[ImportedList]):
    id = serializers.IntegerField(source="film_list_id")
    name = serializers.CharField(source="film_list.name")
    rows = serializers.IntegerField()

    class Meta:
        model = ImportedList
        fields = ["id", "name", "is_new", "rows"]


class ReportSerializer(ImportSerializer):
    lists = serializers.SerializerMethodField()
    outcomes = serializers.SerializerMethodField()
    unread_columns = UnreadColumnsSerializer(many=True, read_only=True)
    unread_files = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "outcomes", "unread_columns", "unread_files", "lists"]

    @extend_schema_field(ImportedListSerializer(many=True))
    def get_lists(self, member_import: Import) -> Any:
        return ImportedListSerializer(imports.lists_brought_by(member_import), many=True).data

    def get_outcomes(self, member_import: Import) -> dict[str, int]:
        return imports.outcome_counts(member_import)


class RowSerializer(serializers.ModelSerializer[ImportRow]):
    rating = serializers.FloatField(source="stars", allow_null=True)
    movie = FilmSerializer(source="film", allow_null=True)
    candidates = FilmSerializer(many=True)
    note = serializers.CharField(source="remark")
    is_doubtful = serializers.BooleanField(help_text="Matched without a year, or with a differing name.")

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
            "is_doubtful",
        ]


class RowQuery(serializers.Serializer[None]):
    outcome = serializers.ChoiceField(ImportRow.Outcome.choices, required=False)


class ChoiceSerializer(serializers.Serializer[None]):
    movie_id = WholeNumberField(allow_null=True, help_text="Null says that no film here is the one.")


class MyImports(generics.ListAPIView[Import]):
    """The caller's imports, latest first."""

    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[Import]:
        return imports.imports_of(member(self.request))

    @extend_schema(request=UploadSerializer, responses={202: ReportSerializer})
    def post(self, request: Request) -> Response:
        """Upload a history. Read the import until its `state` is `done`."""
        user = member(request)
        given = checked(UploadSerializer, request.data)
        throttles.spend((throttles.UPLOAD, str(user.pk)))
        upload = given.pop("file")
        member_import = imports.start(user, upload.read(LARGEST_FILE + 1), upload.name, Answers(**given))
        return Response(ReportSerializer(member_import).data, status=202)


class MyImport(APIView):
    @extend_schema(responses=ReportSerializer)
    def get(self, request: Request, import_id: int) -> Response:
        """An import's progress, and how many rows had each outcome."""
        return Response(ReportSerializer(own_import(request, import_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, import_id: int) -> Response:
        """Delete the report and its unmatched rows. What it imported stays."""
        imports.forget_import(own_import(request, import_id))
        return Response(status=204)


class UndoImport(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, import_id: int) -> Response:
        """Take back what the import did, but not what the caller has changed since."""
        imports.undo_import(own_import(request, import_id))
        return Response(status=204)


@extend_schema_view(get=extend_schema(parameters=[RowQuery]))
class ImportRows(generics.ListAPIView[ImportRow]):
    """An import's rows, in the file's order."""

    serializer_class = RowSerializer

    def get_queryset(self) -> QuerySet[ImportRow]:
        member_import = own_import(self.request, self.kwargs["import_id"])
        rows = imports.visible_rows(member_import).filter(**checked_query(RowQuery, self.request))
        return rows.select_related("film").prefetch_related("candidates").order_by("pk")


class SettleRow(APIView):
    @extend_schema(request=ChoiceSerializer, responses=RowSerializer)
    def put(self, request: Request, import_id: int, row_id: int) -> Response:
        """Settle a row, or correct its match."""
        row = get_object_or_404(imports.visible_rows(own_import(request, import_id)), pk=row_id)
        movie_id = checked(ChoiceSerializer, request.data)["movie_id"]
        imports.choose_film(row, None if movie_id is None else film_for(request, movie_id))
        row.refresh_from_db()
        return Response(RowSerializer(row).data)


class AddMissing(APIView):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request) -> Response:
        """Add the film of each of the caller's rows that was not found. Those imports then run again."""
        imports.add_missing(member(request))
        return Response(status=202)


class LayoutQuery(serializers.Serializer[None]):
    layout = serializers.ChoiceField(LAYOUTS, default=LAYOUTS[0])


class FileView(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """Errors are JSON, whatever is accepted."""
        return super().perform_content_negotiation(request, force=True)


class ListExport(FileView):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, list_id: int) -> HttpResponse:
        """A list that the caller can see, as Letterboxd's file for one list."""
        film_list = get_object_or_404(keeping.lists_of(member(request)), pk=list_id)
        download = imports.list_download(member(request), film_list)
        return HttpResponse(download.content, content_type=download.content_type)


class MyExport(FileView):
    @extend_schema(
        parameters=[LayoutQuery],
        responses={(200, "text/csv"): OpenApiTypes.STR, (200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> HttpResponse:
        """The caller's history and lists. With lists, or over 1 MB, Letterboxd's layout is a zip."""
        files = write_files(imports.entries_of(member(request)), **checked_query(LayoutQuery, request))
        download = as_download(files)
        return HttpResponse(download.content, content_type=download.content_type)
