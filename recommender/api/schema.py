from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse
from rest_framework import serializers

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


class ErrorSerializer(serializers.Serializer[None]):
    code = serializers.CharField()
    detail = serializers.CharField()
    errors = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))  # type: ignore[assignment]


class Schema(AutoSchema):
    """Adds the errors that any call can give."""

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        errors = {
            status: self._get_response_for_code(OpenApiResponse(ErrorSerializer, meaning), status)
            for status, meaning in ERRORS.items()
        }
        return super()._get_response_bodies(direction) | errors
