"""A form that is sent twice, by a double click or a reload, takes effect once.

Django masks the CSRF token afresh for every page, so the same fields with the same token are a repeat.
A receipt remembers only where the form led, and whom it signed in. It holds no page and no cookie.
"""

import json
import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.db import DatabaseError
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme

from recommender.http.errors import error_response
from recommender.http.requests import viewer
from recommender.models import Receipt, User

State = Receipt.State
LONGEST_WAIT_SECONDS = 20
LIFETIMES = {
    State.WORKING: timedelta(minutes=10),  # In case its process was killed.
    State.REDIRECTED: timedelta(seconds=30),
    State.SHOWN: timedelta(seconds=settings.SESSION_COOKIE_AGE),  # For as long as its page can be reloaded.
}
SHOWN_ONCE = "That was done already. Its secret is shown only once, so make another if you did not copy it."


def showing_a_secret(page: HttpResponse) -> HttpResponse:
    """Mark a page as a form's success. Any other page is taken for a refusal, which may be tried again."""
    vars(page)["shows_a_secret"] = True
    return page


class RepeatedForms(MiddlewareMixin):
    """It goes before the CSRF middleware, which refuses a repeat once signing in has changed the token."""

    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: Any) -> HttpResponse | None:
        if getattr(view, "csrf_exempt", False) or not _is_plain_form(request):
            return None
        Receipt.objects.filter(expires_at__lte=timezone.now()).delete()
        key, browser = _key_of(request), _browser_of(request)
        give_up_at = time.monotonic() + LONGEST_WAIT_SECONDS
        while time.monotonic() < give_up_at:
            fields = {"browser": browser, **_entering(State.WORKING)}
            receipt, is_first = Receipt.objects.get_or_create(pk=key, defaults=fields)
            if is_first:
                vars(request)["receipt"] = receipt
                _forget_earlier_forms(request, browser)
                return None
            if receipt.state != State.WORKING:
                return _answer_repeat(request, receipt)
            time.sleep(0.1)
        advice = "It was sent twice, and the first is still being dealt with."
        return error_response(request, 409, "That form is already on its way", advice)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if receipt := vars(request).get("receipt"):
            row = Receipt.objects.filter(pk=receipt.pk)
            with suppress(DatabaseError):  # The form's own outcome matters more than its receipt.
                if vars(response).get("shows_a_secret"):
                    row.update(**_entering(State.SHOWN))
                elif _leads_to_this_site(request, response):
                    row.update(
                        location=response["Location"], **_entering(State.REDIRECTED), **_sign_in_of(request)
                    )
                else:  # It was refused, or it only began a visit to the provider, so it may be sent again.
                    row.delete()
        return response


def _is_plain_form(request: HttpRequest) -> bool:
    """Taps that htmx sends leave their page in place, so the same one may well be meant again."""
    return (
        request.method == "POST"
        and "HX-Request" not in request.headers
        and settings.CSRF_COOKIE_NAME in request.COOKIES
        and "csrfmiddlewaretoken" in request.POST
    )


def _key_of(request: HttpRequest) -> str:
    files = [(file.name, file.size) for name in request.FILES for file in request.FILES.getlist(name)]
    return _digest("key", [request.get_full_path(), list(request.POST.lists()), files])


def _browser_of(request: HttpRequest) -> str:
    names = (settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME)
    return _digest("browser", [request.COOKIES.get(name) for name in names])


def _digest(purpose: str, values: list[Any]) -> str:
    return salted_hmac(f"receipt {purpose}", json.dumps(values), algorithm="sha256").hexdigest()


def _entering(state: State) -> dict[str, Any]:
    return {"state": state, "expires_at": timezone.now() + LIFETIMES[state]}


def _forget_earlier_forms(request: HttpRequest, browser: str) -> None:
    """This form may undo one of them, which can then be meant again."""
    theirs = Q(browser=browser)
    if user := viewer(request):
        theirs |= Q(member_id=user.pk)
    Receipt.objects.filter(theirs, state=State.REDIRECTED).delete()


def _leads_to_this_site(request: HttpRequest, response: HttpResponse) -> bool:
    is_redirect = isinstance(response, HttpResponseRedirect)
    return is_redirect and url_has_allowed_host_and_scheme(response["Location"], request.get_host())


def _sign_in_of(request: HttpRequest) -> dict[str, Any]:
    """The member, if the form gave them a new session."""
    is_new = request.session.session_key != request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    user = viewer(request) if is_new else None
    return {"member_id": user.pk, "auth_hash": user.get_session_auth_hash()} if user else {}


def _answer_repeat(request: HttpRequest, receipt: Receipt) -> HttpResponse | None:
    if receipt.state == State.SHOWN:
        messages.info(request, SHOWN_ONCE)
        return HttpResponseRedirect(request.get_full_path())
    user = User.objects.filter(pk=receipt.member_id, is_active=True).first() if receipt.member_id else None
    if receipt.browser == _browser_of(request):
        # A second click makes the browser drop the first answer, and the new session's cookie with it.
        if user and user.get_session_auth_hash() == receipt.auth_hash:
            login(request, user)
    elif not user or user != viewer(request):
        return None  # Anyone else goes through the usual checks.
    return HttpResponseRedirect(receipt.location)
