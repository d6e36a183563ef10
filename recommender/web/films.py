"""Browsing, and a film's own page."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from recommender.formats.details import DETAILS
from recommender.http.requests import film_for, member, next_page, viewer
from recommender.models import Film, Source
from recommender.models.films import LAST_YEAR
from recommender.services.catalogue import search, spreads
from recommender.services.catalogue.claims import sources_of
from recommender.services.catalogue.narrowing import narrowed
from recommender.services.errors import Refusal
from recommender.services.recommending import explanations, lists
from recommender.web import charts, score_parts, tiles
from recommender.web.filters import DetailsForm
from recommender.web.methods import ABOUT
from recommender.web.paging import page_of


class SearchForm(DetailsForm):
    q = forms.CharField(label="The search", required=False, max_length=search.LONGEST_SEARCH)
    genre = forms.CharField(required=False, max_length=100)
    decade = forms.IntegerField(required=False, min_value=0, max_value=LAST_YEAR)


@require_safe
def browse(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    if not form.is_valid():
        return render(request, "browse.html", {"form": form}, status=400)
    query = form.cleaned_data
    details = {name: query[name] for name in DetailsForm.base_fields}
    try:
        films = narrowed(Film.objects.visible_to(viewer(request)), **details)
    except Refusal as refusal:
        form.add_error(refusal.field, str(refusal))
        return render(request, "browse.html", {**query, "form": form}, status=400)
    page = page_of(request, search.search(films, query["q"], genre=query["genre"], decade=query["decade"]))
    context = {**query, "form": form, "page": page, "tiles": tiles.tiles_of(request, page.rows)}
    return render(request, "browse.html", context)


@require_safe
def detail(request: HttpRequest, film_id: int) -> HttpResponse:
    film = film_for(request, film_id)
    user = viewer(request)
    if film.pk != film_id:  # It was merged into this one.
        return redirect(film)
    (tile,) = tiles.tiles_of(request, [film])
    similar = tiles.tiles_by_id(request, lists.similar_to(film, viewer=user))
    sources = sources_of(film)
    spread = spreads.public_spread(film)
    context = {
        "film": film,
        "sources": sources,
        "has_model_written_details": any(sources.get(name) == Source.SAMPLE for name in DETAILS),
        "tile": tile,
        "tiles": similar,
        "predicted": lists.predicted_stars(user, film) if user else None,
        "spread": spread,
        "bars": charts.spread_bars(spread) if spread else None,
    }
    return render(request, "film.html", context)


@require_safe
@login_required
def why(request: HttpRequest, film_id: int) -> HttpResponse:
    film = film_for(request, film_id)
    user = member(request)
    explanation = explanations.explain(user, film)
    about = ABOUT[user.algorithm]
    context = {
        "film": film,
        "why": explanation,
        "parts": score_parts.rows(explanation.parts),
        "remarks": score_parts.remarks(explanation.parts),
        "about": about,
        "input": about.input.format(neutral=explanation.neutral),
        "offsets": about.offset_rows(explanation),
        "back": next_page(request),
    }
    return render(request, "why.html", context)
