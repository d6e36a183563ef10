"""Films that could join a list, by search or by suggestion."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from recommender.http.requests import member
from recommender.models import FilmList
from recommender.services.asking.list_suggestions import suggestions
from recommender.services.browsing import search
from recommender.web import tiles
from recommender.web.film_lists.access import list_for
from recommender.web.tiles import Tile

SUGGESTIONS = 20


class FindingForm(forms.Form):
    q = forms.CharField(required=False, max_length=search.LONGEST_SEARCH)


@require_safe
@login_required
def find_films(request: HttpRequest, list_id: int) -> HttpResponse:
    film_list, form = list_for(request, list_id), FindingForm(request.GET)
    text = form.cleaned_data["q"] if form.is_valid() else ""
    context = {"film_list": film_list, "text": text, "form": form}
    if not text:
        shown = suggested(request, film_list, SUGGESTIONS)
        return render(request, "lists/find.html", context | tiles.grid_context(request, shown))
    page = tiles.page_of(request, search.found_for(member(request), text))
    shown = tiles.tiles_of(request, page.rows)
    there = set(film_list.entries.filter(film__in=page.rows).values_list("film", flat=True))
    _offer(film_list, [tile for tile in shown if tile.film.pk not in there])
    for tile in shown:
        tile.note = "On this list" if tile.film.pk in there else ""
    return render(request, "lists/find.html", context | {"tiles": shown, "page": page})


def suggested(request: HttpRequest, film_list: FilmList, n: int) -> list[Tile]:
    picks = suggestions(member(request), film_list, n)
    reasons = {pick["movie"]["id"]: pick["reason"] for pick in picks}
    shown = tiles.tiles_in_place(request, list(reasons))
    for tile in shown:
        tile.reason = reasons[tile.film.pk]
    _offer(film_list, shown)
    return shown


def _offer(film_list: FilmList, shown: list[Tile]) -> None:
    for tile in shown:
        tile.ending_address = reverse("add-to-list", args=[film_list.pk, tile.film.pk])
