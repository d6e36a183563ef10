"""Seen, liked, watchlist and not interested."""

from django.db.models import F, QuerySet
from django.utils import timezone

from recommender.models import Film, Mark, Statement, User
from recommender.services.errors import Refusal
from recommender.services.library import standings

Kind = Mark.Kind
ORDERS = ("latest", "best")


def set_mark(user: User, film: Film, kind: str) -> Statement | None:
    """Returns the statement to undo, unless they had said just that."""
    if kind not in Kind.values:
        raise Refusal(f"A mark is one of {', '.join(Kind.values)}.", field="kind")
    return standings.say(user, film, kind, said_at=timezone.now())


def clear_mark(user: User, film: Film, kind: str) -> Statement | None:
    return standings.say(user, film, kind, is_removal=True, said_at=timezone.now())


def marks_of(user: User, kind: str) -> QuerySet[Mark]:
    marks = user.marks.filter(user.within_age_limit("film"), kind=kind)
    return marks.order_by(F("marked_at").desc(nulls_last=True), "-pk")
