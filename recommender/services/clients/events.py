"""Writing, finding and deleting what a client's users did."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import Enum
from typing import NamedTuple

import numpy as np
from django.db import IntegrityError, connection, transaction
from django.db.models import QuerySet

from recommender.engine.events import EventType
from recommender.formats.datasets.blocks import number_ids
from recommender.formats.datasets.event_files import EVENT_ROW, merged
from recommender.formats.records import LARGEST_COUNT
from recommender.models import Dataset, Event
from recommender.services.base import changes
from recommender.services.base.bulk import check_keys_by_index, copy_into
from recommender.services.clients.sets import known_film_ids, lock_dataset, rater_ids_of
from recommender.services.errors import Refusal

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_TABLE = Event._meta.db_table
_COLUMNS = f"{_TABLE} (user_id, film_id, type, time, count)"
_UPSERT = (
    f"INSERT INTO {_COLUMNS} {{rows}} ON CONFLICT (user_id, film_id, type, time) DO UPDATE SET {{clash}}"
)
# COPY takes half the time, but fails if one of the events is stored already.
FEWEST_TO_COPY = 100


class Clash(Enum):
    """What becomes of the count of an event that is stored already."""

    REPLACE = f"count = excluded.count WHERE {_TABLE}.count <> excluded.count"
    KEEP_LARGER = f"count = excluded.count WHERE {_TABLE}.count < excluded.count"
    ADD = f"""
        count = CASE WHEN excluded.count < {LARGEST_COUNT} - {_TABLE}.count
        THEN {_TABLE}.count + excluded.count ELSE {LARGEST_COUNT} END
    """


class ClientEvent(NamedTuple):
    """An event by the client's own ids. `time` is Unix microseconds, 0 if unknown, and None for now."""

    user: str
    film: str
    type: int
    time: int | None = None
    count: int = 1  # type: ignore[assignment]


def microseconds_of(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def moment_of(microseconds: int) -> datetime | None:
    return _EPOCH + microseconds * _MICROSECOND if microseconds else None


@changes.rater_write()
def write_events(name: str, events: Sequence[ClientEvent]) -> int:
    """Write events, all or nothing. Users are created as they are met. Returns how many were news.

    One that is stored already only takes the new count. Alike events that have no time add up.
    """
    dataset = lock_dataset(name)
    if not events:
        return 0
    users, films, types, times, counts = zip(*events, strict=True)
    film_ids = known_film_ids(dataset, films, rows="events")
    now = microseconds_of(datetime.now(UTC))
    rows = np.empty(len(events), EVENT_ROW)
    rows["user"], names = number_ids(users, {})
    rows["item"] = [film_ids[film] for film in films]
    rows["type"], rows["count"] = types, counts
    rows["time"] = [now if time is None else time for time in times]
    rows["is_exact"] = [bool(time) for time in times]
    return save_events(name, names, merged(rows)[0], Clash.REPLACE)


@changes.rater_write()
def save_events(name: str, users: Sequence[str], rows: np.ndarray, clash: Clash) -> int:
    """`rows` are distinct `EVENT_ROW`s, whose `user` indexes `users` and whose `item` is a film's id."""
    numbers, places = np.unique(rows["user"], return_inverse=True)
    names = [users[number] for number in numbers.tolist()]
    dataset = lock_dataset(name)
    ids_by_name = rater_ids_of(dataset, names)
    user_ids = np.array([ids_by_name[name] for name in names])[places]
    changed = _insert([user_ids, rows["item"], rows["type"], rows["time"], rows["count"]], clash)
    changes.outdate_lists(ids_by_name.values() if changed else (), refreshes=False)
    changes.request_rebuild(
        ratings=min(changed, int(np.sum(rows["type"] != EventType.SHOWN))), dataset_id=dataset.pk
    )
    check_keys_by_index()
    return changed


def events_of(
    dataset: Dataset,
    *,
    user: str | None = None,
    film: str | None = None,
    kind: EventType | None = None,
    time: int | None = None,
) -> QuerySet[Event]:
    """The set's events that have all that is given, the latest first."""
    films = None if film is None else dataset.film_sources.filter(outside_id=film).values("film")
    given = {"user__outside_id": user, "film__in": films, "type": kind, "time": time}
    events = Event.objects.filter(user__dataset=dataset)
    return events.filter(**{name: value for name, value in given.items() if value is not None}).order_by(
        "-time", "-pk"
    )


@changes.rater_write()
def delete_events(
    name: str,
    *,
    user: str | None = None,
    film: str | None = None,
    kind: EventType | None = None,
    time: int | None = None,
) -> int:
    if user is None and film is None:
        raise Refusal("Say whose events to delete, or which movie's.", field="user")
    dataset = lock_dataset(name)
    events = events_of(dataset, user=user, film=film, kind=kind, time=time).order_by()
    changes.outdate_lists(events.values_list("user", flat=True).distinct(), refreshes=False)
    deleted, _ = events.delete()
    changes.request_rebuild(ratings=deleted, dataset_id=dataset.pk)
    return deleted


def _insert(columns: list[np.ndarray], clash: Clash) -> int:
    """Returns how many rows were added or changed."""
    if connection.vendor == "postgresql" and len(columns[0]) >= FEWEST_TO_COPY:
        with suppress(IntegrityError), transaction.atomic():
            copy_into(_COLUMNS, list(zip([">i8", ">i8", ">i2", ">i8", ">i4"], columns, strict=True)))
            return len(columns[0])
    values = [column.tolist() for column in columns]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            unnested = "SELECT * FROM unnest(%s::int8[], %s::int8[], %s::int2[], %s::int8[], %s::int4[])"
            cursor.execute(_UPSERT.format(rows=unnested, clash=clash.value), values)
        else:
            rows = list(zip(*values, strict=True))
            cursor.executemany(_UPSERT.format(rows="VALUES (%s, %s, %s, %s, %s)", clash=clash.value), rows)
        return cursor.rowcount
