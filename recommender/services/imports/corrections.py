"""A member putting an import right, or taking it back."""

from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Exists, OuterRef, QuerySet

from recommender.formats.history.entries import LISTED
from recommender.formats.matching.index import may_be_one_film
from recommender.models import Film, Import, ImportRow, Statement, User
from recommender.services.base import background, changes
from recommender.services.base.turns import Turns, id_batches
from recommender.services.catalogue import films, genres, identity
from recommender.services.errors import Refusal
from recommender.services.film_lists import imported as imported_lists
from recommender.services.histories import additions, row_viewings, standings
from recommender.services.histories.import_rows import USABLE, Outcome, rows_of, update_outcomes
from recommender.services.imports.importer import ROWS_A_TURN, assign, film_record_for
from recommender.services.imports.matcher import Doubt, Finding

State = Import.State


def choose_film(row: ImportRow, film: Film | None) -> None:
    """Say which film a row means, even one that was taken for a series, or that none here is it.

    The rows of its import that name it alike follow, and so will later imports. No other row moves.
    """
    user = row.member_import.user
    with changes.film_removal(), changes.member_write(user):
        row = _read_again(row)
        alike = list(_named_like(row).filter(is_film=row.is_film, status__in=USABLE).order_by("pk"))
        if film:
            finding = Finding(Film.objects.get_current(film.pk).pk, is_chosen=True)
        else:
            finding = Finding(rejected=_films_offered_to(row), is_chosen=True)
        left = assign(user, [(each, finding) for each in alike])
        for imported_list in (
            imported_lists.due_lists(row.member_import).filter(entries__row__key=row.key).distinct()
        ):
            left |= imported_lists.fill(user, imported_list)
        additions.unlink_from_member(user, left)


def add_row_film(row: ImportRow) -> Film:
    """Settle a row by adding its film, or by joining the same one that a member has added."""
    user = row.member_import.user
    additions.check_may_add(user)
    with changes.film_removal(), changes.member_write(user), additions.adding() as create:
        row = _read_again(row)
        record = film_record_for(row, genres.genre_choices())
        # Two rows that the file keeps apart, though they name a film alike, are two films.
        namesakes = row.member_import.rows.filter(title=row.title, year=row.year, film__isnull=False)
        taken = namesakes.exclude(pk__in=_named_like(row)).values("film")
        added = Film.objects.filter(status=Film.Status.PROPOSED).exclude(pk__in=taken)
        added = added.exclude(pk__in=row.rejected.all())
        same = identity.identical_to(record, added)
        if row.film and row.film.is_hand_made and row.is_chosen and row.film.title == record.title:
            return row.film  # They have done this already.
        if len(same) == 1:
            film = same[0]
            additions.fill_in(films.as_record(film), replace(record, title=row.title))
        else:
            turned_down = frozenset() if row.is_chosen else _films_offered_to(row)
            of_any_year = identity.namesakes_of_undated(record, added.exclude(pk__in=turned_down))
            film = of_any_year[0] if len(of_any_year) == 1 else create(record)
        choose_film(row, film)
    return film


def add_missing(user: User) -> None:
    """Have the film of every row that was not found added, after one more look for it."""
    additions.check_may_add(user)
    with changes.member_write(user):
        lacking = rows_of(user).filter(outcome=Outcome.NOT_FOUND)
        member_import_ids = set(lacking.values_list("member_import", flat=True))
        Import.objects.filter(pk__in=member_import_ids).update(
            state=State.WAITING, adds_missing=True, progress=0
        )
        lacking.update(is_due=True)
        background.send("import_histories")


def undo_import(member_import: Import) -> None:
    """Make it as if the import had never been. If this is cut short, the background work finishes it."""
    with changes.member_write(member_import.user):
        Import.objects.filter(pk=member_import.pk).update(state=State.UNDONE, held=None, progress=0)
    for _ in undo_steps(member_import, Turns()):
        pass


