"""Seen, watchlist and not interested."""

import numpy as np
from django.db import transaction
from django.db.models import F, QuerySet

from recommender.engine.catalogue import positions
from recommender.models import Film, Mark, User
from recommender.services import changes, serving
from recommender.services.errors import Refusal
from recommender.services.profiles import profile_of

Kind = Mark.Kind
ORDERS = ("latest", "best")
_REPLACES = {Kind.SEEN: [Kind.WATCHLIST], Kind.WATCHLIST: [Kind.DISMISSED], Kind.DISMISSED: [Kind.WATCHLIST]}


@transaction.atomic
def set_mark(user: User, film: Film, kind: str) -> Mark:
    if kind not in Kind.values:
        raise Refusal(f"A mark is one of {', '.join(Kind.values)}.", field="kind")
    if same := Mark.objects.filter(user=user, film=film, kind=kind).first():
        return same
    changes.touch_users([user.pk])
    Mark.objects.filter(user=user, film=film, kind__in=_REPLACES[Kind(kind)]).delete()
    return Mark.objects.get_or_create(user=user, film=film, kind=kind)[0]


@transaction.atomic
def clear_mark(user: User, film: Film, kind: str) -> None:
    marks = Mark.objects.filter(user=user, film=film, kind=kind)
    if marks.exists():
        changes.touch_users([user.pk])
        marks.delete()


def marks_of(user: User, kind: str) -> QuerySet[Mark]:
    return user.marks.filter(kind=kind).order_by(F("marked_at").desc(nulls_last=True), "-pk")


def marked_films(user: User, kind: str, order: str = "latest") -> list[int]:
    """`best` is the order of the member's own list. Films that it cannot score come last."""
    ids = np.fromiter(marks_of(user, kind).values_list("film", flat=True), np.int64)
    if order == "best":
        recommender = serving.current().recommender
        scores = np.append(recommender.scores(profile_of(user), user.algorithm), -np.inf)
        ids = ids[np.argsort(-scores[positions(recommender.catalogue.ids, ids)], kind="stable")]
    return ids.tolist()
