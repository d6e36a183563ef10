"""Checks on input that several calls share."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from recommender.services import ratings
from recommender.services.errors import Refusal


@extend_schema_field({"type": "number", "minimum": 0.5, "maximum": 5, "multipleOf": 0.5, "example": 4.5})
class StarsField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        try:
            return ratings.check_stars(data)
        except Refusal as refusal:
            raise serializers.ValidationError(str(refusal)) from None


class TextField(serializers.CharField):
    """DRF's own field would take a number for text."""

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class WholeNumberField(serializers.IntegerField):
    """DRF's own field would take text for a number."""

    def to_internal_value(self, data: Any) -> int:
        if isinstance(data, str | bool):
            self.fail("invalid")
        return super().to_internal_value(data)


def checked(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    checker = serializer(data=data)
    checker.is_valid(raise_exception=True)
    return checker.validated_data


def checked_query(serializer: type[serializers.Serializer[Any]], request: Request) -> dict[str, Any]:
    return checked(serializer, request.query_params)
