"""Small things that many views need from a request."""

from ipaddress import IPv6Address, ip_address, ip_network
from typing import cast

from django.conf import settings
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import get_script_prefix, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods

from recommender.models import Film, Group, Import, User
from recommender.services import groups
from recommender.services.catalogue import films

form_page = require_http_methods(["GET", "HEAD", "POST"])


def member(request: HttpRequest) -> User:
    """Who is asking, in a view that needs a sign-in or a token."""
    return cast(User, request.user)


def viewer(request: HttpRequest) -> User | None:
    return member(request) if request.user.is_authenticated else None


def film_for(request: HttpRequest, film_id: int) -> Film:
    user, film = viewer(request), films.by_id([film_id] if film_id < 2**63 else []).get(film_id)
    if film and film.status == Film.Status.LISTED and (user is None or user.is_old_enough_for(film.age)):
        return film
    return Film.objects.get_current(film_id, among=Film.objects.visible_to(user))


def own_group(request: HttpRequest, group_id: int) -> Group:
    return get_object_or_404(groups.groups_of(member(request)), pk=group_id)


def own_import(request: HttpRequest, import_id: int) -> Import:
    return get_object_or_404(member(request).imports, pk=import_id)


def next_page(request: HttpRequest, otherwise: str = "for-you") -> str:
    """The page of this site that a form asked to go back to."""
    page = request.POST.get("next") or request.GET.get("next", "")
    is_local = url_has_allowed_host_and_scheme(page, allowed_hosts=None)
    return page if is_local and page.startswith(get_script_prefix()) else reverse(otherwise)


def here(request: HttpRequest, **changes: object) -> str:
    """This page's address, with some of its query replaced, or with None taken out."""
    query = request.GET.copy()
    for name, value in changes.items():
        query.setlist(name, [] if value is None else [str(value)])
    return f"{request.path}?{query.urlencode(safe=',')}".removesuffix("?")


def client_address(request: HttpRequest) -> str:
    """Who to throttle. Only our own proxy's entry, the last, is believed: the rest is the client's word."""
    text = request.META.get("REMOTE_ADDR", "")
    if settings.BEHIND_HTTPS_PROXY or (settings.PUBLIC_URL and text in ("127.0.0.1", "::1")):
        text = request.headers.get("X-Forwarded-For", text).rpartition(",")[2].strip()
    try:
        address = ip_address(text)
    except ValueError:
        return "unknown"
    if isinstance(address, IPv6Address):  # One customer has a whole /64.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)
