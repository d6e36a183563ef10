"""A member's own lists of films, and those that their groups share."""

from collections.abc import Mapping, Sequence
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.fields import TextField, WholeNumberField, checked, checked_query
from recommender.api.films import FilmSerializer, LengthQuery
from recommender.api.recommendations import FilterQuery, RecommendationSerializer
from recommender.http.requests import film_for, member
from recommender.models import FilmList, User
from recommender.services.asking.list_suggestions import suggestions
from recommender.services.base import changes
from recommender.services.browsing import orders
from recommender.services.errors import Refusal
from recommender.services.film_lists import entries, keeping
from recommender.services.film_lists.progress import progress_of
from recommender.services.recommending import cards, list_choices
from recommender.services.recommending.filter_names import filters_from


class ListEditsSerializer(serializers.Serializer[None]):
    name = TextField(max_length=keeping.LONGEST_NAME)
    description = TextField(max_length=keeping.LONGEST_DESCRIPTION, allow_blank=True, required=False)
    group = WholeNumberField(
        min_value=1, allow_null=True, required=False, help_text="The group to share it with. Null is private."
    )


class OwnListSerializer(serializers.Serializer[None]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    description = serializers.CharField(allow_blank=True)
    group = serializers.IntegerField(allow_null=True, help_text="Null for a private list.")
    count = serializers.IntegerField(help_text="The films on it that the caller may see.")
    owner = serializers.CharField()
    seen = serializers.IntegerField(help_text="How many of them the caller has seen.")


class ListEntrySerializer(serializers.Serializer[None]):
    movie = FilmSerializer()
    position = serializers.IntegerField(help_text="Its place on the list, from 1, whatever the `order`.")
    note = serializers.CharField(allow_blank=True)
    added_by = serializers.CharField(allow_null=True, help_text="Null unless they are in the list's group.")


class PositionSerializer(serializers.Serializer[None]):
    position = WholeNumberField(
        min_value=1, required=False, help_text="The place to move it to. One past the end is the last."
    )


class EntriesQuery(FilterQuery):
    n = gems = None  # type: ignore[assignment]
    in_library = serializers.BooleanField(required=False, help_text="Keep to the films on the media server.")
    order = serializers.ChoiceField(
        ["list", "best", "us"],
        default="list",
        help_text="The list's own, or best for the caller or its group.",
    )


class SuggestionsSerializer(serializers.Serializer[None]):
    results = RecommendationSerializer(many=True)


def list_for(request: Request, list_id: int) -> FilmList:
    return keeping.lists_of(member(request)).get(pk=list_id)


def _list_rows(user: User, lists: Sequence[FilmList]) -> list[dict[str, Any]]:
    progress = progress_of(user, lists)
    return [
        {
            "id": film_list.pk,
            "name": film_list.name,
            "description": film_list.description,
            "group": film_list.group_id,
            "owner": film_list.owner.username,
            **progress[film_list.pk]._asdict(),
        }
        for film_list in lists
    ]


def _list_response(request: Request, film_list: FilmList, status: int = 200) -> Response:
    return Response(_list_rows(member(request), [film_list])[0], status=status)


def _entry_rows(
    film_list: FilmList, film_ids: Sequence[int], places: Mapping[int, int]
) -> list[dict[str, Any]]:
    stored = film_list.entries.filter(film__in=film_ids).values_list("film", "note", "added_by")
    members = User.objects.filter(watch_groups__film_lists=film_list, is_active=True)
    names = dict(members.values_list("pk", "username"))
    rows = {
        film_id: {"position": places[film_id], "note": note, "added_by": names.get(adder_id)}
        for film_id, note, adder_id in stored
    }
    return [
        {"movie": card, **rows[card["id"]]} for card in cards.cards_in_order(film_ids) if card["id"] in rows
    ]


def _with_group(user: User, given: dict[str, Any]) -> dict[str, Any]:
    """With the group in place of its id."""
    if given.get("group") is None:
        return given
    if group := user.watch_groups.filter(pk=given["group"]).first():
        return given | {"group": group}
    raise Refusal(keeping.NOT_THEIR_GROUP, field="group")


class MyLists(generics.GenericAPIView[Any]):
    serializer_class = OwnListSerializer

    @extend_schema(operation_id="me_lists_list", responses=OwnListSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The caller's lists and those that are shared with their groups, newest first."""
        user = member(request)
        page = self.paginate_queryset(keeping.lists_of(user).prefetch_related("owner")) or []
        return self.get_paginated_response(_list_rows(user, page))

    @extend_schema(request=ListEditsSerializer, responses={201: OwnListSerializer})
    def post(self, request: Request) -> Response:
        """Make a list."""
        user = member(request)
        given = _with_group(user, checked(ListEditsSerializer, request.data))
        return _list_response(request, keeping.make_list(user, **given), 201)


class MyList(APIView):
    @extend_schema(responses=OwnListSerializer)
    def get(self, request: Request, list_id: int) -> Response:
        """One list."""
        return _list_response(request, list_for(request, list_id))

    @extend_schema(request=ListEditsSerializer, responses=OwnListSerializer)
    def patch(self, request: Request, list_id: int) -> Response:
        """Rename, describe or share a list, as its owner."""
        user = member(request)
        edits = _with_group(user, ListEditsSerializer(partial=True).run_validation(request.data))
        return _list_response(request, keeping.change_list(user, list_id, **edits))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, list_id: int) -> Response:
        """Delete a list, as its owner. This cannot be undone."""
        keeping.delete_list(member(request), list_id)
        return Response(status=204)


class ListFilms(generics.GenericAPIView[Any]):
    serializer_class = ListEntrySerializer

    @extend_schema(parameters=[EntriesQuery], responses=ListEntrySerializer(many=True))
    def get(self, request: Request, list_id: int) -> Response:
        """A list's films."""
        user, film_list = member(request), list_for(request, list_id)
        query = checked_query(EntriesQuery, request)
        order, filters = query.pop("order"), filters_from(**query)
        places = entries.places_on(user, film_list)
        film_ids = list_choices.in_order(order, user, film_list, list(places))
        found = orders.narrowed(user, film_ids, "", filters)
        page: Sequence[Any] = self.paginate_queryset(found) or []  # type: ignore[arg-type]
        return self.get_paginated_response(_entry_rows(film_list, page, places))


class ListFilm(APIView):
    @extend_schema(request=PositionSerializer, responses=ListEntrySerializer)
    def put(self, request: Request, list_id: int, movie_id: int) -> Response:
        """Add a film at the end, unless it is there. Only the list's owner may give it a `position`."""
        user, given = member(request), checked(PositionSerializer, request.data)
        with changes.member_write(user):  # So that a refused move adds nothing.
            film = film_for(request, movie_id)
            entries.add_film(user, list_id, film)
            if "position" in given:
                entries.move_film(user, list_id, film, given["position"])
            film_list = list_for(request, list_id)
            # `places_on` could wait for the catalogue, which no write should do.
            whole = list(entries.entries_of(user, film_list).values_list("film", flat=True))
            return Response(_entry_rows(film_list, [film.pk], {film.pk: whole.index(film.pk) + 1})[0])

    @extend_schema(responses={204: None})
    def delete(self, request: Request, list_id: int, movie_id: int) -> Response:
        """Take a film off, and erase its note, as the list's owner or as whoever added it."""
        entries.remove_film(member(request), list_id, film_for(request, movie_id), can_undo=False)
        return Response(status=204)


class ListSuggestions(APIView):
    @extend_schema(parameters=[LengthQuery], responses=SuggestionsSerializer)
    def get(self, request: Request, list_id: int) -> Response:
        """Films that would belong on a list, of those that the caller could be recommended."""
        film_list, n = list_for(request, list_id), checked_query(LengthQuery, request)["n"]
        return Response({"results": suggestions(member(request), film_list, n)})
