"""Runs one import: matches the rows that are due, and applies them a few at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from recommender.formats.records import FilmRecord
from recommender.models import Film, Import, ImportRow, Statement, User
from recommender.services.base import changes, locks
from recommender.services.base.turns import Turns, batches
from recommender.services.catalogue import films, genres, identity
from recommender.services.film_lists import imported
from recommender.services.histories import additions, row_viewings, standings, viewing_rows
from recommender.services.histories.import_rows import (
    Naming,
    Outcome,
    by_naming,
    naming_of,
    record_of,
    rows_of,
    save_rows,
    statements_from,
    update_outcomes,
)
from recommender.services.imports import matcher
from recommender.services.imports.matcher import Doubt, Finding, Matcher

ROWS_A_TURN = 300
LOCK = "histories"

State = Import.State


def run_now(member_import: Import) -> None:
    with locks.exclusive(LOCK, wait=True):
        for _ in steps_of(member_import, Turns()):
            pass


def steps_of(member_import: Import, turns: Turns) -> Iterator[None]:
    """Do the import's work, pausing after each short step so that other imports can take theirs."""
    member_import = Import.objects.filter(pk=member_import.pk).select_related("user").first() or member_import
    rows = list(_due_rows(member_import))
    if rows:
        yield from _Run(member_import, turns).steps(rows)
    for imported_list in imported.due_lists(member_import):
        with turns.take():
            left = imported.fill(member_import.user, imported_list)
        if left:
            additions.unlink_from_member(member_import.user, left)
        yield
    with changes.member_write(member_import.user):
        finished = Import.objects.filter(pk=member_import.pk, state__in=[State.WAITING, State.DONE])
        if not _due_rows(member_import).exists():  # The member may have asked for more meanwhile.
            finished.update(state=State.DONE, progress=1, adds_missing=False)


def film_record_for(row: ImportRow, genre_choices: Sequence[str]) -> FilmRecord:
    """A row as a film to add."""
    record = record_of(row)
    return replace(
        record, title=row.title or row.film_name, genres=genres.among(genre_choices, record.genres)
    )


def _due_rows(member_import: Import) -> QuerySet[ImportRow]:
    return rows_of(member_import.user).filter(member_import=member_import, is_due=True)


class _Run:
    def __init__(self, member_import: Import, turns: Turns) -> None:
        self.member_import, self.user, self.turns = member_import, member_import.user, turns
        self.this = Import.objects.filter(pk=member_import.pk)
        self.added = identity.AddedFilms(self.user)
        self.genre_choices = genres.genre_choices()
        self.findings: dict[Naming, Finding] = {}

    def steps(self, rows: list[ImportRow]) -> Iterator[None]:
        groups = list(by_naming(rows).values())
        matcher = Matcher(self.member_import, rows)
        for some in batches(groups, ROWS_A_TURN):
            self.findings |= {naming_of(first): matcher.find(first) for first, *_ in some}
            self.this.update(progress=0.4 * len(self.findings) / len(groups))
            yield
        self._reopen_contested([first for first, *_ in groups])

        done = 0
        for part in _in_turns(groups):
            with self.turns.take(), additions.adding() as create, changes.member_write(self.user):
                left = self._apply(part, create)
                done += len(part)
                self.this.update(progress=0.4 + 0.6 * done / len(rows))
            if left:
                additions.unlink_from_member(self.user, left)
            yield

    def _reopen_contested(self, rows: list[ImportRow]) -> None:
        for naming in matcher.contested(self.user, [(row, self.findings[naming_of(row)]) for row in rows]):
            finding = self.findings[naming]
            offered = frozenset(filter(None, [finding.film_id]))
            self.findings[naming] = replace(finding, film_id=None, doubt=Doubt.CONTESTED, candidates=offered)

    def _apply(self, row_ids: list[int], create: Callable[[FilmRecord], Film]) -> set[int]:
        # Read again: the member may have settled some rows meanwhile, or undone them all.
        groups = by_naming(_due_rows(self.member_import).filter(pk__in=row_ids))
        adds_missing = self.this.filter(adds_missing=True).exists()
        current = identity.current_ids({pk for naming in groups for pk in self.findings[naming].film_ids})
        self.added.refresh_for(record_of(first) for first, *_ in groups.values())
        own = self._own_films_near(groups)

        decided = []
        for naming, rows in groups.items():
            row = rows[0]
            record = film_record_for(row, self.genre_choices)
            same = self.added.meant_by(record)
            finding = matcher.with_added_films(self.findings[naming].renumbered(current), row, same, own)
            is_missing = row.is_film and not (finding.film_id or finding.candidates or row.film_id)
            if adds_missing and is_missing:
                usable = [film for film in same if int(film.outside_id) not in finding.rejected]
                film = usable[0] if len(usable) == 1 else films.as_record(create(record))
                self.added.remember(film)
                own.add(int(film.outside_id))
                doubt = matcher.doubt_about(row, [film]) if film.year else Doubt.SAME_NAME
                finding = replace(finding, film_id=int(film.outside_id), doubt=doubt)
            is_sure = not finding.is_chosen and finding.doubt != Doubt.NO_YEAR
            for film in same:
                if int(film.outside_id) == finding.film_id and is_sure:
                    self.added.remember(additions.fill_in(film, replace(record, title=row.title)))
            decided += [(each, _unless_worse(finding, each)) for each in rows]
        return assign(self.user, decided)

    def _own_films_near(self, groups: dict[Naming, list[ImportRow]]) -> set[int]:
        records = (film_record_for(first, ()) for first, *_ in groups.values())
        ids = [int(film.outside_id) for record in records for film in self.added.meant_by(record)]
        return set(Film.objects.visible_to(self.user).filter(pk__in=ids).values_list("pk", flat=True))


