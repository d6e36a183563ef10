"""One-tap changes. Each posts, then goes back to its page; htmx fetches that page and swaps it in."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from recommender.formats.records import HALF_STARS
from recommender.models import Film
from recommender.services import accounts, marks, ratings, undo
from recommender.services.errors import Refusal
from recommender.web.requests import film_for, member, next_page

MOST_SKIPS_KEPT = 1000
MARKED = {
    "seen": ("You have seen {}.", "{} is no longer marked as seen."),
    "watchlist": ("{} is on your watchlist.", "{} is off your watchlist."),
    "dismissed": ("{} will not be recommended.", "{} may be recommended again."),
}


def action(change: Callable[..., HttpResponse | None]) -> Callable[..., HttpResponse]:
    """A member's POST that ends back on its page, with any refusal shown there."""

    @require_POST
    @wraps(change)
    def view(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if not request.user.is_authenticated:
            sign_in = redirect_to_login(next_page(request))
            return HttpResponseClientRedirect(sign_in.url) if "HX-Request" in request.headers else sign_in
        try:
            if response := change(request, **kwargs):
                return response
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return HttpResponseRedirect(next_page(request))

    return view


def offer_undo(request: HttpRequest, film: Film, checkpoint: str, text: str) -> None:
    """The message's extra tags carry the address that undoes it."""
    messages.success(request, text, extra_tags=reverse("undo", args=[film.pk, checkpoint]))


@action
def rate(request: HttpRequest, film_id: int) -> None:
    user, film, given = member(request), film_for(request, film_id), request.POST.get("rating")
    checkpoint = undo.checkpoint(user, film)
    if given == "none":
        ratings.unrate(user, film)
        offer_undo(request, film, checkpoint, f"Removed your rating of {film.title}.")
    else:
        stars = ratings.check_stars({f"{stars:g}": stars for stars in HALF_STARS}.get(given or ""))
        ratings.rate(user, film, stars)
        offer_undo(request, film, checkpoint, f"You gave {film.title} {stars:g} star{'s' * (stars != 1)}.")


@action
def mark(request: HttpRequest, film_id: int) -> None:
    """The form has `mark` or `unmark`."""
    user, film = member(request), film_for(request, film_id)
    checkpoint, kind = undo.checkpoint(user, film), request.POST.get("unmark")
    if kind in MARKED:
        marks.clear_mark(user, film, kind)
        offer_undo(request, film, checkpoint, MARKED[kind][1].format(film.title))
    else:
        kind = marks.set_mark(user, film, request.POST.get("mark", "")).kind
        offer_undo(request, film, checkpoint, MARKED[kind][0].format(film.title))


@action
def go_back(request: HttpRequest, film_id: int, checkpoint: str) -> None:
    undo.go_back(member(request), film_for(request, film_id), checkpoint)
    messages.success(request, "Undone.")


@action
def skip(request: HttpRequest, film_id: int) -> None:
    """Not having seen a film is no reason not to recommend it, so only the session remembers."""
    skipped = [*request.session.get("skipped", []), film_for(request, film_id).pk]
    request.session["skipped"] = skipped[-MOST_SKIPS_KEPT:]


@action
def choose_method(request: HttpRequest) -> None:
    accounts.choose_algorithm(member(request), request.POST.get("algorithm", ""))
