"""Lists, as entries to write to a file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from django.db.models import Q, QuerySet

from recommender.formats.history import letterboxd_lists
from recommender.formats.history.entries import LISTED, Entry, ListDetails, heading_for
from recommender.formats.history.writer import Download, as_download
from recommender.formats.records import FilmRecord
from recommender.models import Film, FilmList, ImportedEntry, ImportedList, ImportRow, ListEntry, User
from recommender.services.film_lists import entries as list_entries
from recommender.services.film_lists import orders
from recommender.services.histories.import_rows import (
    Naming,
    naming_of,
    record_of,
    rows_of,
    rows_within_age_limit,
)
from recommender.services.imports.exported_films import films_that_it_is_not, record_for

# A film's id, or else how the rows name the film that has not been found.
Place = int | Naming


def own_lists(user: User) -> Iterator[Entry]:
    """As with ratings, all that they added is theirs to take. What others added must be fit to show them."""
    shown = Q(added_by=user) | Q(film__in=Film.objects.visible_to(user))
    entries = ListEntry.objects.filter(shown).order_by("position", "pk")
    return _entries_of(user, user.film_lists.order_by("pk"), entries, rows_of(user))


def list_download(user: User, film_list: FilmList) -> Download:
    """Letterboxd's file for a list that they may see. Only its owner gets its unmatched rows and address."""
    rows = rows_within_age_limit(user, rows_of(user))
    heading, *films = _entries_of(user, [film_list], list_entries.shown_to(user), rows)
    text = letterboxd_lists.write_list(heading.on_list or ListDetails(film_list.name), films)
    return as_download({letterboxd_lists.file_name_for(film_list.name): text})


def _entries_of(
    user: User, lists: Iterable[FilmList], entries: QuerySet[ListEntry], rows: QuerySet[ImportRow]
) -> Iterator[Entry]:
    lists = list(lists)
    imports = ImportedList.objects.filter(film_list__in=lists, film_list__owner=user).order_by("pk")
    addresses = dict(imports.exclude(address="").values_list("film_list", "address"))
    on_list = defaultdict[int, dict[Place, Entry]](dict)
    for entry in entries.filter(film_list__in=lists).select_related("film"):
        film = record_for(entry.film)
        on_list[entry.film_list_id][entry.film_id] = _listed(film, entry.note, site_id=entry.film_id)
    imported = defaultdict[int, list[ImportedEntry]](list)
    said = ImportedEntry.objects.filter(Q(row__in=rows) | Q(row=None), imported_list__in=imports)
    for each in (
        said.select_related("row", "imported_list")
        .defer("imported_list__description")
        .order_by("imported_list", "place")
    ):
        imported[each.imported_list.film_list_id].append(each)
    unmatched = rows.filter(imported_entry__imported_list__in=imports, film=None, is_film=True)
    open_rows = {row.pk: row for row in unmatched.prefetch_related("rejected", "candidates")}
    for number, film_list in enumerate(lists, 1):
        address = addresses.get(film_list.pk, "")
        details = ListDetails(
            film_list.name, film_list.description, address, film_list.created_at, str(number)
        )
        yield heading_for(details)
        films = _with_what_rows_add(on_list[film_list.pk], imported[film_list.pk], open_rows)
        yield from (replace(entry, on_list=details, place=place) for place, entry in enumerate(films, 1))


def _with_what_rows_add(
    films: dict[Place, Entry], imported: list[ImportedEntry], open_rows: dict[int, ImportRow]
) -> list[Entry]:
    """The unmatched rows in their places, and each film's address at Letterboxd, which its row knows."""
    order = list(films)
    matched = {naming_of(each.row) for each in imported if each.row and each.film_id}
    by_import = defaultdict[int, list[Place]](list)
    for each in imported:
        if each.film_id and (known := films.get(each.film_id)):
            by_import[each.imported_list_id].append(each.film_id)
            if each.row and not known.film.letterboxd_uri:
                film = replace(known.film, letterboxd_uri=each.row.letterboxd_uri)
                films[each.film_id] = replace(known, film=film)
        elif (row := open_rows.get(each.row_id or 0)) and (naming := naming_of(row)) not in matched:
            by_import[each.imported_list_id].append(naming)
            note = each.note or (films[naming].list_note if naming in films else "")
            films[naming] = replace(_listed(record_of(row), note), not_these=films_that_it_is_not([row]))
    return [films[place] for place in orders.with_newcomers(order, orders.combined(list(by_import.values())))]


def _listed(film: FilmRecord, note: str, site_id: int | None = None) -> Entry:
    return Entry("", 0, film, LISTED, site_id=site_id, list_note=note)
