"""Taking a file in. It is read at once, so that a fault or a question reaches its owner straight away."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from recommender.formats.history import Answers, History, Question, read_history, unpack
from recommender.formats.history.entries import tidy
from recommender.models import Import, ImportRow, User
from recommender.services import background
from recommender.services.errors import Refusal
from recommender.services.histories.rows import row_for, rows_of

MOST_ROWS_KEPT = 200_000
QUESTION_LIFETIME = timedelta(days=1)


def start(
    user: User, data: bytes, name: str, answers: Answers | None = None, *, can_ask: bool = False
) -> Import:
    """Queue an import. If the file raises a `Question` and we `can_ask`, keep its text until the answer."""
    texts, answers = unpack(data, name), answers or Answers()
    batch = Import(user=user, name=tidy(name)[-100:])
    try:
        _queue(batch, read_history(texts, answers))
    except Question:
        if not can_ask:
            raise
        user.imports.filter(state=Import.State.QUESTION).delete()
        batch.state, batch.held = Import.State.QUESTION, {"texts": _storable(texts), "answers": answers}
        batch.save()
    return batch


def open_question(batch: Import) -> Question | None:
    try:
        if batch.held:
            read_history(dict(batch.held["texts"]), Answers(*batch.held["answers"]))
    except Question as question:
        return question
    return None


@transaction.atomic
def answer(batch: Import, **given: Any) -> None:
    """It may lead to another question."""
    batch = Import.objects.select_for_update().get(pk=batch.pk)
    if not batch.held:
        return
    answers = batch.held["answers"] = Answers(*batch.held["answers"])._replace(**given)
    try:
        _queue(batch, read_history(dict(batch.held["texts"]), answers))
    except Question:
        batch.save()


def drop_unanswered() -> None:
    old = Import.objects.filter(
        state=Import.State.QUESTION, created_at__lt=timezone.now() - QUESTION_LIFETIME
    )
    if old.exists():
        old.delete()


def _queue(batch: Import, history: History) -> None:
    if rows_of(batch.user).count() + len(history.entries) > MOST_ROWS_KEPT:
        raise Refusal(f"Your imports may hold {MOST_ROWS_KEPT:,} rows in all. Delete an old report first.")
    rows = [row_for(entry, batch) for entry in history.entries]
    with transaction.atomic():
        batch.source, batch.state, batch.held = history.source, Import.State.WAITING, None
        batch.save()
        ImportRow.objects.bulk_create(rows, 1000)
        background.send("import_histories")


def _storable(texts: Mapping[str, str]) -> list[tuple[str, str]]:
    """Pairs, because PostgreSQL reorders a JSON object, and it cannot hold a NUL either."""
    return [(name, text.replace("\0", "\ufffd")) for name, text in texts.items()]
