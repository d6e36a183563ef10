"""A member putting an import right."""

from django.db import transaction

from recommender.models import Film, Import, ImportRow, User
from recommender.services import additions, background, changes
from recommender.services.errors import Refusal
from recommender.services.histories import finding
from recommender.services.histories.applying import Ledger
from recommender.services.histories.rows import Outcome, rows_of, save_results

_UNUSABLE = (Outcome.INVALID, Outcome.NOT_A_FILM)


@transaction.atomic
def settle(row: ImportRow, film: Film | None) -> None:
    """Say which film a row means, or that none here is it. Rows that name it alike follow, now and later."""
    user = row.batch.user
    changes.lock_user(user)
    if row.outcome in _UNUSABLE:
        raise Refusal("That row is unreadable or not a film, so it cannot be matched.")
    rows = list(rows_of(user).filter(key=row.key).exclude(outcome__in=_UNUSABLE))
    wrong = {alike.film_id for alike in rows if alike.film_id}
    # Rows that lost to these on the wrong film get their turn.
    outranked = list(row.batch.rows.filter(film__in=wrong, outcome=Outcome.UNCHANGED).exclude(key=row.key))
    ledger = Ledger(user, wrong | ({film.pk} if film else set()))
    ledger.revert([*rows, *outranked])
    for alike in rows:
        alike.film, alike.is_chosen, alike.outcome = film, True, Outcome.NOT_FOUND
        if film is None:
            alike.candidates.add(*wrong)  # So that a retry does not make the same mistake.
    ledger.apply([*rows, *outranked] if film else outranked)
    ledger.save(hides_others=True)
    save_results([*rows, *outranked])
    additions.let_go(user, wrong)


@transaction.atomic
def add_row_film(row: ImportRow) -> None:
    """Settle a row by adding its film to the catalogue."""
    changes.lock_user(row.batch.user)
    site_genres = additions.genre_choices()
    changes.touch_catalogue()
    film_id = finding.find_or_propose(row, finding.proposed_index(), site_genres)
    additions.hold(row.batch.user, [film_id])
    settle(row, Film.objects.get(pk=film_id))


@transaction.atomic
def add_missing(user: User) -> None:
    """Add the film of every row that was not found, after one more look for it."""
    lacking = rows_of(user).filter(outcome=Outcome.NOT_FOUND).values("batch")
    Import.objects.filter(pk__in=lacking).update(state=Import.State.WAITING, adds_missing=True, progress=0)
    background.send("import_histories")


@transaction.atomic
def undo_import(batch: Import) -> None:
    changes.lock_user(batch.user)
    rows = list(batch.rows.exclude(before=None))
    film_ids = {row.film_id for row in rows if row.film_id}
    ledger = Ledger(batch.user, film_ids)
    ledger.revert(rows)
    ledger.save(hides_others=True)
    batch.rows.all().delete()
    Import.objects.filter(pk=batch.pk).update(state=Import.State.UNDONE, held=None)
    additions.let_go(batch.user, film_ids)


@transaction.atomic
def forget_import(batch: Import) -> None:
    """Delete the report and its unmatched rows. What it imported stays."""
    changes.touch_users([batch.user_id])
    batch.delete()
