"""Undoing a tap."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db.models import QuerySet

from recommender.models import Film, Statement, User
from recommender.services.errors import Refusal
from recommender.services.library import standings
from recommender.services.operations import changes


def undo_tap(user: User, statement_id: int) -> None:
    """Take back one of the member's own statements. Whatever they have said since still stands."""
    if not standings.withdraw(user, _taps().filter(pk=statement_id)):
        raise Refusal("There is nothing left to undo. You can change it on the film's page.")


@contextmanager
def correcting(user: User, film: Film, statement_id: int | None) -> Iterator[None]:
    """What is said within takes the place of an earlier tap on the film, so that one Undo takes both back."""
    with changes.member_write(user) if statement_id else nullcontext():
        if statement_id:
            standings.withdraw(user, _taps().filter(pk=statement_id, film=film))
        yield


def _taps() -> QuerySet[Statement]:
    return Statement.objects.filter(source=Statement.Source.MEMBER).exclude(kind=Statement.Kind.ADDED)
