"""The background work: match the rows of new imports, and try old ones again when the catalogue changes."""

import logging

from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import Q, QuerySet

from recommender.engine.threads import spans
from recommender.models import Import, ImportRow, SiteState
from recommender.services import additions, changes, locks
from recommender.services.histories import finding
from recommender.services.histories.applying import Ledger
from recommender.services.histories.finding import Finder, Finding
from recommender.services.histories.rows import Outcome, save_results

log = logging.getLogger(__name__)

State = Import.State
Candidate = ImportRow.candidates.through


def has_work() -> bool:
    return _pending().exists()


def run_pending() -> None:
    with locks.exclusive("histories") as taken:
        while taken and (batch := _pending().order_by("-state", "pk").first()):  # Waiting ones first.
            try:
                _run(batch)
            except (OperationalError, InterfaceError):
                raise  # The database will be back, and the sweep will find this again.
            except IntegrityError:
                log.warning("A film was deleted while import %s ran, so it will run again.", batch.pk)
                return
            except Exception:
                log.exception("Import %s failed.", batch.pk)
                Import.objects.filter(pk=batch.pk).update(state=State.FAILED)
    finding.listed_index.cache_clear()  # It is large, and an idle worker has no use for it.


def run_now(batch: Import) -> None:
    with locks.exclusive("histories", wait=True):
        _run(batch)


def _catalogue_stamp() -> str:
    return SiteState.objects.values_list("catalogue_stamp", flat=True).first() or "none"


def _pending() -> QuerySet[Import]:
    is_outdated = Q(state=State.DONE) & ~Q(catalogue_stamp=_catalogue_stamp())
    return Import.objects.filter(Q(state=State.WAITING) | is_outdated)


def _run(batch: Import) -> None:
    stamp, this = _catalogue_stamp(), Import.objects.filter(pk=batch.pk)
    # A row whose film staff have deleted is open again.
    batch.rows.filter(outcome__in=[Outcome.IMPORTED, Outcome.UNCHANGED], film=None).update(
        outcome=Outcome.NOT_FOUND, before=None, note="", is_chosen=False
    )
    open_rows = batch.rows.filter(outcome__in=ImportRow.OPEN).order_by("pk")
    namings = list({row.key: row for row in open_rows.all()}.values())
    findings: dict[str, Finding] = {}
    if namings:
        finder = Finder(batch.user, stamp)
        for span in spans(len(namings), 500):
            this.update(progress=0.2 + 0.6 * span.start / len(namings))
            findings |= {row.key: finder.find(row) for row in namings[span]}
    with transaction.atomic():
        changes.lock_user(batch.user)
        if current := this.exclude(state=State.UNDONE).select_for_update().first():
            # Read again: the member may have settled some rows meanwhile.
            _record(current, [row for row in open_rows.all() if row.key in findings], findings)
            this.update(state=State.DONE, progress=1, catalogue_stamp=stamp, adds_missing=False)


def _record(batch: Import, rows: list[ImportRow], findings: dict[str, Finding]) -> None:
    if batch.adds_missing:
        site_genres = additions.genre_choices()
        changes.touch_catalogue()
        proposed = finding.proposed_index()
        for row in rows:
            if not (findings[row.key].film_id or findings[row.key].candidates):
                findings[row.key] = Finding(
                    finding.find_or_propose(row, proposed, site_genres), is_chosen=row.is_chosen
                )
    rows = [row for row in rows if findings[row.key].film_id or not row.is_chosen]
    offered = Candidate.objects.filter(importrow__batch=batch, importrow__outcome=Outcome.AMBIGUOUS)
    were_offered = set(offered.values_list("importrow", "film"))
    offered.delete()
    for row in rows:
        row.film_id, candidates, row.is_chosen = findings[row.key]
        row.outcome = Outcome.AMBIGUOUS if candidates else Outcome.NOT_FOUND
    now_offered = {(row.pk, film) for row in rows for film in findings[row.key].candidates}
    Candidate.objects.bulk_create(
        (Candidate(importrow_id=row, film_id=film) for row, film in now_offered), 1000
    )

    film_ids = {row.film_id for row in rows if row.film_id}
    ledger = Ledger(batch.user, film_ids)
    ledger.apply([row for row in rows if row.film_id])
    ledger.save(hides_others=now_offered != were_offered)
    save_results(rows)
    additions.hold(batch.user, film_ids)
