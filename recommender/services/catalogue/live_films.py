"""The films that this process answers from: the newest snapshot, under an overlay of those changed since."""

import hashlib
import logging
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db import DatabaseError, connection

from recommender.engine.catalogue import Catalogue
from recommender.engine.overlay import facts_by_id, list_facts_by_id, overlaid
from recommender.engine.texts import Layer, Texts
from recommender.formats.searching import SearchIndex
from recommender.models import Dataset, Film, Snapshot
from recommender.services.base import changes
from recommender.services.catalogue import snapshots
from recommender.services.catalogue.backlog import MOST_FILMS_READ, Backlog, changes_since
from recommender.services.catalogue.film_arrays import FilmArrays, read_set_catalogue

log = logging.getLogger(__name__)

# Only where the worker has stopped do small changes add up to this. A request then writes the snapshot.
LARGEST_OVERLAY = 10 * MOST_FILMS_READ


class Base(NamedTuple):
    """A snapshot's arrays, or those that this process read itself. `snapshot_key` was then the newest."""

    arrays: FilmArrays
    key: str
    snapshot_key: str | None


@dataclass(frozen=True, eq=False)
class LiveFilms:
    """`catalogue` has the overlay in it. `list_key` changes only with a fact that lists are made from.

    `outdated_ids` are the base's films that have changed or gone, and `version` is the last such change.
    """

    base: Base
    catalogue: Catalogue
    facts_key: str
    list_key: str
    overlay: FilmArrays | None = None
    outdated_ids: frozenset[int] = frozenset()
    version: str = ""
    dataset_kinds: frozenset[str] = frozenset()

    @cached_property
    def added_ids(self) -> np.ndarray:
        layers = [np.setdiff1d(arrays.added_ids, outdated_ids) for arrays, outdated_ids in self._layers]
        return np.concatenate(layers)

    @cached_property
    def names(self) -> SearchIndex:
        return SearchIndex.of((arrays.names, outdated_ids) for arrays, outdated_ids in self._layers)

    @cached_property
    def texts(self) -> Texts:
        return Texts(self.catalogue, [Layer(own.words, own.vectors, ids) for own, ids in self._layers])

    @property
    def _layers(self) -> list[tuple[FilmArrays, list[int]]]:
        below = (self.base.arrays, list(self.outdated_ids))
        return [below, (self.overlay, [])] if self.overlay else [below]


class _Held(NamedTuple):
    films: LiveFilms
    backlog: Backlog
    awaits_snapshot: bool = False

    def will_do_for(self, stamp: str | None, wait: bool) -> bool:
        is_current = self.backlog.stamp == stamp and not self.awaits_snapshot
        return is_current and (self.backlog.is_complete or not wait)


_held: _Held | None = None
_sets: dict[int, tuple[str | None, Catalogue]] = {}
_updating = threading.Lock()


def at(stamp: str | None, *, wait: bool = False) -> LiveFilms:
    """No older than the catalogue's stamp. Unless it may `wait`, a large change may still be missing."""
    global _held
    if changes.is_writing_catalogue():  # What is half written may yet be rolled back, so it is not kept.
        return _read_here(stamp).films
    wait = wait or connection.in_atomic_block  # No worker can see what this transaction sees.
    held = _held
    if held and held.will_do_for(stamp, wait):
        return held.films
    with _updating:
        _held = _updated(_held, wait)
        return _held.films


def of_set(dataset_id: int, stamp: str | None) -> tuple[str | None, Catalogue]:
    """A data set's own films and labels, which no other set and no member meets, with their stamp.

    Nothing is put off, because a program that has just written its catalogue expects to find it.
    """
    held_stamp, catalogue = _sets.get(dataset_id, (None, None))
    if catalogue is not None and held_stamp == stamp:
        return stamp, catalogue
    new_stamp, missed = changes_since(held_stamp)
    touched = {film_id for change in missed or () for film_id in change.film_ids or ()}
    is_unknown = missed is None or any(change.film_ids is None for change in missed)
    if catalogue is None or is_unknown or len(touched) > 10 * LARGEST_OVERLAY:
        catalogue = read_set_catalogue(dataset_id, Film.objects.loaded())
    elif touched:
        fresh = read_set_catalogue(dataset_id, Film.objects.loaded().filter(pk__in=touched))
        catalogue = overlaid(catalogue, touched, fresh)
    if changes.is_writing_catalogue():
        return stamp, catalogue
    _sets[dataset_id] = new_stamp, catalogue
    return new_stamp, catalogue


