"""Every error has one shape: {"code", "detail", "errors": {field: [message]}}."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist, RequestDataTooBig
from drf_spectacular.openapi import AutoSchema
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from recommender.formats.errors import FormatError
from recommender.formats.history import Question
from recommender.http.errors import error_body
from recommender.services.base import throttles
from recommender.services.errors import Refusal, RowRefusals

ERRORS = {
    "400": "The input is wrong; `errors` names each field.",
    "401": "No token, or a wrong one.",
    "403": "Not allowed for this caller.",
    "404": "No such thing.",
    "409": "Someone changed the same thing at the same moment. Try again.",
    "413": "The body is too large.",
    "414": "The address is too long.",
    "415": "The body is of the wrong media type.",
    "429": "Too many calls; see `Retry-After`.",
    "503": "The database cannot be reached.",
}


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RequestDataTooBig):
        limit = f"A JSON body may be at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes."
        return Response(error_body(413, limit), status=413)
    if isinstance(error, throttles.Throttled):
        error = exceptions.Throttled(error.seconds)
    elif isinstance(error, ObjectDoesNotExist):
        error = exceptions.NotFound()
    elif isinstance(error, FormatError):
        field = error.field if isinstance(error, Question) else "file"
        error = exceptions.ValidationError({field: [str(error)]})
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
        if isinstance(key, str):
            yield from _messages(inner, f"{path}.{key}".lstrip("."))
        else:
            yield from _messages(inner, path if isinstance(inner, str) else f"{path}[{key}]")


class ErrorSerializer(serializers.Serializer[None]):
    code = serializers.CharField()
    detail = serializers.CharField()
    errors = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))  # type: ignore[assignment]


class Schema(AutoSchema):
    """Adds the errors that any call can give."""

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            error = self.resolve_serializer(ErrorSerializer(), "response").ref
            content = {media_type: {"schema": error} for media_type in self.map_renderers("media_type")}
            for status, meaning in ERRORS.items():
                operation["responses"][status] = {"content": content, "description": meaning}
        return operation
