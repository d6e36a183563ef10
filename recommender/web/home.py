"""The landing page, the first visit, and the top 10 with its shelves."""

from dataclasses import replace
from typing import NamedTuple

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from recommender.engine.methods import DEFAULT, POPULAR
from recommender.formats.records import HALF_STARS
from recommender.http.requests import here, member
from recommender.models import Film, User
from recommender.models.users import ALGORITHMS
from recommender.services.base import changes
from recommender.services.browsing import search
from recommender.services.duplicates import twins
from recommender.services.histories import ratings
from recommender.services.news.opening import opening_for
from recommender.services.recommending import lists, live_model, offers, shelves
from recommender.services.recommending.cards import Recommendation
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


def _shelves_beside(request: HttpRequest, film_ids: list[int]) -> list[shelves.TitledShelf]:
    loved = request.GET.get("shelf-like", "")[:18]
    shown = shelves.Subjects(int(loved) if loved.isdecimal() else None, request.GET.get("shelf-director", ""))
    return shelves.shelves_for(member(request), film_ids, shown)


def _top_and_shelves(
    request: HttpRequest, picks: list[Recommendation], *, with_shelves: bool
) -> tuple[list[Tile], list[Shelf]]:
    """All their tiles are read together, which spares some queries."""
    pick_of = {pick["movie"]["id"]: pick for pick in picks}
    filled = _shelves_beside(request, list(pick_of)) if with_shelves else []
    every_id = [*pick_of, *(film_id for shelf in filled for film_id in shelf["film_ids"])]
    tile_of = {tile.film.pk: tile for tile in tiles.tiles_by_id(request, every_id)}

    def placed(film_ids: list[int], places: str) -> list[Tile]:
        in_place = tiles.in_place(film_ids, request.GET.get(places, ""))
        return [tile_of[film_id] for film_id in in_place if film_id in tile_of]

    top = [replace(tile, pick=pick_of[tile.film.pk]) for tile in placed(list(pick_of), "shown")]
    return top, [
        Shelf(own["kind"], own["title"], placed(own["film_ids"], f"shown-{own['kind']}"), own["subject"])
        for own in filled
    ]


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
    top, shelved = _top_and_shelves(request, picks, with_shelves=not (form.filters or form.errors))
    _, (rated, has_weak_likes, has_question) = lists.cached_for(
        user, "counts", None, lambda served: _counts(user)
    )
    news, to_rate = opening_for(user)
    context = form.context(top) | {
        "news": news,
        "news_until": max((line.at for line in news), default=None),
        "to_rate": to_rate,
        "half_stars": HALF_STARS,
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
    page = render(request, "for_you.html", context)
    # This comes last, because a write makes the request forget what it has read.
    offers.record(user, (tile.film.pk for tile in top))
    return page
