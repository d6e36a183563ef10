"""Error responses: JSON under /api/, a styled page elsewhere. They work without the database."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from recommender.api.errors import error_body


def error_response(request: HttpRequest, status: int, heading: str, advice: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse(error_body(status, f"{heading}. {advice}"), status=status)
    page = render_to_string("error.html", {"status": status, "heading": heading, "advice": advice})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "It may be malformed or too large, or name a host that is not in ALLOWED_HOSTS."
    return error_response(request, 400, "That request cannot be read", advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, "That is not open to you", "Try signing in with another account.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_response(request, 403, "That form has expired", "Go back, reload the page and try again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, "Nothing is showing here", "Check the address.")


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):  # From a middleware, not a view.
        return unavailable(request)
    return error_response(request, 500, "Something broke on our side", "Try again in a moment.")


def unavailable(request: HttpRequest) -> HttpResponse:
    response = error_response(request, 503, "The database is not answering", "Try again in a moment.")
    response["Retry-After"] = "5"
    return response
