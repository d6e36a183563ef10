"""A member's connections to outside services, and their requests for films."""

from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from recommender.http.requests import film_for, member
from recommender.models import Connection, FilmRequest
from recommender.services import connections
from recommender.services.connections import credentials, film_requests, libraries, playlists
from recommender.services.errors import Refusal
from recommender.sources.media_servers import MEDIA_SERVERS
from recommender.web.actions import action, asked_first
from recommender.web.context import site_options

REQUESTS_SHOWN = 30
UNIDENTIFIED_SHOWN = 20
UNKNOWN_BUTTON = "That did not go through. Reload the page and try again."

Service = Connection.Service


@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    user, options = member(request), site_options(request)
    own = {connection.service: connection for connection in user.connections.all()}
    requests = list(connections.requests_of(user)[:REQUESTS_SHOWN])
    waiting = [asked for asked in requests if asked.state == FilmRequest.State.WAITING]
    context = {
        "server_name": options.media_server_name,
        "servers": [_panel(request, service, own.get(service)) for service in options.media_servers],
        "is_linked": film_requests.may_request(user, options),
        "diary": own.get(Service.LETTERBOXD),
        "playlist_length": playlists.LENGTH,
        "requests": requests,
        "has_waiting_request": bool(waiting),
        "is_sending": any(not asked.problem for asked in waiting),
    }
    return render(request, "account/connections.html", context)


def _panel(request: HttpRequest, service: str, link: Connection | None) -> dict[str, object]:
    """One media server's. Each item that has no film here comes with its page on the server."""
    user, server = member(request), credentials.public_servers(site_options(request))[service]
    items = libraries.unidentified(user, service).values_list("name", "item_id")
    names = list(items if "unidentified" in request.GET else items[: UNIDENTIFIED_SHOWN + 1])
    has_more = "unidentified" not in request.GET and len(names) > UNIDENTIFIED_SHOWN
    shown = names[:UNIDENTIFIED_SHOWN] if has_more else names
    return {
        "service": service,
        "server": server,
        "link": link,
        "address": reverse(f"change-{service}"),
        "library": user.library.filter(service=service).aggregate(
            films=Count("film", distinct=True, filter=user.within_age_limit("film")),
            unmatched=Count("pk", filter=Q(film=None)),
        ),
        "unidentified": [(name, server.play_url(item_id)) for name, item_id in shown],
        "has_more_unidentified": has_more,
    }


def _ask_to_unlink(request: HttpRequest, service: str) -> HttpResponse:
    connection = member(request).connections.filter(service=service).first()
    if connection is None:
        return redirect("connections")
    if service not in MEDIA_SERVERS:
        return render(request, "connections/unfollow.html", {"connection": connection})
    context = {"connection": connection, "server_name": MEDIA_SERVERS[service].name}
    return render(request, "connections/unlink.html", context)


@asked_first(_ask_to_unlink)
@action
def change_link(request: HttpRequest, service: str) -> None:
    user = member(request)
    match request.POST.get("do"):
        case "link":
            connections.start_link(user, service, request.POST.get("profile", ""))
        case "cancel":
            connections.cancel_link(user, service)
        case "sync":
            connections.sync_soon(user, service)
        case "keep-playlist" | "stop-playlist" as choice:
            connections.set_playlist(user, service, is_kept=choice == "keep-playlist")
        case "unlink":
            connections.unlink(user, service)
            messages.success(request, "Your account is unlinked. What was imported stays.")
        case _:
            raise Refusal(UNKNOWN_BUTTON)


@asked_first(partial(_ask_to_unlink, service=Service.LETTERBOXD))
@action
def change_diary(request: HttpRequest) -> None:
    user = member(request)
    match request.POST.get("do"):
        case "follow":
            connections.follow_diary(user, request.POST.get("username", ""))
        case "sync":
            connections.sync_soon(user, Service.LETTERBOXD)
        case "unlink":
            connections.unlink(user, Service.LETTERBOXD)
            messages.success(request, "Your diary is no longer followed. What was imported stays.")
        case _:
            raise Refusal(UNKNOWN_BUTTON)


@action
def request_film(request: HttpRequest, film_id: int) -> None:
    film = film_for(request, film_id)
    if connections.request_film(member(request), film).state == FilmRequest.State.SENT:
        messages.success(request, f"You have requested {film.title} already.")
    else:
        messages.success(request, f"Your request for {film.title} will go to Seerr.")
