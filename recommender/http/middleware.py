import logging
from collections.abc import Callable

from django.core.exceptions import ObjectDoesNotExist
from django.db import IntegrityError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from recommender.formats.history import LARGEST_FILE
from recommender.http import errors
from recommender.services.base.database_watch import watched
from recommender.services.base.throttles import Throttled
from recommender.services.datasets import LARGEST_UPLOAD
from recommender.services.operations import health

log = logging.getLogger(__name__)

FORM_ALLOWANCE = 100_000
LARGEST_BODY = LARGEST_FILE + FORM_ALLOWANCE
LONGEST_ADDRESS = 8190

View = Callable[[HttpRequest], HttpResponse]


def health_checks(get_response: View) -> View:
    """Answer probes. It comes first, so that they need neither an allowed host name nor HTTPS."""

    def middleware(request: HttpRequest) -> HttpResponse:
        path = request.path_info.removesuffix("/")
        if path not in ("/healthz", "/readyz"):
            return get_response(request)
        problem = health.unreadiness() if path == "/readyz" else None
        return JsonResponse({"status": problem or "ok"}, status=503 if problem else 200)

    return middleware


def never_shared(get_response: View) -> View:
    """Keep responses out of caches: nearly all are personal. A poster says that it is immutable."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if "immutable" not in response.get("Cache-Control", ""):
            response["Cache-Control"] = "private, no-store"
        return response

    return middleware


def unavailable_when_hung(get_response: View) -> View:
    """Answer 503 rather than wait for a hung database."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            with watched():
                return get_response(request)
        except OperationalError:
            return errors.unavailable(request)

    return middleware


def largest_body(request: HttpRequest) -> int:
    """How many bytes this caller may send. Only staff upload data sets."""
    if request.path_info.startswith(("/admin/", "/setup/")) and request.user.is_staff:
        return LARGEST_UPLOAD + FORM_ALLOWANCE
    return LARGEST_BODY


class Failures(MiddlewareMixin):
    """Turns unusable requests and expected exceptions into error responses."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL's text cannot hold a NUL. The API's serializers refuse it in a query, naming the field.
        query = "" if request.path_info.startswith("/api/v1/") else request.META.get("QUERY_STRING", "")
        if "\0" in request.path or "%00" in query:
            return errors.error_response(request, 400, "That address cannot be read", "It holds a NUL.")
        if len(request.get_full_path()) > LONGEST_ADDRESS:
            advice = f"The limit is {LONGEST_ADDRESS:,} bytes."
            return errors.error_response(request, 414, "That address is too long", advice)
        # Before anything reads the body, of which the server has kept only a part if it is too large.
        size = request.META.get("CONTENT_LENGTH") or ""
        if size.isdecimal() and int(size) > (limit := largest_body(request)):
            advice = f"The limit is {limit // 1_000_000:,} MB."
            return errors.error_response(request, 413, "That is too large", advice)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if seconds := vars(request).get("retry_after"):
            response.status_code = 429
            response["Retry-After"] = str(seconds)
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, ObjectDoesNotExist):  # Perhaps deleted while this request ran.
            return errors.not_found(request, exception)
        if isinstance(exception, Throttled):
            vars(request)["retry_after"] = exception.seconds
            return errors.error_response(request, 429, "Slow down a little", str(exception))
        if isinstance(exception, OperationalError | InterfaceError):
            log.warning("The database is not answering: %s", str(exception).partition("\n")[0])
            return errors.unavailable(request)
        if isinstance(exception, IntegrityError):
            log.error("A write clashed with another.", exc_info=exception)
            return errors.error_response(
                request, 409, "Someone changed that at the same moment", "Try again."
            )
        return None
