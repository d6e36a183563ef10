"""A film's own pages and poster, and the pages of people and series."""

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from recommender.formats.details import DETAILS, HIGHEST_DIAL
from recommender.formats.posters import CONTENT_TYPE
from recommender.http.requests import film_for, member, next_page, viewer
from recommender.models import Film, SiteOptions, Source, User
from recommender.services import groups, posters
from recommender.services.asking import answers
from recommender.services.browsing import search, spreads
from recommender.services.catalogue.claims import sources_of
from recommender.services.connections.availability import copies_of, poster_download
from recommender.services.recommending import explanations, lists
from recommender.services.recommending.cards import ReasonCard
from recommender.services.recommending.film_dials import dials_of
from recommender.web import charts, diary, methods, tiles
from recommender.web.blurbs import blurb_of
from recommender.web.film_lists.entries import lists_with
from recommender.web.filters import FilterForm
from recommender.web.methods import ABOUT
from recommender.web.tiles import page_of

KEPT_SECONDS = 30 * 86400
# One clear pixel, through which the typographic card shows. posters.js knows it by its width.
BLANK = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


class SimilarForm(FilterForm):
    usual_length = 20

    @property
    def is_for_unseen(self) -> bool:
        return bool(self.data.get("unseen"))


@require_safe
def detail(request: HttpRequest, film_id: int) -> HttpResponse:
    film = film_for(request, film_id)
    user = viewer(request)
    if film.pk != film_id:  # It was merged into this one.
        return redirect(film)
    (tile,) = tiles.tiles_of(request, [film])
    similar = _with_reasons(request, answers.similar_to(film, user))
    sources = sources_of(film)
    spread = spreads.public_spread(film)
    blurb = blurb_of(film)
    context = {
        "film": film,
        "sources": sources,
        "blurb": blurb,
        "blurb_source": sources.get(blurb.field),
        "dials": dials_of(film),
        "highest_dial": HIGHEST_DIAL,
        "has_model_written_details": any(sources.get(name) == Source.SAMPLE for name in DETAILS),
        "tile": tile,
        "tiles": similar,
        "predicted": lists.predicted_stars(user, film) if user else None,
        "spread": spread,
        "bars": charts.spread_bars(spread) if spread else None,
    }
    if user:
        context |= {"viewings": diary.viewings_of_film(request, film), "form": diary.ViewingForm()}
        context["film_lists"] = lists_with(user, film).only("name")
    if user and film.status == Film.Status.PROPOSED:
        context["brought_by"] = _brought_by(user, film)
    return render(request, "film.html", context)


def _brought_by(user: User, film: Film) -> str:
    """Why a member can see a film that is not listed."""
    if film.library_items.filter(user=user).exists():
        return "library"
    if film.added_by.contains(user):
        return "adding"
    if film.library_items.filter(user__in=groups.companions_of(user)).exists():
        return "companion"
    return "history"


@require_safe
def similar(request: HttpRequest, film_id: int) -> HttpResponse:
    film, form = film_for(request, film_id), SimilarForm(request)
    found = {}
    if form.is_valid():
        found = answers.similar_to(
            film, viewer(request), form.length, form.filters, unseen=form.is_for_unseen
        )
    context = {"film": film, "kept": {"unseen": "on" * form.is_for_unseen}}
    return render(request, "similar.html", form.context(_with_reasons(request, found)) | context)


def _with_reasons(request: HttpRequest, reasons: dict[int, ReasonCard | None]) -> list[tiles.Tile]:
    shown = tiles.tiles_in_place(request, list(reasons))
    for tile in shown:
        tile.reason = reasons[tile.film.pk]
    return shown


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
        "verdict": methods.verdict(user.algorithm, explanation),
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
    page = page_of(request, film_ids, len(film_ids))
    listing = {"page": page, "total": len(film_ids), "tiles": tiles.tiles_by_id(request, page.rows)}
    return render(request, "filmography.html", context | listing)


@require_safe
def poster(request: HttpRequest, film_id: int) -> HttpResponse:
    """Answers at once: with the poster, or with a blank whose status is 202 if the poster is on its way."""
    film, options = film_for(request, film_id), SiteOptions.current()
    copies = copies_of(viewer(request), [film], options)[film.pk]
    source = posters.source_of(film, options, copies.poster)
    if source and (picture := posters.read(source)):
        response = HttpResponse(picture, content_type=CONTENT_TYPE)
        patch_cache_control(response, private=True, max_age=KEPT_SECONDS, immutable=True)
        return response
    if source and source == copies.poster:
        download = poster_download(copies)
        is_coming = download is not None and posters.fetch_soon(source, download=download)
    else:
        is_coming = posters.fetch_soon(source, contact=options.wikimedia_contact)
    return HttpResponse(BLANK, content_type="image/svg+xml", status=202 if is_coming else 200)
