"""Taking in the lists of an uploaded file: which of the member's lists each one is, and whether it fits."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from django.utils import timezone

from recommender.formats.history.entries import LIST, Entry, ListDetails
from recommender.models import FilmList, Import, ImportedEntry, ImportedList, ImportRow, ListEntry, User
from recommender.services.errors import Refusal
from recommender.services.film_lists import entries as list_entries
from recommender.services.film_lists import keeping

MOST_NOTE_BYTES = 5_000_000


def check_room(user: User, entries: Sequence[Entry]) -> None:
    lists = _lists_in(entries)
    if not lists:
        return
    if len(lists) > keeping.MOST_LISTS:
        raise Refusal(f"You can keep {keeping.MOST_LISTS:,} lists, and this file has {len(lists):,}.")
    listed = [entry for entry in entries if entry.on_list and entry.status != LIST]
    lengths = Counter(entry.on_list.key for entry in listed if entry.on_list)
    longest = keeping.LONGEST_DESCRIPTION
    for details in lists:
        if lengths[details.key] > list_entries.MOST_FILMS:
            raise Refusal(
                f"A list holds up to {list_entries.MOST_FILMS:,} films, and “{details.name}” has "
                f"{lengths[details.key]:,}. Split it, or leave it out."
            )
        if len(details.description) > longest:
            raise Refusal(f"The description of “{details.name}” has over {longest:,} characters. Shorten it.")
    for entry in listed:
        if len(entry.list_note) > longest:
            raise Refusal(
                f"{entry.file}, line {entry.line}: a note on a list may have {longest:,} characters."
            )
    new = len(lists) - len(_known_lists(user, lists))
    if new and user.film_lists.count() + new > keeping.MOST_LISTS:
        raise Refusal(
            f"You can keep {keeping.MOST_LISTS:,} lists, and this file would add {new:,} to yours. "
            "Delete some first."
        )
    _check_notes(user, {details.description for details in lists} | {entry.list_note for entry in listed})


def open_lists(member_import: Import, entries: Sequence[Entry]) -> dict[str, ImportedList]:
    """Find or make each of the file's lists. Call this within the member's write. Returns them by key."""
    user, lists = member_import.user, _lists_in(entries)
    if not lists:
        return {}
    list_ids = _known_lists(user, lists)
    made = {
        details.key: FilmList(
            owner=user, name=details.name, created_at=details.made_at or timezone.now(), is_imported=True
        )
        for details in lists
        if details.key not in list_ids
    }
    FilmList.objects.bulk_create(made.values(), 200)
    list_ids |= {key: film_list.pk for key, film_list in made.items()}
    imported = {
        details.key: ImportedList(
            member_import=member_import,
            film_list_id=list_ids[details.key],
            name=details.name,
            description=details.description,
            address=details.address,
            is_new=details.key in made,
        )
        for details in lists
    }
    ImportedList.objects.bulk_create(imported.values(), 200)
    return imported


def add_rows(lists: Mapping[str, ImportedList], rows: Sequence[tuple[Entry, ImportRow]]) -> None:
    """Note each stored row's place on its list, unless that list has been deleted meanwhile."""
    listed = [(lists[entry.on_list.key].pk, entry, row) for entry, row in rows if entry.on_list]
    standing = ImportedList.objects.filter(pk__in={pk for pk, _, _ in listed}).values_list("pk", flat=True)
    standing_ids = set(standing)
    ImportedEntry.objects.bulk_create(
        ImportedEntry(imported_list_id=pk, row=row, place=entry.place, note=entry.list_note)
        for pk, entry, row in listed
        if pk in standing_ids
    )


def _lists_in(entries: Sequence[Entry]) -> list[ListDetails]:
    return [entry.on_list for entry in entries if entry.on_list and entry.status == LIST]


def _known_lists(user: User, lists: Sequence[ListDetails]) -> dict[str, int]:
    """By address, or else by a name that the list has or was imported under. No list is taken twice."""
    by_address, by_name = defaultdict[str, list[int]](list), defaultdict[str, list[int]](list)
    for list_id, name in user.film_lists.order_by("pk").values_list("pk", "name"):
        by_name[name.casefold()].append(list_id)
    earlier = ImportedList.objects.filter(film_list__owner=user).order_by("film_list")
    for list_id, name, address in earlier.values_list("film_list", "name", "address").distinct():
        by_name[name.casefold()].append(list_id)
        if address:
            by_address[address].append(list_id)
    with_address = {list_id for list_ids in by_address.values() for list_id in list_ids}
    known: dict[str, int] = {}
    taken = set()

    def take(details: ListDetails, list_ids: Sequence[int]) -> None:
        free = next((list_id for list_id in list_ids if list_id not in taken), None)
        if free and details.key not in known:
            known[details.key] = free
            taken.add(free)

    for details in lists:
        take(details, by_address[details.address])
    for details in lists:
        namesakes = by_name[details.name.casefold()]
        take(details, [list_id for list_id in namesakes if list_id not in with_address])
        if not details.address:
            take(details, namesakes)
    return known


def _check_notes(user: User, arriving: set[str]) -> None:
    """What is held already takes no more room, so a file can always be imported again."""
    held = {
        *user.film_lists.values_list("description", flat=True),
        *ListEntry.objects.filter(film_list__owner=user).exclude(note="").values_list("note", flat=True),
    }
    waiting = ImportedEntry.objects.filter(imported_list__film_list__owner=user, film=None).exclude(note="")
    held.update(waiting.values_list("note", flat=True))
    if arriving - held - {""} and sum(len(note.encode()) for note in held | arriving) > MOST_NOTE_BYTES:
        raise Refusal(
            f"The descriptions and notes of your lists may come to {MOST_NOTE_BYTES // 1_000_000} MB in all, "
            "and this file’s would pass that."
        )
