"""Keeps a list in step with what imports say of it, but for what its owner has changed by hand.

Each change compares what the imports said before it with what they say after. Whatever differed from
the first was set by hand, and stays.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from recommender.formats.history.entries import LISTED
from recommender.formats.history.notes import joined
from recommender.models import FilmList, Import, ImportedList, ImportRow, ListEntry, User
from recommender.services.base import changes
from recommender.services.base.turns import batches
from recommender.services.film_lists import entries as list_entries
from recommender.services.film_lists import orders
from recommender.services.histories.import_rows import visible_rows

Outcome = ImportRow.Outcome


@dataclass
class _Said:
    """What a list's imports come to. A later one's name, order and texts replace an earlier one's."""

    name: str = ""
    description: str = ""
    order: list[int] = field(default_factory=list)
    notes: dict[int, str] = field(default_factory=dict)
    # The rows that brought a film, or a new note for one.
    rows_with_news: set[int | None] = field(default_factory=set)


def rows_have_moved(rows: Sequence[ImportRow]) -> None:
    """Mark these rows' lists as due to be filled again. Call this after the rows are saved."""
    for some in batches([row.pk for row in rows if row.status == LISTED]):
        ImportedList.objects.filter(entries__row__in=some).update(is_due=True)
        without_list = ImportRow.objects.filter(pk__in=some, film__isnull=False, imported_entry=None)
        without_list.update(outcome=Outcome.UNCHANGED, reason="You have deleted that list.")


def due_lists(member_import: Import) -> QuerySet[ImportedList]:
    return member_import.lists.filter(is_due=True).order_by("pk")


def lists_brought_by(member_import: Import) -> QuerySet[ImportedList]:
    """For its report, each with the number of its `rows` there."""
    rows = Count("entries", filter=Q(entries__row__in=visible_rows(member_import)))
    lists = member_import.lists.select_related("film_list").defer("description", "film_list__description")
    return lists.annotate(rows=rows).order_by("pk")


def fill(user: User, imported: ImportedList) -> set[int]:
    """Put the films that its rows now have on the list. Returns those that no import lists any more."""
    with _changing(user, imported) as film_list:
        if not film_list:
            return set()
        before = _said_of(film_list)
        film_of_row = Subquery(ImportRow.objects.filter(pk=OuterRef("row")).values("film"))
        imported.entries.filter(row__isnull=False).update(film=film_of_row)
        erased = ListEntry.everything.filter(film_list=film_list, removed_at__isnull=False, note="")
        imported.entries.filter(film__in=erased.values("film")).update(note="")
        ImportedList.objects.filter(pk=imported.pk).update(is_due=False, is_applied=True)
        return _follow(film_list, before)


def withdraw(user: User, imported: ImportedList) -> set[int]:
    """Take back what only this import brought. Returns the films that no import lists any more."""
    with _changing(user, imported) as film_list:
        if not film_list:
            return set()
        before = _said_of(film_list)
        imported.delete()
        left = _follow(film_list, before)
        if film_list.is_imported and not film_list.imports.exists():
            if film_list.description or film_list.entries.exists():
                FilmList.objects.filter(pk=film_list.pk).update(is_imported=False)
            else:
                film_list.delete()
        return left


def keep_without_report(user: User, imported: ImportedList) -> None:
    """What it brought can no longer be undone. Earlier imports of that kind need not say the same again."""
    if imported.is_due:
        fill(user, imported)
    with _changing(user, imported) as film_list:
        if not film_list:
            return
        imported.entries.filter(film=None).delete()
        imported.entries.update(row=None)
        earlier = film_list.imports.filter(member_import=None, pk__lt=imported.pk)
        for older in earlier.filter(
            name=imported.name, description=imported.description, address=imported.address
        ):
            if _contents(older) == _contents(imported):
                older.delete()
        ImportedList.objects.filter(pk=imported.pk).update(member_import=None)


@contextmanager
def _changing(user: User, imported: ImportedList) -> Iterator[FilmList | None]:
    """A transaction in which nobody else changes the list. None if it is deleted, or the import undone."""
    with changes.member_write(user):
        lists = FilmList.objects.select_for_update(of=["self"])
        yield lists.filter(imports=imported.pk).first()


def _contents(imported: ImportedList) -> list[tuple[int | None, str]]:
    return list(imported.entries.order_by("place").values_list("film", "note"))


def _said_of(film_list: FilmList) -> _Said:
    said = _Said()
    film_orders = []
    for imported in film_list.imports.order_by("pk"):
        if imported.is_applied or imported.is_new:
            said.name = imported.name
        if not imported.is_applied:
            continue
        said.description = imported.description or said.description
        matched = imported.entries.filter(film__isnull=False).order_by("place")
        notes = defaultdict[int, list[str]](list)
        for film_id, note, row_id in matched.values_list("film", "note", "row"):
            is_new = film_id not in said.notes and film_id not in notes
            if is_new or note not in said.notes.get(film_id, ""):
                said.rows_with_news.add(row_id)
            notes[film_id].append(note)
        said.notes |= {film_id: joined(own) or said.notes.get(film_id, "") for film_id, own in notes.items()}
        film_orders.append(list(notes))
    said.order = orders.combined(film_orders)
    return said


