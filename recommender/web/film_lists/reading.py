"""One list's films, and the films that could join them."""

import numpy as np
from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_safe

from recommender.http.requests import here, member
from recommender.models import FilmList, User
from recommender.services.asking.list_suggestions import suggestions
from recommender.services.browsing import orders, search
from recommender.services.film_lists import entries
from recommender.services.film_lists.progress import Progress
from recommender.services.recommending import list_choices, lists
from recommender.services.recommending.profiles import profile_of
from recommender.services.recommending.together import Audience
from recommender.web import my_films, tiles
from recommender.web.film_lists.access import list_for
from recommender.web.tiles import Tile

SUGGESTIONS = 6
MORE_SUGGESTIONS = 20


class ListFilmsForm(my_films.OwnFilmsForm):
    unseen = forms.BooleanField(required=False, widget=forms.TextInput)

    fields_beside_filters = ("q", "unseen")


class FindingForm(forms.Form):
    q = forms.CharField(required=False, max_length=search.LONGEST_SEARCH)


def places_on(user: User, film_list: FilmList) -> dict[int, int]:
    """Each film's place, from 1, by its id and in the list's order."""
    film_ids = entries.film_ids_of(user, film_list)
    return {film_id: place for place, film_id in enumerate(film_ids, start=1)}


@require_safe
@login_required
def show(request: HttpRequest, list_id: int) -> HttpResponse:
    user, film_list, form = member(request), list_for(request, list_id), ListFilmsForm(request)
    choices = _orders_for(film_list)
    order, places = my_films.order_among(request, choices), places_on(user, film_list)
    film_ids = _in_order(order, user, film_list, list(places))
    unseen = _unseen_among(user, film_ids)
    hides_seen = form.is_valid() and form.cleaned_data["unseen"]
    film_ids = unseen if hides_seen else film_ids
    context = my_films.listing(request, form, film_ids, holds_places=order != "list")
    members = list(film_list.group.members.filter(is_active=True)) if film_list.group else []
    _describe(user, film_list, members, tiles.shared_by(members, context["tiles"]), places)
    evening = {"list": [str(list_id)], "companion": [other.username for other in members if other != user]}
    context |= {
        "film_list": film_list,
        "is_owner": film_list.owner_id == user.pk,
        "progress": Progress(count=len(places), seen=len(places) - len(unseen)),
        "order": order,
        "orders": choices,
        "hides_seen": hides_seen,
        "with_or_without_seen": here(request, unseen=None if hides_seen else "on", page=None, shown=None),
        "tonight": f"{reverse('tonight')}?{urlencode(evening, doseq=True)}",
    }
    if places and not context["page"].next:
        context["suggested"] = _suggested(request, film_list, SUGGESTIONS)
    return render(request, "lists/list.html", context)


def _orders_for(film_list: FilmList) -> dict[str, str]:
    together = {"us": "Best for us"} if film_list.group else {}
    return {"list": "List order", "best": orders.ORDERS["best"], **together, **orders.ORDERS}


def _in_order(order: str, user: User, film_list: FilmList, film_ids: list[int]) -> list[int]:
    if order == "list":
        return film_ids
    if order == "best":
        return list_choices.best_first(Audience(user, [user]), film_ids)
    if order == "us":
        return list_choices.best_first(list_choices.audience_of_list(user, film_list), film_ids)
    return orders.in_order(order, user, np.array(film_ids, np.int64)).tolist()


def _unseen_among(user: User, film_ids: list[int]) -> list[int]:
    watched = set(
        lists.cached_for(user, "watched", None, lambda served: profile_of(user).watched.tolist())[1]
    )
    return [film_id for film_id in film_ids if film_id not in watched]


def _describe(
    user: User, film_list: FilmList, members: list[User], shown: list[Tile], places: dict[int, int]
) -> None:
    """Give each tile what the list says of its film. Whoever is not in the list's group is not named."""
    names = {other.pk: other.username for other in members} | {user.pk: "you"}
    tile_of = {tile.film.pk: tile for tile in shown}
    for entry in film_list.entries.filter(film__in=tile_of):
        tile = tile_of[entry.film_id]
        tile.place, tile.comment = places[entry.film_id], entry.note
        if film_list.group:
            tile.note = f"Added by {names.get(entry.added_by_id or 0, 'a former member')}"
        if user.pk in (film_list.owner_id, entry.added_by_id):
            tile.ending_address = reverse("remove-from-list", args=[film_list.pk, entry.film_id])


@require_safe
@login_required
def find_films(request: HttpRequest, list_id: int) -> HttpResponse:
    film_list, form = list_for(request, list_id), FindingForm(request.GET)
    text = form.cleaned_data["q"] if form.is_valid() else ""
    context = {"film_list": film_list, "text": text, "form": form}
    if not text:
        shown = _suggested(request, film_list, MORE_SUGGESTIONS)
        return render(request, "lists/find.html", context | tiles.grid_context(request, shown))
    page = tiles.page_of(request, search.found_for(member(request), text))
    shown = tiles.tiles_of(request, page.rows)
    there = set(film_list.entries.filter(film__in=page.rows).values_list("film", flat=True))
    _offer(film_list, [tile for tile in shown if tile.film.pk not in there])
    for tile in shown:
        tile.note = "On this list" if tile.film.pk in there else ""
    return render(request, "lists/find.html", context | {"tiles": shown, "page": page})


def _suggested(request: HttpRequest, film_list: FilmList, n: int) -> list[Tile]:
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
