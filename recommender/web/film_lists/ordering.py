"""Putting a list's films in order."""

from typing import NamedTuple

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from recommender.engine.lists.filters import NO_FILTERS
from recommender.http.requests import film_for, member
from recommender.models import Film
from recommender.services.browsing import orders
from recommender.services.catalogue import films
from recommender.services.errors import Refusal
from recommender.services.film_lists import entries
from recommender.web import tiles
from recommender.web.actions import action
from recommender.web.film_lists.access import own_list
from recommender.web.film_lists.finding import FindingForm


class Row(NamedTuple):
    """`above` and `below` are the ids of the film's neighbours. Numbers are text, which is quick to draw."""

    film: Film
    slot: str
    place: str
    above: str
    below: str
    address: str


class MoveForm(forms.Form):
    """Up and down name the film to pass, so a repeat or a stale page never moves a film the wrong way."""

    place = forms.IntegerField(required=False, min_value=1)
    above = forms.IntegerField(required=False)
    below = forms.IntegerField(required=False)

    def wanted_place(self, now: int, places: dict[int, int]) -> int:
        if not self.is_valid() or not any(self.cleaned_data.values()):
            raise Refusal(f"Give a place from 1 to {len(places):,}.")
        place, above, below = (self.cleaned_data[name] for name in ("place", "above", "below"))
        if place:
            return min(place, len(places))
        if (above or below) not in places:
            raise Refusal("The list has changed, so nothing moved. Try again.")
        return min(now, places[above]) if above else max(now, places[below])


@require_safe
@login_required
def arrange(request: HttpRequest, list_id: int) -> HttpResponse:
    user, film_list, form = member(request), own_list(request, list_id), FindingForm(request.GET)
    places = entries.places_on(user, film_list)
    film_ids = list(places)
    found = orders.narrowed(user, film_ids, form.cleaned_data["q"], NO_FILTERS) if form.is_valid() else []
    page = tiles.page_of(request, found, len(found))
    rows = []
    for film in films.by_id(page.rows).values():
        place = places[film.pk]
        above = str(film_ids[place - 2]) if place > 1 else ""
        below = str(film_ids[place]) if place < len(film_ids) else ""
        address = reverse("move-on-list", args=[list_id, film.pk])
        rows.append(Row(film, f"film-{film.pk}", str(place), above, below, address))
    context = {"film_list": film_list, "page": page, "rows": rows, "total": len(film_ids)}
    return render(request, "lists/arrange.html", context)


@action
def move(request: HttpRequest, list_id: int, film_id: int) -> None:
    user, film_list, film = member(request), own_list(request, list_id), film_for(request, film_id)
    places = entries.places_on(user, film_list)
    if film.pk not in places:
        raise Refusal(f"{film.title} is no longer on this list.")
    is_undo = "place" in request.GET
    before = places[film.pk]
    place = MoveForm(request.GET if is_undo else request.POST).wanted_place(before, places)
    if place != before:
        entries.move_film(user, list_id, film, place)
    undo = "" if is_undo or place == before else f"{request.path}?place={before}"
    messages.success(request, f"{film.title} is number {place:,}.", extra_tags=undo)
