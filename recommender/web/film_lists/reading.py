"""One list's page."""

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
from recommender.services.browsing import orders
from recommender.services.film_lists import entries
from recommender.services.film_lists.progress import Progress
from recommender.services.recommending import list_choices, lists
from recommender.services.recommending.profiles import profile_of
from recommender.web import my_films, tiles
from recommender.web.film_lists.access import list_for
from recommender.web.film_lists.finding import suggested
from recommender.web.tiles import Tile

SUGGESTIONS = 6


class ListFilmsForm(my_films.OwnFilmsForm):
    unseen = forms.BooleanField(required=False, widget=forms.TextInput)

    fields_beside_filters = ("q", "unseen")


@require_safe
@login_required
def show(request: HttpRequest, list_id: int) -> HttpResponse:
    user, film_list, form = member(request), list_for(request, list_id), ListFilmsForm(request)
    choices = _orders_for(film_list)
    order, places = my_films.order_among(request, choices), entries.places_on(user, film_list)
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
        context["suggested"] = suggested(request, film_list, SUGGESTIONS)
    return render(request, "lists/list.html", context)


def _orders_for(film_list: FilmList) -> dict[str, str]:
    together = {"us": "Best for us"} if film_list.group else {}
    return {"list": "List order", "best": orders.ORDERS["best"], **together, **orders.ORDERS}


def _in_order(order: str, user: User, film_list: FilmList, film_ids: list[int]) -> list[int]:
    if order in ("list", "best", "us"):
        return list_choices.in_order(order, user, film_list, film_ids)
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
        if entries.may_remove(user, film_list, entry.added_by_id):
            tile.ending_address = reverse("remove-from-list", args=[film_list.pk, entry.film_id])
