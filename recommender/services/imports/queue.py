"""The background work on histories. Members' imports take turns, so that none waits behind another's."""

import logging
from collections.abc import Iterator

from django.db import InterfaceError, OperationalError
from django.db.models import Max, Min, Q, QuerySet

from recommender.formats.matching.index import FilmIndex
from recommender.models import Arrival, Film, Import, ImportedList, ImportRow
from recommender.services.base import locks
from recommender.services.base.turns import Turns, batches
from recommender.services.catalogue import identity
from recommender.services.catalogue.films import as_records
from recommender.services.duplicates import merges, twins
from recommender.services.histories.import_rows import Outcome, record_of
from recommender.services.imports import corrections, importer

log = logging.getLogger(__name__)

State = Import.State
ARRIVALS_A_ROUND = 20_000


def has_work() -> bool:
    return Arrival.objects.exists() or _pending().exists()


def run_pending() -> None:
    with locks.exclusive(importer.LOCK) as taken:
        if taken:
            _Queue().drain()
    identity.forget_index()  # It is large, and an idle worker has no use for it.


def _pending() -> QuerySet[Import]:
    has_due_rows = Q(state=State.DONE, pk__in=ImportRow.objects.filter(is_due=True).values("member_import"))
    has_due_lists = Q(
        state=State.DONE, pk__in=ImportedList.objects.filter(is_due=True).values("member_import")
    )
    is_half_undone = Q(state=State.UNDONE, progress__lt=1)
    return Import.objects.filter(
        Q(state=State.WAITING) | has_due_rows | has_due_lists | is_half_undone
    ).defer("held")


class _Queue:
    def __init__(self) -> None:
        self.turns = Turns()
        self.running: dict[int, tuple[Import, Iterator[None]]] = {}  # By member.
        self.postpone: set[int] = set()

    def drain(self) -> None:
        while self._start_pending():
            for user_id in list(self.running):
                self._step(user_id)

    def _start_pending(self) -> bool:
        """Start each member's oldest pending import, unless one of theirs is running. False if none is."""
        # A running import matches against the catalogue as it was, so arrivals wait until none is.
        while not self.running and Arrival.objects.exists():
            reopen_rows(self.turns)
        for member_import in _pending().exclude(user__in=[*self.running, *self.postpone]).order_by("pk"):
            steps_of = corrections.undo_steps if member_import.state == State.UNDONE else importer.steps_of
            self.running.setdefault(
                member_import.user_id, (member_import, steps_of(member_import, self.turns))
            )
        return bool(self.running)

    def _step(self, user_id: int) -> None:
        member_import, steps = self.running.pop(user_id)
        try:
            next(steps)
        except StopIteration:
            return
        except (OperationalError, InterfaceError):
            log.exception("Import %s met a database error, and will be tried again.", member_import.pk)
            self.postpone.add(user_id)
        except Exception:
            if Import.objects.filter(pk=member_import.pk).update(
                state=State.FAILED
            ):  # Its owner may have left.
                log.exception("Import %s failed.", member_import.pk)
        else:
            self.running[user_id] = (member_import, steps)


def reopen_rows(turns: Turns) -> None:
    """Mark those rows as due, and ask about possible twins."""
    arrivals = dict(Arrival.objects.order_by("pk").values_list("pk", "film")[:ARRIVALS_A_ROUND])
    if not arrivals:
        return
    if None in arrivals.values():
        films, row_ids = Film.objects.loaded(), list(_improvable_rows().values_list("pk", flat=True))
    else:
        films = Film.objects.loaded().filter(pk__in=set(arrivals.values()))
        row_ids = _rows_that_could_mean(films)
    for some in batches(row_ids):
        with turns.take():
            _improvable_rows().filter(pk__in=some).update(is_due=True)
    merges.join_by_imdb_id(films)
    twins.ask_about(films)
    for some in batches(list(arrivals)):
        Arrival.objects.filter(pk__in=some).delete()


def _improvable_rows() -> QuerySet[ImportRow]:
    is_doubtful = Q(film__isnull=False, is_chosen=False, doubt__gte=ImportRow.Doubt.NEAR)
    is_a_series = Q(outcome=Outcome.NOT_A_FILM) & ~Q(status=Outcome.NOT_A_FILM) & ~Q(imdb_id="")
    return ImportRow.objects.filter(Q(outcome__in=ImportRow.UNMATCHED) | is_doubtful | is_a_series)


def _rows_that_could_mean(films: QuerySet[Film]) -> list[int]:
    rows = _improvable_rows()
    if not rows.exists():
        return []
    years = films.aggregate(first=Min("year"), last=Max("year"))
    if years["first"] and not films.filter(year=None).exists():
        near = (years["first"] - identity.YEARS_APART, years["last"] + identity.YEARS_APART)
        has_their_id = Q(imdb_id__in=films.exclude(imdb_id="").values("imdb_id"))
        has_their_id |= Q(tmdb_id__in=films.values("tmdb_id"))
        rows = rows.filter(Q(year__range=near) | Q(year=None) | has_their_id)
    index = FilmIndex(as_records(films))
    return [row.pk for row in rows.iterator() if identity.offered_by(index.match(record_of(row)))]
