from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.api.fields import checked_query
from recommender.api.films import FilmSerializer, film_for
from recommender.services import marks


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
        user, order = caller(request), checked_query(OrderQuery, request)["sort"]
        ids: Sequence[Any] = self.paginate_queryset(marks.marked_films(user, self.kind, order)) or []  # type: ignore[arg-type]
        found = {
            m.film_id: m for m in marks.marks_of(user, self.kind).filter(film__in=ids).select_related("film")
        }
        return self.get_paginated_response(
            MarkSerializer([found[pk] for pk in ids if pk in found], many=True).data
        )


class MyMark(APIView):
    kind = ""

    @extend_schema(request=None, responses=MarkSerializer)
    def put(self, request: Request, movie_id: int) -> Response:
        """Mark a film."""
        return Response(
            MarkSerializer(marks.set_mark(caller(request), film_for(request, movie_id), self.kind)).data
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, movie_id: int) -> Response:
        """Remove the mark, if there is one."""
        marks.clear_mark(caller(request), film_for(request, movie_id), self.kind)
        return Response(status=204)