def _follow(film_list: FilmList, before: _Said) -> set[int]:
    after = _said_of(film_list)
    stored = ListEntry.everything.filter(film_list=film_list).order_by("position", "pk")
    entries = {entry.film_id: entry for entry in stored}
    _notice_changes_by_hand(film_list, entries, before)
    if "name" not in film_list.set_by_hand:
        film_list.name = after.name or film_list.name
    if "description" not in film_list.set_by_hand:
        film_list.description = after.description
    film_list.save(update_fields=["name", "description", "set_by_hand"])

    left = before.notes.keys() - after.notes.keys()
    going = [entries.pop(film_id).pk for film_id in left & _brought(entries)]
    for some in batches(going):
        ListEntry.everything.filter(pk__in=some).delete()
    _write_entries(film_list, entries, before, after)
    _explain_rows(film_list, entries, after)
    return left


def _brought(entries: dict[int, ListEntry]) -> set[int]:
    return {film_id for film_id, entry in entries.items() if entry.is_imported and not entry.removed_at}


def _notice_changes_by_hand(film_list: FilmList, entries: dict[int, ListEntry], said: _Said) -> None:
    """They are remembered, since an import of the member's own export would hide them."""
    differs = {
        "name": film_list.name != said.name,
        "description": film_list.description != said.description,
        "order": orders.rearranged(list(entries), said.order, _brought(entries)) != list(entries),
    }
    film_list.set_by_hand = [part for part in differs if differs[part] or part in film_list.set_by_hand]


def _order_after(film_list: FilmList, entries: dict[int, ListEntry], said: _Said) -> list[int]:
    """With as many of the new films as there is room for."""
    room = max(list_entries.MOST_FILMS - sum(not entry.removed_at for entry in entries.values()), 0)
    new = set([film_id for film_id in said.order if film_id not in entries][:room])
    if "order" in film_list.set_by_hand:
        wanted = [film_id for film_id in said.order if film_id in new or film_id in entries]
        return orders.with_newcomers(list(entries), wanted)
    imported = {film_id for film_id, entry in entries.items() if entry.is_imported}
    wanted = [film_id for film_id in said.order if film_id in new or film_id in imported]
    return orders.with_newcomers(orders.rearranged(list(entries), wanted, imported), wanted)


def _write_entries(film_list: FilmList, entries: dict[int, ListEntry], before: _Said, after: _Said) -> None:
    """Gives `entries` the new ones too."""
    order = _order_after(film_list, entries, after)
    now = timezone.now()
    fresh = {"film_list": film_list, "added_by_id": film_list.owner_id, "added_at": now, "imported_at": now}
    new, changed = [], []
    for position, film_id in enumerate(order, 1):
        note = after.notes.get(film_id, "")
        if not (entry := entries.get(film_id)):
            entries[film_id] = ListEntry(film_id=film_id, position=position, note=note, **fresh)
            new.append(entries[film_id])
            continue
        if entry.removed_at or entry.note != before.notes.get(film_id, ""):
            note = entry.note
        if (entry.position, entry.note) != (position, note):
            entry.position, entry.note = position, note
            changed.append(entry)
    ListEntry.everything.bulk_create(new, 1000)
    # An upsert is many times quicker than `bulk_update`.
    ListEntry.everything.bulk_create(
        changed, 1000, update_conflicts=True, unique_fields=["id"], update_fields=["position", "note"]
    )


def _explain_rows(film_list: FilmList, entries: dict[int, ListEntry], said: _Said) -> None:
    """Work out again which of the list's matched rows took effect, and why the others did not."""
    rows = ImportRow.objects.filter(imported_entry__imported_list__film_list=film_list, film__isnull=False)
    placed = rows.filter(imported_entry__imported_list__is_due=False)
    outdated = defaultdict[str, list[int]](list)
    for row_id, film_id, stored_reason in placed.values_list("pk", "film", "reason"):
        reason = _reason(entries.get(film_id), has_news=row_id in said.rows_with_news)
        if reason != stored_reason:
            outdated[reason].append(row_id)
    for reason, row_ids in outdated.items():
        outcome = Outcome.UNCHANGED if reason else Outcome.IMPORTED
        for some in batches(row_ids):
            ImportRow.objects.filter(pk__in=some).update(outcome=outcome, reason=reason)


def _reason(entry: ListEntry | None, *, has_news: bool) -> str:
    if not entry:
        return f"That list is full, at {list_entries.MOST_FILMS:,} films."
    if entry.removed_at:
        return "You have taken it off that list."
    return "" if has_news and entry.is_imported else "It is on that list already."
