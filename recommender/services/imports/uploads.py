"""Taking a file in. It is read at once, so that a fault or a question reaches its owner straight away."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.text import Truncator

from recommender.formats.errors import FormatError
from recommender.formats.history import Answers, ImportFile, Question, files_left_out, read_history, unpack
from recommender.formats.history.entries import LIST, Entry, tidy
from recommender.formats.history.letterboxd_lists import FOLDER, is_from_a_zip
from recommender.formats.records import FilmRecord
from recommender.models import Import, ImportRow, User
from recommender.services.base import background, changes
from recommender.services.base.turns import Turns, batches
from recommender.services.errors import Refusal
from recommender.services.film_lists import arrivals
from recommender.services.histories import note_room
from recommender.services.histories.import_rows import rows_for, rows_of

MOST_ROWS_KEPT = 200_000
MOST_QUESTIONS_OPEN = 5
LONGEST_ROW_NOTE = 200
QUESTION_LIFETIME = timedelta(days=1)


def start(
    user: User, data: bytes, name: str, answers: Answers | None = None, *, can_ask: bool = False
) -> Import:
    """Queue an import. If the file raises a `Question` and we `can_ask`, keep its text until the answer."""
    texts, answers = unpack(data, name), (answers or Answers())._replace(is_at_hand=can_ask)
    member_import = Import(user=user, name=tidy(name)[-100:], unread_files=files_left_out(data, texts))
    try:
        ingest(member_import, _read(user, texts, answers))
    except Question:
        if not can_ask:
            raise
        if user.imports.filter(state=Import.State.QUESTION).count() >= MOST_QUESTIONS_OPEN:
            raise Refusal(
                f"This file needs an answer, and {MOST_QUESTIONS_OPEN} of your uploads already wait for one. "
                "Answer or cancel one of them first."
            ) from None
        member_import.state, member_import.held = (
            Import.State.QUESTION,
            {"texts": _storable(texts), "answers": answers},
        )
        member_import.save()
    return member_import


def open_question(member_import: Import) -> Question | None:
    try:
        if member_import.held:
            texts, answers = dict(member_import.held["texts"]), Answers(*member_import.held["answers"])
            _read(member_import.user, texts, answers)
    except Question as question:
        return question
    return None


def answer(member_import: Import, **given: Any) -> None:
    """Read a held file again with one more answer. That may lead to another question."""
    asking = Import.objects.filter(pk=member_import.pk, state=Import.State.QUESTION)
    held = asking.values_list("held", flat=True).first()
    if not held:
        return
    held["answers"] = Answers(*held["answers"])._replace(**given)
    try:
        history = _read(member_import.user, dict(held["texts"]), held["answers"])
    except Question:
        asking.update(held=held)
        return
    _check_room(member_import.user, history)
    arrivals.check_room(member_import.user, history.entries)
    if asking.update(state=Import.State.RECEIVING):  # Of two answers at once, only one goes on.
        ingest(member_import, history)


def drop_unanswered() -> None:
    """Delete the uploads that never got their answer, or whose saving was cut short."""
    unfinished = [Import.State.QUESTION, Import.State.RECEIVING]
    old = Import.objects.filter(state__in=unfinished, created_at__lt=timezone.now() - QUESTION_LIFETIME)
    if old.exists():
        old.delete()


def ingest(member_import: Import, history: ImportFile) -> None:
    """The one way in for a history, wherever it was read: store its rows, and queue them for matching."""
    _check_room(member_import.user, history)
    member_import.source, member_import.state, member_import.held = (
        history.source,
        Import.State.RECEIVING,
        None,
    )
    member_import.unread_columns = [
        {"file": file, "columns": names} for file, names in history.unread_columns
    ]
    member_import.unread_files = [*member_import.unread_files, *history.unread_files]
    with changes.member_write(member_import.user):
        arrivals.check_room(member_import.user, history.entries)
        member_import.save()
        lists = arrivals.open_lists(member_import, history.entries)
    entries = [entry for entry in history.entries if entry.status != LIST]
    turns = Turns()
    for some in batches(list(zip(entries, rows_for(entries, member_import), strict=True)), 2000):
        with turns.take(), changes.member_write(member_import.user):
            ImportRow.objects.bulk_create([row for _, row in some])
            arrivals.add_rows(lists, some)
    Import.objects.filter(pk=member_import.pk, state=member_import.state).update(state=Import.State.WAITING)
    member_import.refresh_from_db()
    background.send("import_histories")


def _read(user: User, texts: Mapping[str, str], answers: Answers) -> ImportFile:
    """If a zip's lists cannot be kept, its history still is, and the report says why they were not."""
    without_lists = {name: text for name, text in texts.items() if not is_from_a_zip(name)}
    if len(without_lists) in (0, len(texts)):
        return read_history(texts, answers)
    try:
        history = read_history(texts, answers)
        _check_room(user, history)
        arrivals.check_room(user, history.entries)
    except Question:
        raise
    except (FormatError, Refusal) as error:
        history = read_history(without_lists, answers)
        note = Truncator(f"Every list was left out. {error}").chars(LONGEST_ROW_NOTE)
        history.entries.append(Entry(FOLDER, 1, FilmRecord("", ""), "invalid", note=note))
    return history


def _check_room(user: User, history: ImportFile) -> None:
    if rows_of(user).count() + len(history.entries) > MOST_ROWS_KEPT:
        raise Refusal(f"Your imports may hold {MOST_ROWS_KEPT:,} rows in all. Delete an old report first.")
    note_room.check_import(user, (entry.viewing for entry in history.entries if entry.viewing))


def _storable(texts: Mapping[str, str]) -> list[tuple[str, str]]:
    """Pairs, because PostgreSQL reorders a JSON object, and it cannot hold a NUL either."""
    return [(name, text.replace("\0", "\ufffd")) for name, text in texts.items()]