def _unless_worse(finding: Finding, row: ImportRow) -> Finding:
    """A row that has a film leaves it only for a surer one."""
    is_surer = finding.film_id and finding.doubt < row.doubt
    if is_surer or not row.film_id:
        # A row that only follows a choice does not hand it on, so the choice ends with its own import.
        return replace(finding, is_chosen=finding.is_chosen and row.is_chosen)
    return Finding(row.film_id, row.doubt, rejected=finding.rejected)


def _in_turns(groups: list[list[ImportRow]]) -> Iterator[list[int]]:
    """Row ids, a turn's worth at a time, with the rows about one film together."""
    part: list[int] = []
    for rows in groups:
        part += [row.pk for row in rows]
        if len(part) >= ROWS_A_TURN:
            yield part
            part = []
    if part:
        yield part


def assign(user: User, findings: Sequence[tuple[ImportRow, Finding]]) -> set[int]:
    """Give each row its finding. Returns the films that rows were taken off. Their lists are then due."""
    with changes.catalogue_write(), changes.member_write(user):
        moving = [row for row, finding in findings if row.film_id != finding.film_id]
        left = {row.film_id for row in moving if row.film_id}
        for some in batches([row.pk for row in moving if row.film_id]):
            standings.withdraw(
                user, Statement.objects.filter(row__in=some).exclude(kind=Statement.Kind.DIARY)
            )
        for row, finding in findings:
            row.film_id, row.doubt, row.is_chosen = finding.film_id, finding.doubt, finding.is_chosen
            row.outcome, row.reason, row.is_due = _outcome_before_applying(row, finding), "", False
        rows = [row for row, _ in findings]
        _say_of_new_films(user, rows, moving, left)
        save_rows(rows, ["film", "doubt", "is_chosen", "outcome", "reason", "is_due", "viewing"])
        imported.rows_have_moved(rows)

        film_ids = {row.film_id for row, _ in findings if row.film_id}
        update_outcomes(user, film_ids | left)
        additions.link_to_member(user, film_ids)
        _set_films(ImportRow.rejected.through, {row.pk: finding.rejected for row, finding in findings})
        if _set_films(
            ImportRow.candidates.through, {row.pk: finding.candidates for row, finding in findings}
        ):
            changes.outdate_lists([user.pk])  # Candidates are held back from the member's list.
    return left


def _say_of_new_films(user: User, rows: list[ImportRow], moving: list[ImportRow], left: set[int]) -> None:
    moves = row_viewings.follow(user, rows, {row.pk for row in moving})
    statements = statements_from([row for row in moving if row.film_id], user)
    for statement in statements:
        if statement.kind == Statement.Kind.SEEN:  # Removing the row's viewing takes this back.
            statement.viewing_id = moves.viewing_of_row.get(statement.row_id)
    standings.record(user, [*statements, *moves.statements])
    standings.refresh(user, left)
    viewing_rows.refresh(user, (), moves.without_film)


def _outcome_before_applying(row: ImportRow, finding: Finding) -> str:
    if finding.film_id:
        return Outcome.IMPORTED
    if finding.candidates:
        return Outcome.AMBIGUOUS
    return Outcome.NOT_FOUND if row.is_film else Outcome.NOT_A_FILM


def _set_films(link: Any, films_by_row: dict[int, frozenset[int]]) -> bool:
    """Make a table that links rows to films hold just these for these rows. Returns whether it changed."""
    has_changed = False
    for some in batches(list(films_by_row)):
        stored = link.objects.filter(importrow__in=some)
        wanted = {(row_id, film_id) for row_id in some for film_id in films_by_row[row_id]}
        if wanted != set(stored.values_list("importrow", "film")):
            stored.delete()
            link.objects.bulk_create([link(importrow_id=row, film_id=film) for row, film in wanted], 1000)
            has_changed = True
    return has_changed
