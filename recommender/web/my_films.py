"""A member's own ratings, marks and taste."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recommender.services import marks, ratings, taste
from recommender.web import charts, tiles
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
    return render(request, "my/ratings.html", context)


@require_safe
@login_required
def marked(request: HttpRequest, kind: str) -> HttpResponse:
    order = "best" if request.GET.get("sort") == "best" else "latest"
    films = marks.marked_films(member(request), kind, order)
    page = page_of(request, films)
    shown = tiles.tiles_by_id(request, tiles.hold_places(request, page.rows))
    context = {"page": page, "tiles": shown, "here": tiles.here_holding(request, shown)}
    return render(request, "my/marked.html", context | {"kind": kind, "order": order, "total": len(films)})


@require_safe
@login_required
def my_taste(request: HttpRequest) -> HttpResponse:
    spread, genres, decades = taste.taste_of(member(request))
    comparisons = {"Genres": charts.share_bars(genres), "Decades": charts.share_bars(decades)}
    context = {"spread": spread, "bars": charts.spread_bars(spread), "comparisons": comparisons.items()}
    return render(request, "my/taste.html", context)
