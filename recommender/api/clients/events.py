import re
import time
from datetime import datetime
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response

from recommender.api.clients.base import MOST_ROWS, ChangedSerializer, ClientView, Strict, dataset_named
from recommender.api.fields import NewIdField, OutsideIdField, PageQuery, WholeNumberField, checked
from recommender.engine.events import MICROSECONDS, EventType
from recommender.formats.datasets.cells import USER_LIST
from recommender.formats.datasets.rating_files import LONGEST_ID
from recommender.formats.records import LARGEST_COUNT
from recommender.models import Event
from recommender.services import clients
from recommender.services.clients.events import ClientEvent, microseconds_of, moment_of

TYPES = {kind.name.lower(): kind for kind in EventType}
TYPE_NAMES = list(TYPES)
# The caller's clock may be ahead. A time beyond this would outrank every later event.
AHEAD_SECONDS = 86400

_NAMES = frozenset(["user", "movie", "type", "at", "count"])
_is_plain_id = re.compile(rf"[!-~]{{1,{LONGEST_ID}}}(?<!{USER_LIST})").fullmatch


class EventSerializer(Strict):
    user = NewIdField(USER_LIST)
    movie = OutsideIdField()
    type = serializers.ChoiceField(TYPE_NAMES)
    at = serializers.DateTimeField(
        required=False, allow_null=True, help_text="Now if left out, and null if unknown."
    )
    count = WholeNumberField(min_value=1, max_value=LARGEST_COUNT, required=False, help_text="Such as plays.")

    def validate_at(self, moment: datetime | None) -> datetime | None:
        if moment and not _is_possible(microseconds_of(moment)):
            raise serializers.ValidationError(
                "An event's time is after the start of 1970, and not in the future."
            )
        return moment

    def run_validation(self, data: Any = empty) -> ClientEvent:
        if event := _read_quickly(data):
            return event
        row = super().run_validation(data)
        when = (microseconds_of(row["at"]) if row["at"] else 0) if "at" in row else None
        return ClientEvent(row["user"], row["movie"], TYPES[row["type"]], when, row.get("count", 1))


def _read_quickly(row: Any) -> ClientEvent | None:
    """A plainly right row, in a twentieth of the time that the fields take. They judge all the others."""
    try:
        user, film, count = row["user"], row["movie"], row.get("count", 1)
        when = microseconds_of(datetime.fromisoformat(row["at"])) if "at" in row else None
        has_ids = _is_plain_id(user) and _is_plain_id(film)
        event = ClientEvent(user, film, TYPES[row["type"]], when, count)
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    has_count = type(count) is int and 0 < count <= LARGEST_COUNT
    has_time = when is None or _is_possible(when)
    return event if has_ids and has_count and has_time and row.keys() <= _NAMES else None


def _is_possible(microseconds: int) -> bool:
    return 0 < microseconds < (time.time() + AHEAD_SECONDS) * MICROSECONDS


class EventBatchSerializer(Strict):
    events = serializers.ListField(child=EventSerializer(), max_length=MOST_ROWS)


class EventQuery(serializers.Serializer[None]):
    user = OutsideIdField(required=False)
    movie = OutsideIdField(required=False)
    type = serializers.ChoiceField(TYPE_NAMES, required=False)
    at = serializers.DateTimeField(required=False, help_text="Exactly then.")

    def to_internal_value(self, data: Any) -> Any:
        # An empty one would otherwise be dropped, and so widen a deletion.
        if blank := [name for name in EventQuery._declared_fields if data.get(name) == ""]:
            raise serializers.ValidationError({name: ["This may not be empty."] for name in blank})
        given = super().to_internal_value(data)
        return {
            "user": given.get("user"),
            "film": given.get("movie"),
            "kind": TYPES.get(given.get("type")),
            "time": microseconds_of(given["at"]) if "at" in given else None,
        }


class EventPageQuery(EventQuery, PageQuery):
    pass


class ClientEvents(ClientView, generics.GenericAPIView[Event]):
    queries = {"GET": EventPageQuery, "DELETE": EventQuery}
    serializer_class = EventSerializer

    @extend_schema(operation_id="list_events", parameters=[EventQuery], responses=EventSerializer(many=True))
    def get(self, request: Request, dataset: str) -> Response:
        """The set's events, the latest first."""
        found = dataset_named(dataset)
        events = clients.events_of(found, **self.query)
        page: Any = self.paginate_queryset(
            events.values_list("user__outside_id", "film", "type", "time", "count")
        )
        outside_ids = clients.outside_ids_of(found, (film_id for _, film_id, *_ in page))
        rows = [
            {
                "user": user,
                "movie": outside_ids[film_id],
                "type": EventType(kind).name.lower(),
                "at": moment_of(when),
                "count": count,
            }
            for user, film_id, kind, when, count in page
            if film_id in outside_ids
        ]
        return self.get_paginated_response(EventSerializer(rows, many=True).data)

    @extend_schema(operation_id="send_events", request=EventBatchSerializer, responses=ChangedSerializer)
    def post(self, request: Request, dataset: str) -> Response:
        """Write events, all or nothing. One that comes again with its time is not counted twice."""
        events = checked(EventBatchSerializer, request.data)["events"]
        return Response({"changed": clients.write_events(dataset, events)})

    @extend_schema(operation_id="delete_events", parameters=[EventQuery], responses={200: ChangedSerializer})
    def delete(self, request: Request, dataset: str) -> Response:
        """Delete the events that have all that is given. It needs a `user` or a `movie`."""
        return Response({"changed": clients.delete_events(dataset_named(dataset).name, **self.query)})
