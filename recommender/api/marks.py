from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import checked_query
from recommender.api.films import FilmSerializer
from recommender.http.requests import film_for, member
from recommender.services.library import marks
from recommender.services.operations import changes
from recommender.services.recommending import lists


class MarkSerializer(serializers.Serializer[Any]):
    movie = FilmSerializer(source="film")
    marked_at = serializers.DateTimeField(allow_null=True)


class OrderQuery(serializers.Serializer[None]):
    sort = serializers.ChoiceField(marks.ORDERS, default="latest", help_text="`best` suits the caller most.")


class MyMarks(generics.GenericAPIView[Any]):
    serializer_class = MarkSerializer
    kind = ""

    @extend_schema(parameters=[OrderQuery], responses=MarkSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The films that the caller has marked so."""
        user = member(request)
        order = checked_query(OrderQuery, request)["sort"]
        ids: Sequence[Any] = self.paginate_queryset(lists.marked_films(user, self.kind, order)) or []  # type: ignore[arg-type]
        on_page = marks.marks_of(user, self.kind).filter(film__in=ids).select_related("film")
        mark_of = {mark.film_id: mark for mark in on_page}
        in_order = [mark_of[film_id] for film_id in ids if film_id in mark_of]
        return self.get_paginated_response(MarkSerializer(in_order, many=True).data)


class MyMark(APIView):
    kind = ""

    @extend_schema(request=None, responses=MarkSerializer)
    def put(self, request: Request, movie_id: int) -> Response:
        """Mark a film."""
        user = member(request)
        with changes.member_write(user):
            film = film_for(request, movie_id)
            marks.set_mark(user, film, self.kind)
            return Response(MarkSerializer(user.marks.get(film=film, kind=self.kind)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, movie_id: int) -> Response:
        """Remove the mark, if there is one."""
        marks.clear_mark(member(request), film_for(request, movie_id), self.kind)
        return Response(status=204)
