"""The landing page, the first visit, and the top 10 with its shelves."""

from typing import NamedTuple

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from recommender.engine.methods import DEFAULT, POPULAR
from recommender.http.requests import here, member
from recommender.models import Film, User
from recommender.models.users import ALGORITHMS
from recommender.services.base import changes
from recommender.services.browsing import search
from recommender.services.duplicates import twins
from recommender.services.histories import ratings
from recommender.services.recommending import lists, live_model, shelves
from recommender.services.recommending.profiles import limits_of, profile_of
from recommender.web import tiles
from recommender.web.filters import FilterForm, in_words
from recommender.web.tiles import Tile

RATINGS_TO_START = 5
STARTERS_SHOWN = 10


class Shelf(NamedTuple):
    """`kind` also names the part of the address that keeps its films in place."""

    kind: str
    title: str
    tiles: list[Tile]
    subject: str


def shelves_under(request: HttpRequest, top: list[Tile]) -> list[Shelf]:
    loved = request.GET.get("shelf-like", "")[:18]
    shown = shelves.Subjects(int(loved) if loved.isdecimal() else None, request.GET.get("shelf-director", ""))
    filled = shelves.shelves_for(member(request), [tile.film.pk for tile in top], shown)
    every_id = [film_id for shelf in filled for film_id in shelf["film_ids"]]
    tile_of = {tile.film.pk: tile for tile in tiles.tiles_by_id(request, every_id)}

    def tiles_on(shelf: shelves.TitledShelf) -> list[Tile]:
        film_ids = tiles.in_place(shelf["film_ids"], request.GET.get(f"shown-{shelf['kind']}", ""))
        return [tile_of[film_id] for film_id in film_ids if film_id in tile_of]

    return [Shelf(shelf["kind"], shelf["title"], tiles_on(shelf), shelf["subject"]) for shelf in filled]


def places_on(shown: list[Shelf]) -> dict[str, str]:
    places = {f"shown-{shelf.kind}": tiles.places_of(shelf.tiles) for shelf in shown}
    return places | {f"shelf-{shelf.kind}": shelf.subject for shelf in shown if shelf.subject}


@require_safe
def landing(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("for-you")
    famous = tiles.tiles_by_id(request, live_model.current().starters[:5].tolist())
    return render(request, "landing.html", {"tiles": famous})


@require_safe
@login_required
def welcome(request: HttpRequest) -> HttpResponse:
    user = member(request)
    text = request.GET.get("q", "").strip()[: search.LONGEST_SEARCH]
    if text:
        shown = tiles.tiles_of(request, search.search(Film.objects.visible_to(user), text)[:STARTERS_SHOWN])
    else:
        starters = lists.starters_for(user, STARTERS_SHOWN, request.session.get("skipped", []))
        shown = tiles.tiles_in_place(request, starters)
    context = {"q": text, "rated": ratings.visible_ratings(user).count(), "goal": RATINGS_TO_START}
    return render(request, "welcome.html", tiles.grid_context(request, shown) | context)


def _counts(user: User) -> tuple[int, bool, bool]:
    """Their number of ratings, and whether they have marks that count as likes, or a twin to settle."""
    profile = profile_of(user)
    has_weak_likes = bool(len(profile.liked) + len(profile.seen) + len(profile.watchlist))
    return (
        len(profile.film_ids),
        has_weak_likes,
        bool(len(profile.hidden)) and twins.open_questions(user).exists(),
    )


@require_safe
@login_required
def for_you(request: HttpRequest) -> HttpResponse:
    user = member(request)
    changes.stamps_for(user)  # Theirs come with the site's, in one query.
    form = FilterForm(request)
    picks = lists.top_list(user, form.length, filters=form.filters)["results"] if form.is_valid() else []
    top = tiles.recommended_tiles(request, picks)
    shelved = [] if form.filters or form.errors else shelves_under(request, top)
    _, (rated, has_weak_likes, has_question) = lists.cached_for(
        user, "counts", None, lambda served: _counts(user)
    )
    context = form.context(top) | {
        "shelves": shelved,
        "here": here(request, shown=tiles.places_of(top), **places_on(shelved)),
        "twin_question": twins.open_questions(user).first() if has_question else None,
        "method": "" if user.algorithm == DEFAULT else ALGORITHMS[user.algorithm],
        "limits": in_words(limits_of(user)),
        "age_limit": user.age_limit,
        "rated": rated,
        "is_chart": user.algorithm == POPULAR or not (rated or has_weak_likes),
        "is_from_marks": not rated and user.algorithm == DEFAULT and has_weak_likes,
        "goal": RATINGS_TO_START,
    }
    return render(request, "for_you.html", context)
