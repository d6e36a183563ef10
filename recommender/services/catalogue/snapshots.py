"""Writes the catalogue's arrays as a snapshot, so that no other process has to read every film."""

import logging
from datetime import timedelta

from django.db.models import Max, Min
from django.utils import timezone

from recommender import memory
from recommender.engine.storage import flatten, restore
from recommender.models import CatalogueChange, Film, Snapshot
from recommender.services.base import array_files, changes, locks
from recommender.services.base.clock import has_passed
from recommender.services.catalogue.backlog import Backlog
from recommender.services.catalogue.film_arrays import FilmArrays

log = logging.getLogger(__name__)

# Raise this when the arrays change meaning. A site writes another snapshot rather than read an old format.
FORMAT = 4
# Each process reads so few films for itself, as that takes no time.
SMALL_CATALOGUE = 1000
# Up to so many changed films, or so many changes, are not worth a new snapshot.
MOST_FILMS_OVERLAID, MOST_CHANGES = 200, 500
# The worker waits for a pause in the changes, though not for ever.
QUIET, LONGEST_WAIT = timedelta(seconds=2), timedelta(minutes=2)
# It then rests for this many times as long as the snapshot took, or after a failure for a minute.
REST_MULTIPLE, RETRY = 10, timedelta(minutes=1)


def newest() -> Snapshot | None:
    return Snapshot.objects.filter(format=FORMAT, is_pruned=False, finished_at__isnull=False).last()


def opened(snapshot: Snapshot, *, wait: bool) -> FilmArrays | None:
    """None if it is damaged, or if this host is still fetching it."""

    def withdraw(damage: array_files.Damaged) -> None:
        if Snapshot.objects.filter(pk=snapshot.pk, is_pruned=False).update(is_pruned=True):
            log.warning("The catalogue's snapshot is damaged, and will be written again. %s", damage)

    if not array_files.fetch(snapshot, withdraw, wait=wait):
        return None
    try:
        return restore(FilmArrays, "films", array_files.mapped(snapshot))
    except (KeyError, FileNotFoundError):  # A newer one has just taken its place.
        return None


def is_worth_writing() -> bool:
    return Film.objects.loaded()[SMALL_CATALOGUE:].exists()


def is_due() -> bool:
    last_try, snapshot = Snapshot.objects.last(), newest()
    if last_try and not has_passed(_rest_after(last_try), since=last_try.started_at):
        return False
    if not snapshot:
        return Film.objects.loaded().exists()
    pending = CatalogueChange.objects.filter(pk__gt=snapshot.last_change)
    if not _is_behind(snapshot, MOST_FILMS_OVERLAID) and pending.count() <= MOST_CHANGES:
        return False
    times = pending.aggregate(first=Min("made_at"), last=Max("made_at"))
    is_quiet = not times["last"] or has_passed(QUIET, since=times["last"])
    return is_quiet or has_passed(LONGEST_WAIT, since=times["first"])


def write_if_due() -> None:
    with locks.exclusive("snapshot") as taken:
        if taken and is_due():
            _write()


def catch_up() -> Snapshot:
    """For the end of a large change: a snapshot from which every process will see all of it."""
    with locks.exclusive("snapshot", wait=True):
        snapshot = newest()
        return _write() if not snapshot or _is_behind(snapshot, MOST_FILMS_OVERLAID) else snapshot


def _is_behind(snapshot: Snapshot, most_films: int) -> bool:
    backlog = Backlog(snapshot.stamp or None).until_now()
    return not backlog or not backlog.is_complete or len(backlog.read_ids) > most_films


def _rest_after(snapshot: Snapshot) -> timedelta:
    if not snapshot.finished_at:
        return RETRY
    return timedelta() if snapshot.is_pruned else REST_MULTIPLE * (snapshot.finished_at - snapshot.started_at)


def _write() -> Snapshot:
    """The stamp is read first, so a film that changes while the others are being read is in the backlog."""
    last_change = CatalogueChange.objects.aggregate(last=Max("pk", default=0))["last"]
    stamp = changes.stored_stamps(None).catalogue or ""
    snapshot = Snapshot.objects.create(format=FORMAT, stamp=stamp, last_change=last_change)
    try:
        array_files.store(snapshot, flatten(FilmArrays.read(Film.objects.loaded()), "films"))
        with changes.catalogue_write():
            snapshot.finished_at = timezone.now()
            snapshot.save()
            Snapshot.objects.exclude(pk=snapshot.pk).delete()
            changes.outdate_catalogue([])  # The new stamp makes each process look for it.
    except Exception:
        array_files.discard(snapshot)
        raise
    array_files.drop_outdated(Snapshot)
    memory.give_back()
    return snapshot
