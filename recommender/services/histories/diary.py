"""Logging, changing and removing viewings by hand."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from recommender.formats.history import notes
from recommender.formats.history.entries import Viewed, tidy
from recommender.formats.history.notes import LONGEST_NOTE
from recommender.formats.history.tags import LONGEST_TAG, MOST_TAGS
from recommender.models import Film, Statement, User, Viewing
from recommender.services.base import changes
from recommender.services.catalogue import films
from recommender.services.errors import Refusal
from recommender.services.histories import note_room, standings, viewing_rows
from recommender.services.histories.diary_rules import distinct_tags

FIRST_DAY = date(1900, 1, 2)


def viewings_of(user: User, first: date | None = None, last: date | None = None) -> QuerySet[Viewing]:
    """Latest first. Those of films over their age limit are kept out of sight."""
    if first and last and first > last:
        raise Refusal("The last day comes before the first.", field="to")
    viewings = user.viewings.filter(user.within_age_limit("film"))
    if first or last:
        viewings = viewings.filter(watched_on__range=(first or date.min, last or date.max))
    return viewings.order_by(F("watched_on").desc(nulls_last=True), "-pk")


def latest_day() -> date:
    """It is tomorrow already for members to the east."""
    return timezone.localdate() + timedelta(days=1)


def follows_another(viewing: Viewing) -> bool:
    """Then it is a rewatch, whatever anyone says."""
    if not (day := viewing.watched_on):
        return False
    is_earlier = Q(watched_on__lt=day) | Q(watched_on=day, pk__lt=viewing.pk)
    return Viewing.objects.filter(is_earlier, user=viewing.user_id, film=viewing.film_id).exists()


def log(
    user: User, film: Film, watched_on: date, note: str = "", tags: Sequence[str] = ()
) -> tuple[Viewing, Statement | None]:
    """Returns the viewing, and the statement to undo.

    If they have logged that day and note already, there is none, and that viewing gains the tags.
    """
    note, tags = _checked(watched_on, note), _checked_tags(tags)
    with changes.member_write(user):
        film_id = films.current_id(film.pk)
        _put_back(user, film_id, watched_on, note)
        if same := user.viewings.filter(film=film_id, watched_on=watched_on, note=note).first():
            return change(user, same.pk, tags=[*same.tags, *tags]) if tags else same, None
        told = Viewed(watched_on.isoformat(), note=note, tags=tags, chosen=["day"])
        note_room.check_viewing(user, told)
        viewing = Viewing.everything.create(user=user, film_id=film_id)
        statement = _say(user, viewing, told, said_at=timezone.now())
        return user.viewings.get(pk=viewing.pk), statement


def change(
    user: User,
    viewing_id: int,
    *,
    note_before: str | None = None,
    tags_before: Sequence[str] | None = None,
    **edits: Any,
) -> Viewing:
    """`edits` may hold `watched_on`, `note`, `tags` and `is_rewatch`.

    `note_before` and `tags_before` are what the member was editing. Whatever has been added since is kept.
    """
    with changes.member_write(user):
        viewing = viewings_of(user).get(pk=viewing_id)
        day = edits.get("watched_on", viewing.watched_on)
        note = _checked(day, edits.get("note", viewing.note))
        if note_before is not None:
            added_since = notes.without(viewing.note, notes.fingerprints(notes.as_note(note_before)))
            note = notes.joined([note, added_since])
        tags = _edited_tags(viewing.tags, edits["tags"], tags_before) if "tags" in edits else viewing.tags
        note_room.check_viewing(user, Viewed(note=note, tags=tags), instead_of=viewing.viewed)
        (history,) = viewing_rows.histories_of(user, Q(viewing=viewing))
        told = Viewed(day and day.isoformat(), is_rewatch=history.is_called_a_rewatch, stars=viewing.stars)
        if day != viewing.watched_on:
            told = told._replace(chosen=["day"])
        if edits.get("is_rewatch", viewing.is_rewatch) != viewing.is_rewatch:
            told = told._replace(is_rewatch=edits["is_rewatch"], chosen=[*told.chosen, "is_rewatch"])
        if note != viewing.note:
            told = told._replace(note=note, erased=sorted(history.known_paragraphs))
        if tags != viewing.tags:
            told = told._replace(tags=tags, erased=[*told.erased, *sorted(history.known_tags)])
        if told.chosen or (note, tags) != (viewing.note, viewing.tags):
            viewing_rows.erase(history, set(told.erased))
            _say(user, viewing, told._replace(known_as=history.identities))
        return user.viewings.get(pk=viewing.pk)


def remove(user: User, viewing_id: int, *, can_undo: bool = True) -> Statement:
    """Returns the statement to undo. The note and tags are erased as soon as that is no longer possible."""
    with changes.member_write(user):
        viewing = viewings_of(user).get(pk=viewing_id)
        (history,) = viewing_rows.histories_of(user, Q(viewing=viewing))
        told = Viewed(
            history.day,
            note=viewing.note,
            tags=viewing.tags,
            erased=sorted(history.erased),
            known_as=history.identities,
        )
        return _say(user, viewing, told, is_removal=True, said_at=timezone.now() if can_undo else None)


def erase_removed_notes() -> None:
    """Erase the notes and tags of the viewings whose removal can no longer be undone."""
    due = Viewing.everything.filter(erase_at__lte=timezone.now())
    for user in User.objects.filter(pk__in=due.values("user")):
        with changes.member_write(user):
            viewing_rows.refresh(user, (), list(due.filter(user=user).values_list("pk", flat=True)))


def _put_back(user: User, film_id: int, day: date, note: str) -> None:
    """Logging again the very note that was just removed is an Undo. Otherwise an Undo would double it."""
    undoable = Q(film=film_id, viewing__watched_on=day, viewing__erase_at__gt=timezone.now())
    for history in viewing_rows.histories_of(user, undoable) if note else ():
        if history.note == note:
            standings.withdraw(user, Statement.objects.filter(viewing=history.id, is_removal=True))
            return


def _say(user: User, viewing: Viewing, told: Viewed, **fields: object) -> Statement:
    about = {"film_id": viewing.film_id, "viewing": viewing, "kind": Statement.Kind.DIARY}
    statement = Statement(user=user, told=told, **about, **fields)
    standings.record(user, [statement])
    return statement


def _checked(day: date | None, note: str) -> str:
    if day and not FIRST_DAY <= day <= latest_day():
        raise Refusal("A viewing is on a day from 1900 to today.", field="watched_on")
    if len(note := notes.as_note(note)) > LONGEST_NOTE:
        raise Refusal(f"A note may have up to {LONGEST_NOTE:,} characters.", field="note")
    return note


def _edited_tags(stored: list[str], given: Sequence[str], before: Sequence[str] | None) -> list[str]:
    shown = {tag.casefold() for tag in (stored if before is None else before)}
    added_since = [tag for tag in stored if tag.casefold() not in shown]
    return _checked_tags([*given, *added_since])


def _checked_tags(given: Sequence[str]) -> list[str]:
    """A file's tags are cut to fit. A member who is typing can be told instead."""
    tags = distinct_tags(filter(None, map(tidy, given)))
    if any("," in tag for tag in tags):
        raise Refusal("A tag cannot hold a comma.", field="tags")
    if any(len(tag) > LONGEST_TAG for tag in tags):
        raise Refusal(f"A tag may have up to {LONGEST_TAG} characters.", field="tags")
    if len(tags) > MOST_TAGS:
        raise Refusal(f"A viewing may have up to {MOST_TAGS} tags.", field="tags")
    return tags
