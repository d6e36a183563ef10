"""An import's rows: what they say of a film, and what came of each."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import groupby

from django.db.models import Count, Min, Q, QuerySet

from recommender.formats.history import Entry
from recommender.formats.history.entries import LISTED
from recommender.formats.history.sources import NETFLIX
from recommender.formats.matching.titles import search_key
from recommender.formats.records import FACTS, FilmRecord
from recommender.models import Film, Import, ImportRow, Statement, User
from recommender.services.base.turns import batches
from recommender.services.catalogue.films import as_record
from recommender.services.histories import rulebook, standings
from recommender.services.histories.diary_rules import ViewingHistory, is_logging, viewings_in
from recommender.services.histories.rulebook import UNDATED, Kind, Standing

Outcome = ImportRow.Outcome
# Rows with the same key and Letterboxd address are known to be about the same film.
Naming = tuple[str, str]

# The statuses of the rows that say something of a film.
USABLE = (*Statement.Kind.values, LISTED)

_FILM_FIELDS = [name for name in FACTS if hasattr(ImportRow, name)]
_ENTRY_FIELDS = ("file", "line", "stars", "when", "note", "site_id", "not_these", "is_synced", "viewing")


def rows_for(entries: Sequence[Entry], member_import: Import) -> list[ImportRow]:
    rows = [_row_for(entry, member_import) for entry in entries]
    if member_import.source == NETFLIX:  # It has a row for each sitting, and all mean one film.
        return rows
    namesakes = defaultdict(list)
    for entry, row in zip(entries, rows, strict=True):
        # Each list stands apart, since a film on it says nothing of which namesake was seen.
        namesakes[row.key, entry.on_list and entry.on_list.key].append(row)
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
    """The rows' ratings and marks, import by import, oldest first. On one date the first file wins."""
    files = list(dict.fromkeys(row.file for row in sorted(rows, key=lambda row: row.pk)))

    def place(row: ImportRow) -> tuple[object, ...]:
        is_wish = row.status in (Statement.Kind.WATCHLIST, Statement.Kind.DISMISSED)
        return row.member_import_id, row.when or UNDATED, is_wish, -files.index(row.file), row.pk

    return [
        statement_from(row, user, row.status)
        for row in sorted(rows, key=place)
        if row.status not in (Kind.DIARY, LISTED)
    ]


def statement_from(row: ImportRow, user: User, kind: str) -> Statement:
    return Statement(
        user=user,
        film_id=row.film_id,
        kind=kind,
        stars=row.stars if kind == Kind.RATED else None,
        told=row.viewing if kind == Kind.DIARY else None,
        said_at=row.when,
        source=Statement.Source.SYNC if row.is_synced else Statement.Source.IMPORT,
        row=row,
    )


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
    return rows_within_age_limit(member_import.user, member_import.rows.all())


def rows_within_age_limit(user: User, rows: QuerySet[ImportRow]) -> QuerySet[ImportRow]:
    if user.age_limit is None:
        return rows
    unsuitable = Film.objects.exclude(user.within_age_limit())
    named = rows.exclude(is_synced=True, film=None)  # They did not write these titles.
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
    is_due = can_match and status in USABLE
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


def update_outcomes(user: User, film_ids: Iterable[int]) -> None:
    """Work out again which rows about these films took effect, and why the others did not."""
    for some in batches(list(film_ids)):
        rows = {row.pk: row for row in rows_of(user).filter(film__in=some).exclude(status=LISTED)}
        reasons: dict[int | None, str] = {}
        for history in standings.statements_of(user, some).values():
            reasons |= _diary_reasons(history, rows, dict(_reasons(history, rows)))
        outdated = []
        for row in rows.values():
            reason = reasons.get(row.pk, "You have changed it since.")
            outcome = Outcome.UNCHANGED if reason else Outcome.IMPORTED
            if (row.outcome, row.reason) != (outcome, reason):
                row.outcome, row.reason = outcome, reason
                outdated.append(row)
        save_rows(outdated, ["outcome", "reason"])


def _reasons(history: list[Statement], rows: dict[int, ImportRow]) -> Iterator[tuple[int | None, str]]:
    """Each row's reason for changing nothing, or "" if it did change something."""

    after = Standing()
    for statements in _by_import([said for said in history if not said.told or is_logging(said)], rows):
        before, after = after, reduce(rulebook.apply, statements, after)
        last_of_kind = {statement.kind: statement for statement in statements}
        for statement in statements:
            if statement is last_of_kind[statement.kind]:
                yield statement.row_id, _reason(statement, before, after)
            else:
                yield statement.row_id, "Another row for this film is as late or later."


def _diary_reasons(
    history: list[Statement], rows: dict[int, ImportRow], others: dict[int | None, str]
) -> dict[int | None, str]:
    """The `others`, but a row that added to the diary has changed something, whatever came of its rating."""
    reasons = dict(others)
    for viewing in viewings_in(history):
        so_far = ViewingHistory([])
        shown: object = None
        for statements in _by_import([said for said in viewing.statements if said.told], rows):
            so_far.statements += statements
            before, shown = shown, _shown(so_far)
            for statement in statements:
                if shown != before:
                    reasons[statement.row_id] = ""
                elif viewing.removal and (statement.row_id not in reasons or _is_only_seen(statement, rows)):
                    reasons[statement.row_id] = "You have removed it."
                else:
                    reasons.setdefault(statement.row_id, "It is in your diary already.")
    return reasons


def _shown(viewing: ViewingHistory) -> tuple[object, ...]:
    if viewing.removal:
        return ()
    return viewing.day, viewing.note, viewing.tags, viewing.is_called_a_rewatch, viewing.stars


def _is_only_seen(statement: Statement, rows: dict[int, ImportRow]) -> bool:
    return statement.row_id in rows and rows[statement.row_id].status == Kind.SEEN


def _by_import(history: list[Statement], rows: dict[int, ImportRow]) -> Iterator[list[Statement]]:
    def import_of(statement: Statement) -> int | None:
        return rows[statement.row_id].member_import_id if statement.row_id in rows else None

    return (list(group) for _, group in groupby(history, import_of))


def _reason(statement: Statement, before: Standing, after: Standing) -> str:
    if statement.kind == Kind.RATED:
        return _reason_for_rating(statement, before, after)
    if after.has(statement.kind):
        return "You had marked it so already." if before.has(statement.kind) else ""
    return "You have rated it." if after.has(Kind.RATED) else "You have changed it since."


def _reason_for_rating(statement: Statement, before: Standing, after: Standing) -> str:
    if (after.stars, after.rated_at) != (before.stars, before.rated_at):
        return ""
    if after.stars is None:
        return "You have removed this rating since."
    if after.stars == statement.stars:
        return "You had given it the same rating."
    if statement.source == Statement.Source.SYNC and after.is_rated_by_hand:
        return f"Your rating of {after.stars:g} is kept, because you made it here."
    return f"Your rating of {after.stars:g} is kept, because this one is older."
