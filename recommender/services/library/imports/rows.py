"""Between a file's entries, their stored rows, and the records and statements that are made of those."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Count, Min, Q, QuerySet

from recommender.formats.history import Entry
from recommender.formats.history.sources import NETFLIX
from recommender.formats.matching.titles import search_key
from recommender.formats.records import FACTS, FilmRecord
from recommender.models import Film, Import, ImportRow, Statement, User
from recommender.services.catalogue.films import as_record
from recommender.services.library.rulebook import UNDATED

Outcome = ImportRow.Outcome
# Rows with the same key and Letterboxd address are known to be about the same film.
Naming = tuple[str, str]

_FILM_FIELDS = [name for name in FACTS if hasattr(ImportRow, name)]
_ENTRY_FIELDS = ("file", "line", "stars", "when", "note", "site_id", "not_these", "is_synced")


def rows_for(entries: Sequence[Entry], member_import: Import) -> list[ImportRow]:
    rows = [_row_for(entry, member_import) for entry in entries]
    if member_import.source == NETFLIX:  # It has a row for each sitting, and all mean one film.
        return rows
    namesakes = defaultdict(list)
    for row in rows:
        namesakes[row.key].append(row)
    for alike in namesakes.values():
        _tell_apart(alike)
    return rows


def naming_of(row: ImportRow) -> Naming:
    return row.key, row.letterboxd_uri


def by_naming(rows: Iterable[ImportRow]) -> dict[Naming, list[ImportRow]]:
    groups = defaultdict(list)
    for row in rows:
        groups[naming_of(row)].append(row)
    return groups


def record_of(row: ImportRow) -> FilmRecord:
    return as_record(row, _FILM_FIELDS)


def statements_from(rows: Sequence[ImportRow], user: User) -> list[Statement]:
    """What the rows say, import by import, oldest first. On one date the first file has the last word."""
    files = list(dict.fromkeys(row.file for row in sorted(rows, key=lambda row: row.pk)))

    def place(row: ImportRow) -> tuple[object, ...]:
        is_wish = row.status in (Statement.Kind.WATCHLIST, Statement.Kind.DISMISSED)
        return row.member_import_id, row.when or UNDATED, is_wish, -files.index(row.file), row.pk

    return [
        Statement(
            user=user,
            film_id=row.film_id or 0,  # An export adds up rows that have none.
            kind=row.status,
            stars=row.stars,
            said_at=row.when,
            source=Statement.Source.SYNC if row.is_synced else Statement.Source.IMPORT,
            row=row,
        )
        for row in sorted(rows, key=place)
    ]


def rows_of(user: User) -> QuerySet[ImportRow]:
    return (
        ImportRow.objects.filter(member_import__user=user)
        .exclude(member_import__state=Import.State.UNDONE)
        .order_by("pk")
    )


def save_rows(rows: Sequence[ImportRow], fields: list[str]) -> None:
    """An upsert, because it is many times quicker than `bulk_update`."""
    ImportRow.objects.bulk_create(
        rows, 1000, update_conflicts=True, unique_fields=["id"], update_fields=fields
    )


def imports_of(user: User) -> QuerySet[Import]:
    unmatched = Count("rows__key", filter=Q(rows__outcome__in=ImportRow.UNMATCHED), distinct=True)
    return user.imports.defer("held").annotate(unmatched=unmatched).order_by("-pk")


def outcome_counts(member_import: Import) -> dict[str, int]:
    """How many rows had each outcome. Those that need the member come first."""
    counts = dict(member_import.rows.values_list("outcome").annotate(Count("pk")))
    return {outcome: counts[outcome] for outcome in Outcome.values if outcome in counts}


def visible_rows(member_import: Import) -> QuerySet[ImportRow]:
    """An import's rows, but for those that name a film over its owner's age limit."""
    user = member_import.user
    if user.age_limit is None:
        return member_import.rows.all()
    unsuitable = Film.objects.exclude(user.within_age_limit())
    named = member_import.rows.exclude(is_synced=True, film=None)  # They did not write these titles.
    return named.exclude(film__in=unsuitable).exclude(candidates__in=unsuitable)


def rows_to_show(member_import: Import, outcome: str) -> QuerySet[ImportRow]:
    """A report's rows: each open film once, and the least certain matches first."""
    rows = visible_rows(member_import).filter(outcome=outcome)
    if outcome in ImportRow.UNMATCHED:
        firsts = rows.values("key", "letterboxd_uri").annotate(first=Min("pk")).values("first")
        return rows.filter(pk__in=firsts).order_by("pk")
    return rows.order_by("is_chosen", "-doubt", "pk")


def _row_for(entry: Entry, member_import: Import) -> ImportRow:
    film = entry.film
    is_film = entry.status != Outcome.NOT_A_FILM
    # With the article kept, since "The Gift" and "Gift" may be two films of one year.
    naming = (film.imdb_id, film.tmdb_id, search_key(f"0 {film.title}"), film.year, entry.site_id or 0)
    status = entry.status_if_film or entry.status
    can_match = is_film or bool(film.imdb_id)
    is_due = can_match and status in Statement.Kind.values
    return ImportRow(
        member_import=member_import,
        # A choice about a film must not carry its trailer, or the series of that name, along with it.
        key=_digest(naming if can_match else (*naming, Outcome.NOT_A_FILM.value)),
        status=status,
        is_film=is_film,
        is_due=is_due,
        outcome=Outcome.WAITING if is_due else entry.status,
        **{name: getattr(entry, name) for name in _ENTRY_FIELDS},
        **{name: getattr(film, name) for name in _FILM_FIELDS},
    )


def _tell_apart(alike: list[ImportRow]) -> None:
    """Give the rows of one key the same address where they are one film, and keys of their own if unsure."""
    addresses = {row.letterboxd_uri for row in alike} - {""}
    unaddressed = [row for row in alike if not row.letterboxd_uri]
    first = alike[0]
    is_bare_title = not (first.year or first.imdb_id or first.tmdb_id or first.site_id)
    if len(addresses) == 1:
        for row in unaddressed:
            (row.letterboxd_uri,) = addresses
    elif addresses or (is_bare_title and len(alike) > 1):
        repeats = Counter[tuple[object, ...]]()
        for row in unaddressed:
            said = (row.status, row.stars, row.when and row.when.isoformat())
            repeats[said] += 1
            row.key = _digest((row.key, *said, repeats[said]))


def _digest(naming: tuple[object, ...]) -> str:
    return hashlib.sha256(repr(naming).encode()).hexdigest()[:32]
