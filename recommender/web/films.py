"""Browsing, a film's own page and poster, and the pages of people and series."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from recommender.formats.details import DETAILS
from recommender.formats.posters import CONTENT_TYPE
from recommender.http.requests import film_for, member, next_page, viewer
from recommender.models import Film, SiteOptions, Source
from recommender.models.films import LAST_YEAR
from recommender.services import posters
from recommender.services.browsing import search, spreads
from recommender.services.browsing.search import narrowed
from recommender.services.catalogue.claims import sources_of
from recommender.services.connections.availability import copies_of
from recommender.services.errors import Refusal
from recommender.services.recommending import explanations, lists
from recommender.web import charts, methods, tiles
from recommender.web.filters import DetailsForm
from recommender.web.methods import ABOUT
from recommender.web.tiles import page_of

SHOWN = 6
KEPT_SECONDS = 30 * 86400
# One clear pixel, through which the typographic card shows. posters.js knows it by its width.
BLANK = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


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
        "parts": methods.rows(explanation.parts),
        "bars": methods.bars(explanation.parts),
        "lead": sum(explanation.parts.values()),
        "about": about,
        "input": about.input.format(neutral=explanation.neutral),
        "offsets": about.offset_rows(explanation),
        "back": next_page(request),
    }
    return render(request, "why.html", context)


@require_safe
def person(request: HttpRequest) -> HttpResponse:
    name = _name_in(request)
    by_role = search.films_by_role(Film.objects.visible_to(viewer(request)), name)
    role = request.GET.get("role", "")
    role = role if role in by_role else ""
    roles = [(key, label, len(by_role[key])) for key, label in search.ROLES.items() if key in by_role]
    return _films_page(request, by_role.get(role, []), {"name": name, "role": role, "roles": roles})


@require_safe
def series(request: HttpRequest) -> HttpResponse:
    name = _name_in(request)
    film_ids = search.films_in_series(Film.objects.visible_to(viewer(request)), name)
    return _films_page(request, film_ids, {"name": name})


def _name_in(request: HttpRequest) -> str:
    name = " ".join(request.GET.get("name", "").split())
    if not name:
        raise Http404
    return name


def _films_page(request: HttpRequest, film_ids: list[int], context: dict[str, object]) -> HttpResponse:
    if not film_ids:
        raise Http404
    page = page_of(request, film_ids)
    listing = {"page": page, "total": len(film_ids), "tiles": tiles.tiles_by_id(request, page.rows)}
    return render(request, "filmography.html", context | listing)


@require_safe
def suggest(request: HttpRequest) -> JsonResponse:
    text = request.GET.get("q", "").strip()[: search.LONGEST_SEARCH]
    found = search.search(Film.objects.visible_to(viewer(request)), text)[:SHOWN] if text else []
    films = [
        {"name": str(film), "directors": film.directors[:2], "url": film.get_absolute_url()} for film in found
    ]
    return JsonResponse({"films": films})


@require_safe
def poster(request: HttpRequest, film_id: int) -> HttpResponse:
    """Answers at once: with the poster, or with a blank whose status is 202 if the poster is on its way."""
    film, options = film_for(request, film_id), SiteOptions.current()
    from_library = copies_of(viewer(request), [film], options)[film.pk].poster
    source = posters.source_of(film, options, from_library)
    if source and (picture := posters.read(source)):
        response = HttpResponse(picture, content_type=CONTENT_TYPE)
        patch_cache_control(response, private=True, max_age=KEPT_SECONDS, immutable=True)
        return response
    is_coming = posters.fetch_soon(
        source, contact=options.wikimedia_contact, is_library=source == from_library
    )
    return HttpResponse(BLANK, content_type="image/svg+xml", status=202 if is_coming else 200)
