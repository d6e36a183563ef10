import logging
from collections.abc import Callable

from django.db import IntegrityError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from recommender.formats.history import LARGEST_FILE
from recommender.services import health
from recommender.services.datasets import LARGEST_UPLOAD
from recommender.services.throttles import Throttled
from recommender.web import errors

log = logging.getLogger(__name__)

FORM_ALLOWANCE = 100_000

View = Callable[[HttpRequest], HttpResponse]


def health_checks(get_response: View) -> View:
    """Answered first, so that a probe needs neither an allowed host name nor HTTPS."""

    def middleware(request: HttpRequest) -> HttpResponse:
        path = request.path.removesuffix("/")
        if path not in ("/healthz", "/readyz"):
            return get_response(request)
        problem = health.unreadiness() if path == "/readyz" else None
        return JsonResponse({"status": problem or "ok"}, status=503 if problem else 200)

    return middleware


def never_shared(get_response: View) -> View:
    """Nearly every response is personal, so no cache may keep any."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Cache-Control"] = "private, no-store"
        return response

    return middleware


class Failures(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # PostgreSQL's text cannot hold a NUL. The API's serializers refuse it in a query, naming the field.
        query = "" if request.path.startswith("/api/v1/") else request.META.get("QUERY_STRING", "")
        if "\0" in request.path or "%00" in query:
            return errors.error_response(request, 400, "That address cannot be read", "It holds a NUL.")
        # Before anything reads the body: Django would write an upload of any size to disk.
        size, is_for_staff = request.META.get("CONTENT_LENGTH") or "", request.path.startswith("/admin/")
        limit = LARGEST_UPLOAD if is_for_staff and size and request.user.is_staff else LARGEST_FILE
        if size.isdecimal() and int(size) > limit + FORM_ALLOWANCE:
            return errors.error_response(
                request, 413, "That is too large", f"The limit is {limit // 1_000_000:,} MB."
            )
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if seconds := vars(request).get("retry_after"):
            response.status_code, response["Retry-After"] = 429, str(seconds)
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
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
