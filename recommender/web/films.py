"""Browsing, and a film's own page."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from recommender.models import Film
from recommender.models.films import LAST_YEAR
from recommender.services import browsing, explanations, recommendations
from recommender.web import charts, tiles
from recommender.web.methods import ABOUT
from recommender.web.paging import page_of
from recommender.web.requests import film_for, member, viewer


class SearchForm(forms.Form):
    q = forms.CharField(label="The search", required=False, max_length=browsing.LONGEST_SEARCH)
    genre = forms.CharField(required=False, max_length=100)
    decade = forms.IntegerField(required=False, min_value=0, max_value=LAST_YEAR)


@require_safe
def browse(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    if not form.is_valid():
        return render(request, "browse.html", {"form": form}, status=400)
    query = form.cleaned_data
    found = browsing.search(
        Film.objects.visible_to(viewer(request)), query["q"], genre=query["genre"], decade=query["decade"]
    )
    page = page_of(request, found)
    return render(
        request, "browse.html", {**query, "page": page, "tiles": tiles.tiles_of(request, page.rows)}
    )


@require_safe
def detail(request: HttpRequest, film_id: int) -> HttpResponse:
    film, user = film_for(request, film_id), viewer(request)
    tile, *similar = tiles.tiles_by_id(request, [film.pk, *recommendations.similar_to(film)])
    spread = browsing.public_spread(film)
    context = {
        "film": film,
        "tile": tile,
        "tiles": similar,
        "predicted": recommendations.predicted_stars(user, film) if user else None,
        "spread": spread,
        "bars": charts.spread_bars(spread) if spread else None,
    }
    return render(request, "film.html", context)


@require_safe
@login_required
def why(request: HttpRequest, film_id: int) -> HttpResponse:
    film, user = film_for(request, film_id), member(request)
    context = {"film": film, "why": explanations.explain(user, film), "about": ABOUT[user.algorithm]}
    return render(request, "why.html", context)
