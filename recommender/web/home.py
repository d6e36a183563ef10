"""The landing page, the first visit, and the top 10."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from recommender.models import Film
from recommender.models.users import ALGORITHMS
from recommender.services import browsing, recommendations, serving
from recommender.web import tiles
from recommender.web.filters import FilterForm
from recommender.web.methods import ABOUT
from recommender.web.requests import here, member

RATINGS_TO_START = 5
STARTERS_SHOWN = 10
FRESH_SHOWN = 5


@require_safe
def landing(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("for-you")
    famous = tiles.tiles_by_id(request, serving.current().starters[:5].tolist())
    return render(request, "landing.html", {"tiles": famous})


@require_safe
@login_required
def welcome(request: HttpRequest) -> HttpResponse:
    user, text = member(request), request.GET.get("q", "").strip()[: browsing.LONGEST_SEARCH]
    if text:
        shown = tiles.tiles_of(request, browsing.search(Film.objects.visible_to(user), text)[:STARTERS_SHOWN])
    else:
        starters = recommendations.starters_for(user, STARTERS_SHOWN, request.session.get("skipped", []))
        shown = tiles.tiles_by_id(request, tiles.hold_places(request, starters))
    context = {"tiles": shown, "here": tiles.here_holding(request, shown), "q": text}
    return render(
        request, "welcome.html", context | {"rated": user.ratings.count(), "goal": RATINGS_TO_START}
    )


@require_safe
@login_required
def for_you(request: HttpRequest) -> HttpResponse:
    user, form = member(request), FilterForm(request)
    picks = (
        recommendations.top_list(user, form.length, filters=form.filters)["results"]
        if form.is_valid()
        else []
    )
    listed = {pick["movie"]["id"] for pick in picks}
    fresh = [] if form.filters else [film for film in recommendations.fresh_for(user) if film not in listed]
    context = form.context(tiles.recommended_tiles(request, picks)) | {
        "fresh": tiles.tiles_by_id(request, fresh[:FRESH_SHOWN]),
        "unheld": here(request, shown=""),
        "methods": ALGORITHMS,
        "about": ABOUT[user.algorithm],
        "rated": user.ratings.count(),
        "goal": RATINGS_TO_START,
    }
    return render(request, "for_you.html", context)
