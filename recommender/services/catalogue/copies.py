"""Keeps what a process has worked out from the catalogue in step with it.

A request reads again only the films that have changed. If they are many, it takes out those that were
removed, reads the smallest changes, and leaves the rest to a thread. If that leaves too few films to answer
from, as on a new site, it reads them all.
"""

import logging
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import QuerySet, Subquery

from recommender.models import CatalogueChange, Film
from recommender.models.fields import new_stamp
from recommender.services.base import changes

log = logging.getLogger(__name__)

Value = TypeVar("Value")

MOST_FILMS_IN_A_REQUEST = 1000
MOST_FILMS_IN_A_PATCH = 20_000

_copies: list["Copy[Any]"] = []


@dataclass(frozen=True)
class Snapshot(Generic[Value]):
    """The value at a catalogue stamp, but for the films that are `unread`. None means any film."""

    value: Value
    stamp: str | None
    unread: frozenset[int] | None = frozenset()
    _own_key: str = field(default_factory=new_stamp)

    @property
    def is_complete(self) -> bool:
        return self.unread == frozenset()

    @property
    def key(self) -> str | None:
        """What to cache its results under. Only complete snapshots are the same in every process."""
        return self.stamp if self.is_complete else self._own_key


class Copy(Generic[Value]):
    """`read` makes the value from films. `patch` takes some ids out of a value, and puts these films in.

    A value that `needs_rereading` by its patches is made afresh in the background.
    """

    def __init__(
        self,
        read: Callable[[QuerySet[Film]], Value],
        patch: Callable[[Value, Collection[int], QuerySet[Film]], Value],
        count_films: Callable[[Value], int],
        needs_rereading: Callable[[Value], bool] = lambda value: False,
    ) -> None:
        self._read, self._patch = read, patch
        self._count_films, self._needs_rereading = count_films, needs_rereading
        self._held: Snapshot[Value] | None = None
        self._patching = threading.Lock()
        self._completing = threading.Lock()
        _copies.append(self)

    def at(self, stamp: str | None, *, wait: bool = False) -> Snapshot[Value]:
        """A snapshot no older than the stamp. With `wait` it is complete."""
        if changes.is_writing_catalogue():  # What is half written may yet be rolled back.
            return Snapshot(self._read(Film.objects.loaded()), new_stamp())
        held = self._held
        if held is None or held.stamp != stamp:
            with self._patching:
                held = self._held = self._quickly_updated(self._held)
        if held.is_complete and not self._needs_rereading(held.value):
            return held
        if wait or connection.in_atomic_block:  # A thread would not see what this transaction sees.
            with self._completing:
                return self._complete()
        if self._completing.acquire(blocking=False):
            threading.Thread(target=self._complete_in_background, daemon=True).start()
        return held

    def catch_up(self) -> None:
        if self._held:
            with self._completing:
                self._complete()

    def forget(self) -> None:
        with self._completing:
            self._held = None

    def _quickly_updated(self, held: Snapshot[Value] | None) -> Snapshot[Value]:
        stamp, missed = _changes_since(held)
        if held and held.stamp == stamp:
            return held
        if held is None or not missed:
            return Snapshot(self._read(Film.objects.loaded()), stamp)
        touched = _films_touched(held, missed)
        read_now = _films_of_smallest(missed)
        removed = {film_id for change in missed if change.is_removal for film_id in change.film_ids or ()}
        value = self._patch(held.value, read_now | removed, Film.objects.loaded().filter(pk__in=read_now))
        patched = Snapshot(value, stamp, None if touched is None else touched - read_now)
        if patched.is_complete or self._count_films(value) > MOST_FILMS_IN_A_REQUEST:
            return patched
        return Snapshot(self._read(Film.objects.loaded()), stamp)

    def _complete(self) -> Snapshot[Value]:
        """Read all that is outstanding. Requests go on meanwhile, and later repeat what they patched."""
        held = self._held
        stamp, missed = _changes_since(held)
        is_patchable = held and (missed or held.stamp == stamp) and not self._needs_rereading(held.value)
        touched = _films_touched(held, missed) if held and is_patchable else None
        if held is None or touched is None or len(touched) > MOST_FILMS_IN_A_PATCH:
            value = self._read(Film.objects.loaded())
        elif held.is_complete and not missed:
            return held
        else:
            value = self._patch(held.value, touched, Film.objects.loaded().filter(pk__in=touched))
        with self._patching:
            self._held = Snapshot(value, stamp)
            return self._held

    def _complete_in_background(self) -> None:
        try:
            self._complete()
        except Exception:
            log.exception("The catalogue could not be read; the next request will try again.")
        finally:
            self._completing.release()
            connection.close()


def catch_up() -> None:
    """Bring every copy that this process has loaded up to date."""
    for copy in _copies:
        copy.catch_up()


def forget() -> None:
    for copy in _copies:
        copy.forget()


def _changes_since(held: Snapshot[Any] | None) -> tuple[str | None, list[CatalogueChange]]:
    """Today's stamp and the changes that led to it, newest first. There are none if the record is lost."""
    stamp = changes.stored_stamps(None).catalogue
    if held is None or held.stamp == stamp:
        return stamp, []
    first = CatalogueChange.objects.filter(stamp_before=held.stamp or "").values("pk")[:1]
    return stamp, list(CatalogueChange.objects.filter(pk__gte=Subquery(first)).order_by("-pk"))


def _films_touched(held: Snapshot[Any], missed: list[CatalogueChange]) -> frozenset[int] | None:
    if held.unread is None or any(change.film_ids is None for change in missed):
        return None
    return held.unread.union(*(change.film_ids or () for change in missed))


def _films_of_smallest(missed: list[CatalogueChange]) -> set[int]:
    """As many as a request has time for. A small change is a person's, who expects to see it at once."""
    chosen: set[int] = set()
    for film_ids in sorted((change.film_ids or [] for change in missed), key=len):
        if len(more := chosen.union(film_ids)) > MOST_FILMS_IN_A_REQUEST:
            break
        chosen = more
    return chosen
