"""A member's own ratings."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recommender.services import ratings
from recommender.web import tiles
from recommender.web.paging import page_of
from recommender.web.requests import member


@require_safe
@login_required
def my_ratings(request: HttpRequest) -> HttpResponse:
    user, order = member(request), request.GET.get("sort", "")
    order = order if order in ratings.ORDERS else "latest"
    page = page_of(request, ratings.ratings_of(user, order).values_list("film", flat=True))
    shown = tiles.tiles_by_id(request, tiles.hold_places(request, page.rows))
    context = {"page": page, "tiles": shown, "here": tiles.here_holding(request, shown)}
    context |= {"order": order, "orders": list(ratings.ORDERS), "total": user.ratings.count()}
    return render(request, "my_ratings.html", context)
