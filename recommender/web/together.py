"""Watching together."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from recommender.models import Party
from recommender.services import parties
from recommender.services.errors import Refusal
from recommender.web import tiles
from recommender.web.actions import action
from recommender.web.filters import FilterForm
from recommender.web.requests import member


class PartyForm(forms.Form):
    name = forms.CharField(label="Call it", max_length=60, required=False)


@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    own = parties.parties_of(member(request))
    return render(request, "together/overview.html", {"parties": own})


@action
def start(request: HttpRequest) -> HttpResponse:
    form = PartyForm(request.POST)
    if not form.is_valid():
        raise Refusal(str(form.errors["name"][0]))
    return redirect("party", parties.start_party(member(request), form.cleaned_data["name"]).pk)


@require_safe
@login_required
def invitation(request: HttpRequest, link: str) -> HttpResponse:
    party = parties.invited_by(link).first()
    if party and party.members.contains(member(request)):
        return redirect("party", party.pk)
    return render(request, "together/invitation.html", {"party": party}, status=200 if party else 404)


@action
def join(request: HttpRequest, link: str) -> HttpResponse:
    return redirect("party", parties.join(member(request), link).pk)


@require_safe
@login_required
def joint_list(request: HttpRequest, party_id: int) -> HttpResponse:
    party, form = _own_party(request, party_id), FilterForm(request)
    films = parties.joint_list(party, form.length, form.filters) if form.is_valid() else []
    link = request.build_absolute_uri(reverse("party-invitation", args=[party.link])) if party.link else None
    context = form.context(tiles.tiles_by_id(request, tiles.hold_places(request, films)))
    return render(request, "together/party.html", context | {"party": party, "link": link})


@action
def set_link(request: HttpRequest, party_id: int) -> None:
    parties.set_link(member(request), _own_party(request, party_id), is_open="renew" in request.POST)


@action
def leave(request: HttpRequest, party_id: int) -> HttpResponse:
    parties.leave(member(request), _own_party(request, party_id))
    messages.success(request, "You have left that group.")
    return redirect("together")


def _own_party(request: HttpRequest, party_id: int) -> Party:
    return get_object_or_404(parties.parties_of(member(request)), pk=party_id)
