"""Stores statements, and keeps ratings and marks equal to what the rulebook makes of them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from django.db.models import QuerySet

from recommender.models import Film, Mark, Rating, Statement, User
from recommender.services.base import changes
from recommender.services.base.turns import batches
from recommender.services.errors import Refusal
from recommender.services.histories import rulebook
from recommender.services.histories.rulebook import Standing

Histories = defaultdict[int, list[Statement]]


def standings_of(user: User, film_ids: Iterable[int]) -> defaultdict[int, Standing]:
    standings = defaultdict[int, Standing](Standing)
    for some in batches(list(film_ids)):
        ratings = Rating.objects.filter(user=user, film__in=some)
        for film_id, stars, when in ratings.values_list("film", "stars", "rated_at"):
            standings[film_id] = Standing(stars, when)
        marks = Mark.objects.filter(user=user, film__in=some)
        for film_id, kind, when in marks.values_list("film", "kind", "marked_at"):
            standings[film_id] = replace(standings[film_id], marks={**standings[film_id].marks, kind: when})
    return standings


def statements_of(user: User, film_ids: Iterable[int]) -> Histories:
    """Each film's stored statements, in the order in which they were made."""
    histories: Histories = defaultdict(list)
    for some in batches(list(film_ids)):
        for statement in user.statements.filter(film__in=some).order_by("pk"):
            histories[statement.film_id].append(statement)
    return histories


def record_by_hand(
    user: User,
    film: Film,
    kind: str,
    *,
    stars: float | None = None,
    is_removal: bool = False,
    **fields: object,
) -> Statement | None:
    """Record one statement made by hand. Returns it, or None if it says nothing new."""
    with changes.member_write(user):
        film = Film.objects.get_current(film.pk)  # It may have been merged while we waited.
        standing = standings_of(user, [film.pk])[film.pk]
        if is_removal and not standing.has(kind):
            return None
        statement = Statement(user=user, film=film, kind=kind, stars=stars, is_removal=is_removal, **fields)
        if not is_removal and standing.has(kind) and stars in (None, standing.stars):
            last = user.statements.filter(film=film, kind=kind).order_by("pk").last()
            if last is None or last.is_by_hand:
                return None
            # They confirm what a file said. It keeps its date, and now outlives that import's undoing.
            statement.said_at = standing.rated_at if stars else standing.marks[kind]
        record(user, [statement])
        return statement


def record(user: User, statements: Sequence[Statement]) -> None:
    """Add statements about one user's films, with one refresh for them all."""
    with changes.member_write(user):
        film_ids = {statement.film_id for statement in statements}
        histories = _histories(user, film_ids)
        for statement in statements:
            histories[statement.film_id].append(statement)
        if user.is_member:  # A data set's raters have nothing to undo, so only their ratings are kept.
            unsaved = [said for history in histories.values() for said in history if said.pk is None]
            Statement.objects.bulk_create(unsaved, 1000)
        _store(user, film_ids, histories)


def withdraw(user: User, statements: QuerySet[Statement]) -> set[int]:
    """Make it as if these had never been said. Returns the films that they were about."""
    with changes.member_write(user):
        own = statements.filter(user=user)
        film_ids = set(own.values_list("film", flat=True))
        own.delete()
        _store(user, film_ids, statements_of(user, film_ids))
        return film_ids


def move(user: User, *, source: Film, target: Film) -> None:
    """Join all that a member has said about one film to what they have said about another."""
    with changes.member_write(user):
        film_ids = {source.pk, target.pk}
        histories = _histories(user, film_ids)
        combined = rulebook.combine(histories[source.pk], histories[target.pk])
        user.statements.filter(film__in=film_ids).delete()
        for statement in combined:
            statement.pk, statement.film_id = None, target.pk
        Statement.objects.bulk_create(combined, 1000)
        _store(user, film_ids, defaultdict(list, {target.pk: combined}))


def _histories(user: User, film_ids: Collection[int]) -> Histories:
    """A rating or mark with no statement behind it, such as a rater's, speaks for itself."""
    histories = statements_of(user, film_ids)
    unexplained = [film_id for film_id in film_ids if film_id not in histories]
    for film_id, standing in standings_of(user, unexplained).items():
        histories[film_id] = standing.as_statements(user=user, film_id=film_id)
    return histories


def _store(user: User, film_ids: Collection[int], histories: Histories) -> None:
    stored = standings_of(user, film_ids)
    wanted = {film_id: rulebook.standing_from(histories[film_id]) for film_id in film_ids}
    changed = {film_id: standing for film_id, standing in wanted.items() if standing != stored[film_id]}
    if not changed:
        return
    changes.outdate_lists([user.pk])
    changes.request_rebuild(ratings=sum(stored[film].stars != new.stars for film, new in changed.items()))
    for some in batches(list(changed)):
        unrated = [film_id for film_id in some if not changed[film_id].stars]
        Rating.objects.filter(user=user, film__in=unrated).delete()
        Mark.objects.filter(user=user, film__in=some).delete()
    ratings = [
        Rating(user=user, film_id=film_id, stars=standing.stars, rated_at=standing.rated_at)
        for film_id, standing in changed.items()
        if standing.stars
    ]
    Rating.objects.bulk_create(
        ratings,
        1000,
        update_conflicts=True,
        unique_fields=["user", "film"],
        update_fields=["stars", "rated_at"],
    )
    marks = [
        Mark(user=user, film_id=film_id, kind=kind, marked_at=when)
        for film_id, standing in changed.items()
        for kind, when in standing.marks.items()
    ]
    Mark.objects.bulk_create(marks, 1000)


def undo_tap(user: User, statement_id: int) -> None:
    """Take back one of the member's own statements. Whatever they have said since still stands."""
    if not withdraw(user, _taps().filter(pk=statement_id)):
        raise Refusal("There is nothing left to undo. You can change it on the film's page.")


@contextmanager
def correcting(user: User, film: Film, statement_id: int | None) -> Iterator[None]:
    """What is said within takes the place of an earlier tap on the film, so that one Undo takes both back."""
    with changes.member_write(user) if statement_id else nullcontext():
        if statement_id:
            withdraw(user, _taps().filter(pk=statement_id, film=film))
        yield


def _taps() -> QuerySet[Statement]:
    return Statement.objects.filter(source=Statement.Source.MEMBER).exclude(kind=Statement.Kind.ADDED)
