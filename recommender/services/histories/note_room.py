"""The limit on a member's notes and tags in all. It keeps their export small enough to be imported again."""

from collections import Counter
from collections.abc import Iterable

from recommender.formats.history.entries import Viewed
from recommender.formats.history.notes import paragraphs_of
from recommender.models import User, Viewing
from recommender.services.errors import Refusal
from recommender.services.histories.import_rows import rows_of

MOST_BYTES = 10_000_000


def check_viewing(user: User, viewed: Viewed, *, instead_of: Viewed | None = None) -> None:
    """A note can always be shortened, even by someone who is over the limit."""
    before = instead_of or Viewed()
    growth = sum(map(_size, [viewed.note, *viewed.tags])) - sum(map(_size, [before.note, *before.tags]))
    if growth > 0 and _size_of(_held_by(user)) + growth > MOST_BYTES:
        raise Refusal(_no_room("this one"), field="tags" if viewed.note == before.note else "note")


def check_import(user: User, viewings: Iterable[Viewed]) -> None:
    """What is in the diary already takes no more room, so a file can always be imported again."""
    if arriving := _paragraphs(viewings):
        held = _held_by(user)
        room, growth = MOST_BYTES - _size_of(held), _size_of(arriving - held)
        if growth > max(room, 0):
            raise Refusal(_no_room("this file’s"))


def _held_by(user: User) -> Counter[tuple[str | None, str]]:
    """With the notes of imports that are still to be matched."""
    stored = Viewing.everything.filter(user=user).values_list("watched_on", "note", "tags")
    waiting = (
        Viewed(*own or ())
        for own in rows_of(user).filter(viewing__isnull=False).values_list("viewing", flat=True)
    )
    in_diary = _paragraphs(
        Viewed(day.isoformat() if day else None, note=note, tags=tags) for day, note, tags in stored
    )
    return in_diary | _paragraphs(waiting)


def _paragraphs(viewings: Iterable[Viewed]) -> Counter[tuple[str | None, str]]:
    """A tag counts as a paragraph."""
    return Counter((own.day, text) for own in viewings for text in (*paragraphs_of(own.note), *own.tags))


def _size_of(paragraphs: Counter[tuple[str | None, str]]) -> int:
    return sum(_size(paragraph) * count for (_, paragraph), count in paragraphs.items())


def _size(text: str) -> int:
    """As it is in an export, where each quotation mark is written twice and a blank line follows."""
    return len(text.encode()) + text.count('"') + 2 if text else 0


def _no_room(whose: str) -> str:
    return (
        f"Your notes and tags may come to {MOST_BYTES // 1_000_000} MB in all, and {whose} would pass that. "
        "Shorten or remove some first."
    )
