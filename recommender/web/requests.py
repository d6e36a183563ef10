"""Small things that many views need from a request."""

from typing import cast

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from recommender.models import Film, User

form_page = require_http_methods(["GET", "HEAD", "POST"])


def member(request: HttpRequest) -> User:
    """For views behind `login_required`."""
    return cast(User, request.user)


def viewer(request: HttpRequest) -> User | None:
    return member(request) if request.user.is_authenticated else None


def film_for(request: HttpRequest, film_id: int) -> Film:
    return get_object_or_404(Film.objects.visible_to(viewer(request)), pk=film_id)


def next_page(request: HttpRequest, otherwise: str = "for-you") -> str:
    """The page of this site that a form asked to go back to."""
    page = request.POST.get("next") or request.GET.get("next", "")
    is_ours = page.startswith("/") and url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    return page if is_ours else reverse(otherwise)


def here(request: HttpRequest, **changes: object) -> str:
    """This page's address, with some of its query replaced."""
    query = request.GET.copy()
    for name, value in changes.items():
        query[name] = str(value)
    return f"{request.path}?{query.urlencode(safe=',')}" if query else request.path
