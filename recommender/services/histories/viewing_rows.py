"""Keeps the `Viewing` rows equal to what the diary's rules make of the statements."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date

from django.db.models import Q
from django.utils import timezone

from recommender.models import Statement, User, Viewing
from recommender.services.base.turns import batches
from recommender.services.histories.diary_rules import ViewingHistory, rewatches_among, viewings_in

_FIELDS = ["film_id", "watched_on", "note", "tags", "stars", "is_rewatch", "is_removed", "erase_at"]


def histories_of(user: User, which: Q) -> list[ViewingHistory]:
    """Whole histories, of the viewings that any of `which` statements is about."""
    viewing_ids = user.statements.filter(which, viewing__isnull=False).values("viewing")
    return viewings_in(Statement.objects.filter(viewing__in=viewing_ids).order_by("pk"))


def label(user: User, film_of: Mapping[ViewingHistory, int | None]) -> None:
    """Make each statement name its viewing and that viewing's film. New viewings get their ids."""
    told = [viewing for viewing in film_of if viewing.told]
    new = [viewing for viewing in told if not viewing.id]
    rows = Viewing.everything.bulk_create([Viewing(user=user, film_id=film_of[own]) for own in new], 1000)
    for viewing, row in zip(new, rows, strict=True):
        viewing.id = row.pk
    for viewing in told:
        for statement in viewing.statements:
            statement.viewing_id, statement.film_id = viewing.id, film_of[viewing]


def make_new(statements: Iterable[Statement]) -> None:
    """Ready statements that were deleted to be said again. A removal keeps the id that its Undo names."""
    for statement in statements:
        statement._state.adding = True
        if not (statement.is_removal and statement.viewing_id):
            statement.pk = None


def save(statements: Sequence[Statement]) -> None:
    Statement.objects.bulk_create(
        statements, 1000, update_conflicts=True, unique_fields=["id"], update_fields=["viewing", "told"]
    )


def refresh(user: User, film_ids: Collection[int], viewing_ids: Collection[int | None] = ()) -> None:
    """Work out these films' viewings again, and those others, which may have no film."""
    done = set[int]()
    for some in batches(list(film_ids)):
        stored = Viewing.everything.filter(user=user, film__in=some).in_bulk()
        done |= _store(user, histories_of(user, Q(film__in=some)), stored)
    for some in batches([pk for pk in set(viewing_ids) - done if pk]):
        stored = Viewing.everything.filter(user=user, pk__in=some).in_bulk()
        _store(user, histories_of(user, Q(viewing__in=some)), stored)


def erase(viewing: ViewingHistory, fingerprints: Collection[str]) -> None:
    """Leave no word of these paragraphs and tags in any statement."""
    save(viewing.erase(fingerprints))


def _store(user: User, viewings: Sequence[ViewingHistory], stored: dict[int, Viewing]) -> set[int]:
    """Returns the ids of the viewings that it has dealt with."""
    by_film = defaultdict(list)
    for viewing in viewings:
        by_film[viewing.statements[0].film_id or viewing].append(viewing)
        if (removal := viewing.removal) and _is_past_undoing(viewing, removal):
            erase(viewing, viewing.known_paragraphs | viewing.known_tags)
    rewatches = set[ViewingHistory]().union(*map(rewatches_among, by_film.values()))
    wanted = [_row_for(user, viewing, is_rewatch=viewing in rewatches) for viewing in viewings]
    changed = [row for row in wanted if _values(row) != _values(stored.get(row.pk))]
    Viewing.everything.bulk_create(
        changed, 1000, update_conflicts=True, unique_fields=["id"], update_fields=_FIELDS
    )
    for some in batches(list(stored.keys() - {viewing.id for viewing in viewings})):
        Viewing.everything.filter(pk__in=some, statements=None).delete()
    return {*stored, *(row.pk for row in wanted)}


def _is_past_undoing(viewing: ViewingHistory, removal: Statement) -> bool:
    return not removal.said_at or bool(viewing.erase_at and viewing.erase_at <= timezone.now())


def _row_for(user: User, viewing: ViewingHistory, *, is_rewatch: bool) -> Viewing:
    day, is_removed = viewing.day, bool(viewing.removal)
    return Viewing(
        pk=viewing.id,
        user=user,
        film_id=viewing.statements[0].film_id,
        watched_on=date.fromisoformat(day) if day else None,
        note="" if is_removed else viewing.note,
        tags=[] if is_removed else viewing.tags,
        stars=viewing.stars,
        is_rewatch=is_rewatch,
        is_removed=is_removed,
        erase_at=viewing.erase_at,
    )


def _values(row: Viewing | None) -> list[object]:
    return [getattr(row, field, None) for field in _FIELDS]
