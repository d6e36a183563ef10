"""Tells a film that has just reached a member's library from one that is only listed anew."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property

from django.utils import timezone

from recommender.models import Connection, LibraryItem, Mark, SyncRecord

# After a longer gap between syncs, nobody knows in which week a film came.
LONGEST_GAP = timedelta(days=7)
# A film that is back within this time was only moved, or on a disk that was away.
GONE_FOR_GOOD_AFTER = timedelta(days=30)

Awaited = LibraryItem.Awaited


class Arrivals:
    """Make it before a sync changes the library."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.user = connection, connection.user
        before = list(self.user.library.order_by("-pk"))
        self.by_film = {item.film_id: item for item in before if item.film_id}
        self.by_name = {name: item for item in before for name in (item.key, item.item_id)}
        last_sync = connection.synced_at
        since = max(connection.started_at, timezone.now() - LONGEST_GAP)
        self.follows_a_sync = last_sync is not None and last_sync >= since

    def note_on(self, items: Sequence[LibraryItem]) -> None:
        """Set when each item came, and whether the member was waiting for its film then."""
        unsettled = []
        for item in items:
            if item.film_id and (copy := self.by_film.get(item.film_id)):
                item.arrived_at, item.awaited_as = copy.arrived_at, copy.awaited_as
            elif arrived_at := self._time_of(item):
                item.arrived_at = arrived_at
                unsettled.append((item, arrived_at))
        film_ids = [item.film_id for item, _ in unsettled if item.film_id]
        watchlist = self.user.marks.filter(kind=Mark.Kind.WATCHLIST, film__in=film_ids)
        requests = self.user.film_requests.filter(film__in=film_ids)
        wishes: dict[str, dict[int | None, datetime | None]] = {
            Awaited.WATCHLIST: dict(watchlist.values_list("film", "marked_at")),
            Awaited.REQUEST: dict(requests.values_list("film", "asked_at")),  # It is last, so it wins.
        }
        for item, arrived_at in unsettled:
            for kind, times in wishes.items():
                if item.film_id in times and (times[item.film_id] or arrived_at) <= arrived_at:
                    item.awaited_as = kind

    def _time_of(self, item: LibraryItem) -> datetime | None:
        if earlier := self.by_name.get(item.item_id) or self.by_name.get(item.key):
            return earlier.arrived_at
        is_new = self.follows_a_sync and self._lately_gone.keys().isdisjoint(_names_of(item))
        return timezone.now() if is_new else None

    @cached_property
    def _lately_gone(self) -> dict[str, str]:
        return _lately_gone(SyncRecord.of(self.connection))


def note_gone(connection: Connection, items: Iterable[LibraryItem]) -> None:
    record, today = SyncRecord.of(connection), timezone.localdate().isoformat()
    record.gone = _lately_gone(record) | {name: today for item in items for name in _names_of(item)}
    record.save()


def _lately_gone(record: SyncRecord) -> dict[str, str]:
    first_day = (timezone.localdate() - GONE_FOR_GOOD_AFTER).isoformat()
    return {name: day for name, day in record.gone.items() if day >= first_day}


def _names_of(item: LibraryItem) -> list[str]:
    return [item.key, str(item.film_id)] if item.film_id else [item.key]
