from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from recommender.api.authentication import caller
from recommender.api.fields import TextField, checked, checked_query
from recommender.api.films import FilmsSerializer
from recommender.api.recommendations import FilterQuery
from recommender.models import Party
from recommender.services import cards, parties, recommendations


class NewGroupSerializer(serializers.Serializer[None]):
    name = TextField(max_length=60, allow_blank=True, default="")


class LinkSerializer(serializers.Serializer[None]):
    link = TextField(max_length=500)


class GroupSerializer(serializers.Serializer[Party]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    members = serializers.SerializerMethodField()
    link = serializers.SerializerMethodField(help_text="For whoever started the group, until it is revoked.")

    def get_members(self, party: Party) -> list[str]:
        return sorted(member.username for member in party.members.all())

    def get_link(self, party: Party) -> str | None:
        request = self.context["request"]
        is_shown = party.link and party.host_id == request.user.pk
        return (
            request.build_absolute_uri(reverse("party-invitation", args=[party.link])) if is_shown else None
        )


def own_party(request: Request, group_id: int) -> Party:
    return get_object_or_404(parties.parties_of(caller(request)), pk=group_id)


def described(request: Request, party: Party, status: int = 200) -> Response:
    return Response(GroupSerializer(party, context={"request": request}).data, status=status)


class MyGroups(generics.ListAPIView[Party]):
    """The groups that the caller watches with."""

    serializer_class = GroupSerializer

    def get_queryset(self) -> QuerySet[Party]:
        return parties.parties_of(caller(self.request))

    @extend_schema(request=NewGroupSerializer, responses={201: GroupSerializer})
    def post(self, request: Request) -> Response:
        """Start a group."""
        return described(
            request, parties.start_party(caller(request), **checked(NewGroupSerializer, request.data)), 201
        )


class JoinGroup(APIView):
    @extend_schema(request=LinkSerializer, responses=GroupSerializer)
    def post(self, request: Request) -> Response:
        """Accept a group's link."""
        secret = checked(LinkSerializer, request.data)["link"].rstrip("/").rpartition("/")[2]
        return described(request, parties.join(caller(request), secret))


class MyGroup(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, group_id: int) -> Response:
        """Leave the group."""
        parties.leave(caller(request), own_party(request, group_id))
        return Response(status=204)


class GroupLink(APIView):
    @extend_schema(request=None, responses=GroupSerializer)
    def post(self, request: Request, group_id: int) -> Response:
        """Replace the link with a new one."""
        parties.set_link(caller(request), party := own_party(request, group_id), is_open=True)
        return described(request, party)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, group_id: int) -> Response:
        """Revoke the link. Those who have joined stay."""
        parties.set_link(caller(request), own_party(request, group_id), is_open=False)
        return Response(status=204)


class GroupRecommendations(APIView):
    @extend_schema(parameters=[FilterQuery], responses=FilmsSerializer)
    def get(self, request: Request, group_id: int) -> Response:
        """One list for the whole group, with nobody's predictions or reasons."""
        party, query = own_party(request, group_id), checked_query(FilterQuery, request)
        films = parties.joint_list(party, query.pop("n"), recommendations.filters_from(**query))
        return Response({"results": cards.cards_in_order(films)})
