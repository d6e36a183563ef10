"""Between a file's entries, their stored rows, and the records that are matched."""

import hashlib
from collections.abc import Sequence

from django.db.models import Count, Q, QuerySet

from recommender.formats.history import Entry
from recommender.formats.records import FilmRecord
from recommender.formats.titles import search_key
from recommender.models import Import, ImportRow, User

Outcome = ImportRow.Outcome
_RESULTS = ["outcome", "note", "film", "is_chosen", "before"]


def row_for(entry: Entry, batch: Import) -> ImportRow:
    film = entry.film
    # With the article kept, since "The Gift" and "Gift" may be two films of one year.
    naming = (film.imdb_id, film.tmdb_id, search_key(f"0 {film.title}"), film.year, entry.namesake)
    return ImportRow(
        batch=batch,
        key=hashlib.sha256(repr(naming).encode()).hexdigest()[:32],
        outcome=entry.status if entry.status in Outcome.values else Outcome.WAITING,
        **{name: getattr(entry, name) for name in ("file", "line", "status", "stars", "when", "note")},
        **{
            name: getattr(film, name)
            for name in ("title", "other_titles", "year", "genres", "imdb_id", "tmdb_id")
        },
    )


def record_of(row: ImportRow) -> FilmRecord:
    return FilmRecord(
        "", row.title, row.year, tuple(row.other_titles), tuple(row.genres), row.imdb_id, row.tmdb_id
    )


def rows_of(user: User) -> QuerySet[ImportRow]:
    return ImportRow.objects.filter(batch__user=user).order_by("pk")


def save_results(rows: Sequence[ImportRow]) -> None:
    """An upsert, because it is many times quicker than `bulk_update`."""
    ImportRow.objects.bulk_create(
        rows, 1000, update_conflicts=True, unique_fields=["id"], update_fields=_RESULTS
    )


def imports_of(user: User) -> QuerySet[Import]:
    unmatched = Count("rows", filter=Q(rows__outcome__in=ImportRow.UNMATCHED))
    return user.imports.defer("held").annotate(unmatched=unmatched).order_by("-pk")


def outcome_counts(batch: Import) -> dict[str, int]:
    """Those that need the member come first."""
    counts = dict(batch.rows.values_list("outcome").annotate(Count("pk")))
    return {outcome: counts[outcome] for outcome in Outcome.values if outcome in counts}