def forget_set(dataset_id: int) -> None:
    _sets.pop(dataset_id, None)


def forget() -> None:
    global _held
    _held = None
    _sets.clear()


def _updated(held: _Held | None, wait: bool) -> _Held:
    snapshot, awaits_snapshot = snapshots.newest(), False
    if snapshot and not (held and held.films.base.snapshot_key == snapshot.key):
        opened = _opened(snapshot, wait or not held)
        held, awaits_snapshot = opened or held, not opened
    backlog = held.backlog.until_now() if held else None
    if not (held and backlog and _can_overlay(held.films.base, backlog, wait)):
        held = _read_afresh()
        backlog = held.backlog.until_now() or held.backlog
    films = held.films if backlog.version == held.films.version else _with_overlay(held.films, backlog)
    kinds = frozenset(Dataset.objects.filter(ready=True).values_list("kind", flat=True))
    films = films if kinds == films.dataset_kinds else replace(films, dataset_kinds=kinds)
    return _Held(films, backlog, awaits_snapshot)


def _can_overlay(base: Base, backlog: Backlog, wait: bool) -> bool:
    if len(backlog.read_ids) > LARGEST_OVERLAY:
        return False
    if backlog.is_complete or wait:
        return backlog.is_complete
    # A new site, or one whose films are being replaced, has too few to answer from meanwhile.
    catalogue = base.arrays.catalogue
    left = catalogue.listed & ~catalogue.among(list(backlog.withheld_ids))
    return left.sum() > snapshots.SMALL_CATALOGUE


def _read_afresh() -> _Held:
    """Through a new snapshot where that can be written, so that other processes are spared the work."""
    if not connection.in_atomic_block and snapshots.is_worth_writing():
        try:
            if opened := _opened(snapshots.catch_up(), wait=True):
                return opened
        except (OSError, DatabaseError) as error:
            log.error("The catalogue's snapshot could not be written.", exc_info=error)
    return _read_here(changes.stored_stamps(None).catalogue)


def _opened(snapshot: Snapshot, wait: bool) -> _Held | None:
    arrays = snapshots.opened(snapshot, wait=wait)
    return _bare(Base(arrays, snapshot.key, snapshot.key), snapshot.stamp or None) if arrays else None


def _read_here(stamp: str | None) -> _Held:
    newest = snapshots.newest()
    return _bare(
        Base(FilmArrays.read(Film.objects.loaded()), str(stamp), newest.key if newest else None), stamp
    )


def _bare(base: Base, stamp: str | None) -> _Held:
    unchanged = _key_of(base, [])
    return _Held(LiveFilms(base, base.arrays.catalogue, unchanged, unchanged), Backlog(stamp))


def _with_overlay(held: LiveFilms, backlog: Backlog) -> LiveFilms:
    """An edit that changes no fact or estimate leaves the catalogue as it was, with all that rests on it."""
    base, outdated_ids = held.base, sorted(backlog.outdated_ids)
    overlay = FilmArrays.read(Film.objects.loaded().filter(pk__in=backlog.read_ids), base.arrays)
    whole = base.arrays.catalogue
    sides = whole.only(whole.among(outdated_ids)), overlay.catalogue
    # An unlisted film is in the lists of those who have it alone, and a change to it outdates theirs.
    listed_ids = sorted({pk for side in sides for pk in side.ids[side.listed].tolist()})
    list_key = _key_of(base, _changed(listed_ids, *map(list_facts_by_id, sides)))
    facts_key = _key_of(base, _changed(outdated_ids, *map(facts_by_id, sides)))
    catalogue = (
        held.catalogue if facts_key == held.facts_key else overlaid(whole, outdated_ids, overlay.catalogue)
    )
    return LiveFilms(base, catalogue, facts_key, list_key, overlay, backlog.outdated_ids, backlog.version)


def _changed(film_ids: list[int], before: Mapping[int, object], after: Mapping[int, object]) -> list[object]:
    return [(pk, after.get(pk)) for pk in film_ids if before.get(pk) != after.get(pk)]


def _key_of(base: Base, changed: object) -> str:
    return hashlib.sha256(repr((base.key, changed)).encode()).hexdigest()[:24]
