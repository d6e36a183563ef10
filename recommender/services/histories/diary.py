"""Logging, changing and removing viewings by hand."""

from datetime import date, timedelta
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from recommender.formats.history.entries import Viewed
from recommender.formats.history.viewings import LONGEST_NOTE, as_note
from recommender.models import Film, Statement, User, Viewing
from recommender.services.base import changes
from recommender.services.catalogue import films
from recommender.services.errors import Refusal
from recommender.services.histories import standings

FIRST_DAY = date(1900, 1, 2)


def viewings_of(user: User, first: date | None = None, last: date | None = None) -> QuerySet[Viewing]:
    """Latest first. Those of films over their age limit are kept out of sight.

    One `is_again` if it is marked as a rewatch, or follows another.
    """
    if first and last and first > last:
        raise Refusal("The last day comes before the first.", field="to")
    viewings = user.viewings.filter(user.within_age_limit("film"))
    earlier = user.viewings.filter(film=OuterRef("film"), watched_on__lt=OuterRef("watched_on"))
    viewings = viewings.annotate(is_again=Q(is_rewatch=True) | Exists(earlier))
    if first or last:
        viewings = viewings.filter(watched_on__range=(first or date.min, last or date.max))
    return viewings.order_by(F("watched_on").desc(nulls_last=True), "-pk")


def latest_day() -> date:
    """It is tomorrow already for members to the east."""
    return timezone.localdate() + timedelta(days=1)


def log(user: User, film: Film, watched_on: date, note: str = "") -> tuple[Viewing, Statement | None]:
    """Returns the viewing, and the statement to undo unless they had logged just that already."""
    note = _checked(watched_on, note)
    with changes.member_write(user):
        film_id = films.current_id(film.pk)
        of_film = user.viewings.filter(film=film_id)
        if same := of_film.filter(watched_on=watched_on, note=note).first():
            return same, None
        turn = _free_turn(of_film, watched_on)
        said = Viewed(watched_on.isoformat(), turn, note, of_film.filter(watched_on__lte=watched_on).exists())
        statement = _statement(user, film_id, said, said_at=timezone.now())
        standings.record(user, [statement])
        return of_film.get(watched_on=watched_on, turn=turn), statement


def change(user: User, viewing_id: int, **edits: Any) -> Viewing:
    """`edits` may hold `watched_on`, `note` and `is_rewatch`."""
    with changes.member_write(user):
        viewing = viewings_of(user).get(pk=viewing_id)
        before, day = viewing.viewed, edits.get("watched_on", viewing.watched_on)
        if day != viewing.watched_on:
            viewing.turn = _free_turn(user.viewings.filter(film=viewing.film_id), day)
        viewing.watched_on, viewing.note = day, _checked(day, edits.get("note", viewing.note))
        viewing.is_rewatch = edits.get("is_rewatch", viewing.is_rewatch)
        if viewing.viewed != before:
            viewing.save()  # So that it keeps its id on another day.
            removal = _statement(user, viewing.film_id, Viewed(*before.occasion), is_removal=True)
            standings.record(user, [removal, _statement(user, viewing.film_id, viewing.viewed)])
        return viewing


def remove(user: User, viewing_id: int) -> Statement:
    """Returns the statement to undo."""
    with changes.member_write(user):
        viewing = viewings_of(user).get(pk=viewing_id)
        removal = _statement(user, viewing.film_id, Viewed(*viewing.viewed.occasion), is_removal=True)
        standings.record(user, [removal])
        return removal


def _statement(user: User, film_id: int, said: Viewed, **fields: object) -> Statement:
    return Statement(user=user, film_id=film_id, kind=Statement.Kind.DIARY, viewing=said, **fields)


def _free_turn(of_film: QuerySet[Viewing], day: date | None) -> int:
    return 1 + max(of_film.filter(watched_on=day).values_list("turn", flat=True), default=-1)


def _checked(day: date | None, note: str) -> str:
    if day and not FIRST_DAY <= day <= latest_day():
        raise Refusal("A viewing is on a day from 1900 to today.", field="watched_on")
    if len(note := as_note(note)) > LONGEST_NOTE:
        raise Refusal(f"A note may have up to {LONGEST_NOTE:,} characters.", field="note")
    return note
