"""A member's viewings."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import TextField, WholeNumberField, checked, checked_query
from recommender.api.films import FilmSerializer
from recommender.formats.history.notes import LONGEST_NOTE
from recommender.formats.history.tags import LONGEST_TAG, MOST_TAGS
from recommender.http.requests import film_for, member
from recommender.models import Viewing
from recommender.services.histories import diary, diary_search


class ViewingSerializer(serializers.Serializer[Viewing]):
    id = serializers.IntegerField()
    movie = FilmSerializer(source="film")
    watched_on = serializers.DateField(allow_null=True, help_text="Null for an imported review with no date.")
    note = serializers.CharField(allow_blank=True)
    tags = serializers.ListField(child=serializers.CharField())


class ViewingEditsSerializer(serializers.Serializer[None]):
    watched_on = serializers.DateField()
    note = TextField(max_length=LONGEST_NOTE, allow_blank=True, required=False)
    tags = serializers.ListField(
        child=TextField(max_length=LONGEST_TAG),
        max_length=MOST_TAGS,
        required=False,
        help_text="All of them. None holds a comma.",
    )


class NewViewingSerializer(ViewingEditsSerializer):
    movie_id = WholeNumberField(min_value=1)


class DiaryQuery(serializers.Serializer[None]):
    q = TextField(
        max_length=diary_search.LONGEST_SEARCH,
        allow_blank=True,
        default="",
        help_text="Words that are each in the title, the note or a tag.",
    )
    tag = TextField(max_length=LONGEST_TAG, allow_blank=True, default="", help_text="One whole tag.")

    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            name: serializers.DateField(required=False, help_text="Inclusive.") for name in ("from", "to")
        }


class MyDiary(generics.ListAPIView[Viewing]):
    serializer_class = ViewingSerializer

    @extend_schema(parameters=[DiaryQuery])
    def get(self, request: Request) -> Response:
        """The caller's viewings, latest first."""
        query = checked_query(DiaryQuery, request)
        viewings = diary.viewings_of(member(request), query.get("from"), query.get("to"))
        found: Any = diary_search.matching_ids(viewings, query["q"], query["tag"])
        page = viewings.filter(pk__in=self.paginate_queryset(found) or []).select_related("film")
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(request=NewViewingSerializer, responses={200: ViewingSerializer, 201: ViewingSerializer})
    def post(self, request: Request) -> Response:
        """Log a viewing. The same film, day and note again is the same viewing, and answers 200."""
        given = checked(NewViewingSerializer, request.data)
        viewing, is_new = diary.log(member(request), film_for(request, given.pop("movie_id")), **given)
        return Response(ViewingSerializer(viewing).data, status=201 if is_new else 200)


class MyViewing(APIView):
    @extend_schema(request=ViewingEditsSerializer, responses=ViewingSerializer)
    def patch(self, request: Request, viewing_id: int) -> Response:
        """Change a viewing's day, note or tags."""
        edits = ViewingEditsSerializer(partial=True).run_validation(request.data)
        return Response(ViewingSerializer(diary.change(member(request), viewing_id, **edits)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, viewing_id: int) -> Response:
        """Remove a viewing, and erase its note and tags. No import or sync brings it back."""
        diary.remove(member(request), viewing_id, can_undo=False)
        return Response(status=204)
