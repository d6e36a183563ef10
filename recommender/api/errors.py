"""Every error has one shape: {"code", "detail", "errors": {field: [message]}}."""

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.views import exception_handler

from recommender.formats.errors import FormatError
from recommender.formats.history import Question
from recommender.services import throttles
from recommender.services.errors import Refusal, RowRefusals


def error_body(status: int, detail: str, errors: dict[str, list[str]] | None = None) -> dict[str, Any]:
    code = "too_large" if status in (413, 414) else HTTPStatus(status).name.lower()  # Python renamed these.
    return {"code": code, "detail": detail, "errors": errors or {}}


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        limit = f"A JSON body may be at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
        return Response(error_body(413, limit), status=413)
    if isinstance(error, throttles.Throttled):
        error = exceptions.Throttled(error.seconds)
    elif isinstance(error, FormatError):
        error = exceptions.ValidationError(
            {error.field if isinstance(error, Question) else "file": [str(error)]}
        )
    elif isinstance(error, RowRefusals):
        error = exceptions.ValidationError(error.by_path)
    elif isinstance(error, Refusal):
        error = exceptions.ValidationError({error.field or "non_field_errors": [str(error)]})
    response = exception_handler(error, context)
    if response is None:
        return None
    errors: dict[str, list[str]] = {}
    if isinstance(error, exceptions.ValidationError):
        for field, message in _messages(error.detail, ""):
            errors.setdefault(field, []).append(message)
        field, (message, *_) = next(iter(errors.items()))
        detail = message if field == "non_field_errors" else f"{field}: {message}"
    else:
        detail = str(response.data["detail"])
    response.data = error_body(response.status_code, detail, errors)
    return response


def _messages(detail: Any, path: str) -> Iterator[tuple[str, str]]:
    """Flatten DRF's nested errors into paths such as `ratings[3].rating`."""
    if isinstance(detail, str):
        yield path or "non_field_errors", str(detail)
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if isinstance(inner, str) and isinstance(key, int):
            yield from _messages(inner, path)
        else:
            yield from _messages(
                inner, f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}".lstrip(".")
            )
