"""One-tap changes. Each posts, then goes back to its page; taps.js fetches that page and swaps it in."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import ObjectDoesNotExist
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from recommender.formats.records import HALF_STARS
from recommender.http.requests import film_for, form_page, member, next_page
from recommender.models import Film, Statement
from recommender.services.duplicates import twins
from recommender.services.errors import Refusal
from recommender.services.histories import marks, ratings, standings

MOST_SKIPS_KEPT = 1000
MARKED = {
    "seen": "You have seen {}.",
    "watchlist": "{} is on your watchlist.",
    "dismissed": "{} will not be recommended.",
    "liked": "You like {}.",
}
UNMARKED = {
    "seen": "{} is no longer marked as seen.",
    "watchlist": "{} is off your watchlist.",
    "dismissed": "{} may be recommended again.",
    "liked": "{} no longer counts as liked.",
}
View = Callable[..., HttpResponse]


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
        except ObjectDoesNotExist:
            messages.error(request, "That is no longer here, so nothing changed.")
        return HttpResponseRedirect(next_page(request))

    return view


def offer_undo(request: HttpRequest, statement: Statement | None, text: str) -> None:
    """Say what is now so. The message's extra tags carry the address that undoes the statement."""
    address = reverse("undo", args=[statement.pk]) if statement else ""
    messages.success(request, text, extra_tags=address)


def on_film(tap: Callable[[HttpRequest, Film], None]) -> Callable[..., HttpResponse]:
    """A tap on a film's controls. Its `corrects` is the Undo address of a tap that came just before."""

    @action
    @wraps(tap)
    def change(request: HttpRequest, film_id: int) -> None:
        film = film_for(request, film_id)
        earlier = re.search(r"/([0-9]{1,18})/\Z", request.POST.get("corrects", ""))
        with standings.correcting(member(request), film, int(earlier[1]) if earlier else None):
            tap(request, film)

    return change


@on_film
def rate(request: HttpRequest, film: Film) -> None:
    user = member(request)
    given = request.POST.get("rating")
    if given == "none":
        offer_undo(request, ratings.unrate(user, film), f"Removed your rating of {film.title}.")
    else:
        stars = ratings.check_stars({f"{stars:g}": stars for stars in HALF_STARS}.get(given or ""))
        statement = ratings.rate(user, film, stars)
        offer_undo(request, statement, f"You gave {film.title} {stars:g} star{pluralize(stars)}.")


@on_film
def mark(request: HttpRequest, film: Film) -> None:
    """Set the form's `mark`, or clear its `unmark`."""
    user = member(request)
    kind = request.POST.get("unmark")
    if kind in UNMARKED:
        offer_undo(request, marks.clear_mark(user, film, kind), UNMARKED[kind].format(film.title))
    else:
        kind = request.POST.get("mark", "")
        statement = marks.set_mark(user, film, kind)
        offer_undo(request, statement, MARKED[kind].format(film.title))


@action
def undo_tap(request: HttpRequest, statement_id: int) -> None:
    standings.undo_tap(member(request), statement_id)
    messages.success(request, "Undone.")


@action
def answer_twin_question(request: HttpRequest, question_id: int) -> None:
    if request.POST.get("answer") == "same":
        messages.success(request, f"Your history is now with {twins.confirm(member(request), question_id)}.")
    else:
        twins.deny(member(request), question_id)
        messages.success(request, "They stay two films.")


@action
def skip(request: HttpRequest, film_id: int) -> None:
    """Pass over an unseen film. It may still be recommended, so only the session remembers."""
    film = film_for(request, film_id)
    skipped = [*request.session.get("skipped", []), film.pk]
    request.session["skipped"] = skipped[-MOST_SKIPS_KEPT:]
    messages.success(request, f"Skipped {film.title}.", extra_tags=reverse("undo-skip", args=[film.pk]))


@action
def undo_skip(request: HttpRequest, film_id: int) -> None:
    skipped = request.session.get("skipped", [])
    if film_id not in skipped:
        raise Refusal("There is nothing left to undo.")
    request.session["skipped"] = [other for other in skipped if other != film_id]
    messages.success(request, "Undone.")


def asked_first(question: View) -> Callable[[View], View]:
    """Give an action a page, which any request but a POST gets."""
    ask = login_required(question)

    def decorate(act: View) -> View:
        @form_page
        @wraps(act)
        def view(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            return act(request, **kwargs) if request.method == "POST" else ask(request, **kwargs)

        return view

    return decorate
