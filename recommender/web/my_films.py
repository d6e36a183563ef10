"""A member's own ratings, marks and taste."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recommender.http.requests import member
from recommender.services.browsing import taste
from recommender.services.histories import ratings
from recommender.services.recommending import lists
from recommender.web import charts, tiles
from recommender.web.tiles import page_of


@require_safe
@login_required
def my_ratings(request: HttpRequest) -> HttpResponse:
    user = member(request)
    order = request.GET.get("sort", "")
    order = order if order in ratings.ORDERS else "latest"
    rated = ratings.ratings_of(user, order)
    page = page_of(request, rated.values_list("film", flat=True))
    grid = tiles.grid_context(request, tiles.tiles_in_place(request, page.rows))
    context = {"page": page, "order": order, "orders": list(ratings.ORDERS), "total": rated.count()}
    return render(request, "my/ratings.html", grid | context)


@require_safe
@login_required
def marked(request: HttpRequest, kind: str) -> HttpResponse:
    order = "best" if request.GET.get("sort") == "best" else "latest"
    films = lists.marked_films(member(request), kind, order)
    page = page_of(request, films)
    grid = tiles.grid_context(request, tiles.tiles_in_place(request, page.rows))
    context = {"page": page, "kind": kind, "order": order, "total": len(films)}
    return render(request, "my/marked.html", grid | context)


@require_safe
@login_required
def my_taste(request: HttpRequest) -> HttpResponse:
    own = taste.taste_of(member(request))
    shares = {"Genres": own.genres, "Decades": own.decades, "Countries": own.countries}
    context = {
        "spread": own.spread,
        "bars": charts.spread_bars(own.spread),
        "comparisons": [(heading, charts.share_bars(rows)) for heading, rows in shares.items()],
        "directors": own.directors,
    }
    return render(request, "my/taste.html", context)
