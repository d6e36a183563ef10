"""A member's own ratings and marks."""

from datetime import datetime
from typing import Any

import numpy as np
from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import formats
from django.views.decorators.http import require_safe

from recommender.http.requests import member
from recommender.services.browsing import orders, search
from recommender.services.histories import marks, ratings
from recommender.web import tiles
from recommender.web.filters import FilterForm

MARK_ORDERS = {"latest": "Latest", **orders.ORDERS}
HEADINGS = {
    "seen": "Seen, but not rated",
    "watchlist": "Watchlist",
    "dismissed": "Not interested",
    "liked": "Liked",
}


class OwnFilmsForm(FilterForm):
    gems = None  # type: ignore[assignment]
    q = forms.CharField(label="The search", required=False, max_length=search.LONGEST_SEARCH)

    fields_beside_filters: tuple[str, ...] = ("q",)


@require_safe
@login_required
def my_ratings(request: HttpRequest) -> HttpResponse:
    choices = {name: name.capitalize() for name in ratings.ORDERS}
    order = order_among(request, choices)
    dates = dict(ratings.ratings_of(member(request), order).values_list("film", "rated_at"))
    context = {"heading": "My ratings", "order": order, "orders": choices}
    return render(request, "my/films.html", _dated(request, list(dates), dates, "Rated") | context)


@require_safe
@login_required
def marked(request: HttpRequest, kind: str) -> HttpResponse:
    user, order = member(request), order_among(request, MARK_ORDERS)
    dates = dict(marks.marks_of(user, kind).values_list("film", "marked_at"))
    film_ids = np.array(list(dates), np.int64)
    film_ids = film_ids if order == "latest" else orders.in_order(order, user, film_ids)
    context = {"heading": HEADINGS[kind], "kind": kind, "order": order, "orders": MARK_ORDERS}
    return render(request, "my/films.html", _dated(request, film_ids.tolist(), dates, "Added") | context)


def order_among(request: HttpRequest, choices: dict[str, str]) -> str:
    """The one that was asked for, or else the first."""
    order = request.GET.get("sort", "")
    return order if order in choices else next(iter(choices))


def _dated(
    request: HttpRequest, film_ids: list[int], dates: dict[int, datetime | None], verb: str
) -> dict[str, Any]:
    context = listing(request, OwnFilmsForm(request), film_ids)
    for tile in context["tiles"]:
        if when := dates[tile.film.pk]:
            tile.note = f"{verb} {formats.date_format(when, 'j M Y')}"
    return context


def listing(
    request: HttpRequest, form: OwnFilmsForm, film_ids: list[int], *, holds_places: bool = True
) -> dict[str, Any]:
    """A page of those films that fit the form. With `holds_places`, a tap moves no other film."""
    found = (
        orders.narrowed(member(request), film_ids, form.cleaned_data["q"], form.filters)
        if form.is_valid()
        else []
    )
    page = tiles.page_of(request, found, len(found))
    context = {
        "form": form,
        "page": page,
        "total": len(film_ids),
        "found": len(found),
        "caveats": form.caveats(film_ids),
        "kept": {name: request.GET.get(name) for name in ("sort", *form.fields_beside_filters)},
    }
    if holds_places:
        return context | tiles.grid_context(request, tiles.tiles_in_place(request, page.rows))
    return context | {"tiles": tiles.tiles_by_id(request, page.rows)}