def undo_steps(member_import: Import, turns: Turns) -> Iterator[None]:
    user = member_import.user
    for imported_list in member_import.lists.all():
        with turns.take(), changes.film_removal():
            additions.unlink_from_member(user, imported_lists.withdraw(user, imported_list))
        yield
    for some in id_batches(member_import.rows.order_by("film", "pk"), ROWS_A_TURN):
        with turns.take(), changes.film_removal(), changes.member_write(user):
            rows = ImportRow.objects.filter(pk__in=some)
            row_viewings.keep_edits(user, rows)
            row_viewings.drop_unplaced(user, some)
            imported = Statement.objects.filter(row__in=some).exclude(source=Statement.Source.MEMBER)
            film_ids = standings.withdraw(user, imported)
            if rows.filter(outcome=Outcome.AMBIGUOUS).exists():
                changes.outdate_lists([user.pk])  # Their candidates were held back from the list.
            _reopen_followers(member_import, rows.filter(is_chosen=True))
            listed = {
                film_id for film_id in rows.filter(status=LISTED).values_list("film", flat=True) if film_id
            }
            rows.delete()
            update_outcomes(user, film_ids)
            additions.unlink_from_member(user, {*film_ids, *listed})
        yield
    Import.objects.filter(pk=member_import.pk).update(progress=1)


def forget_import(member_import: Import) -> None:
    """Delete the report and its unmatched rows. What it imported stays."""
    turns = Turns()
    if Import.objects.filter(pk=member_import.pk, state=State.UNDONE).exists():
        undo_import(member_import)  # It may be only half undone.
    for imported_list in member_import.lists.all():
        with turns.take():
            imported_lists.keep_without_report(member_import.user, imported_list)
    for some in id_batches(member_import.rows.all(), 2000):
        with turns.take(), changes.member_write(member_import.user):
            row_viewings.drop_unplaced(member_import.user, some)
            ImportRow.objects.filter(pk__in=some).delete()
            changes.outdate_lists([member_import.user_id])
    Import.objects.filter(pk=member_import.pk).delete()


def _reopen_followers(member_import: Import, chosen: QuerySet[ImportRow]) -> None:
    """Match again the later rows that may have followed these choices.

    One that nothing else decides keeps its film, so that no rating is lost, and is marked for checking.
    """
    later = rows_of(member_import.user).filter(member_import__gt=member_import.pk, is_chosen=False)
    alike = chosen.filter(key=OuterRef("key"))
    on_its_film = later.filter(Exists(alike.filter(film=OuterRef("film"))))
    turned_down = later.filter(Exists(alike.filter(film=None)), status__in=USABLE)
    ImportRow.rejected.through.objects.filter(importrow__in=turned_down).delete()
    if on_its_film.update(is_due=True, doubt=Doubt.CONTESTED) + turned_down.update(is_due=True):
        background.send("import_histories")


def _named_like(row: ImportRow) -> QuerySet[ImportRow]:
    namesakes = row.member_import.rows.filter(key=row.key)
    if may_be_one_film(namesakes.values_list("letterboxd_uri", flat=True)):
        return namesakes
    return namesakes.filter(letterboxd_uri=row.letterboxd_uri)


def _read_again(row: ImportRow) -> ImportRow:
    _restore_statuses(_named_like(row).filter(status=Outcome.NOT_A_FILM))
    row = rows_of(row.member_import.user).get(pk=row.pk)
    if row.status not in USABLE:
        raise Refusal("That row is unreadable, so it cannot be matched.")
    return row


def _restore_statuses(not_films: QuerySet[ImportRow]) -> None:
    """These rows did not keep what they said, so go by their stars, and then by their file's name."""
    not_films.exclude(stars=None).update(status=Statement.Kind.RATED, is_film=False)
    wishes = not_films.filter(file__iregex="(watch|wish).?list|to.?watch")
    wishes.update(status=Statement.Kind.WATCHLIST, is_film=False)
    not_films.update(status=Statement.Kind.SEEN, is_film=False)


def _films_offered_to(row: ImportRow) -> frozenset[int]:
    offered = [*row.candidates.all(), *row.rejected.all(), row.film]
    return frozenset(film.pk for film in offered if film)
