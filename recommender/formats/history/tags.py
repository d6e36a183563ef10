"""The tags on a viewing. Files and forms give them as one text, with commas between."""

from collections.abc import Iterable

from recommender.formats.history.entries import tidy

MOST_TAGS = 50
LONGEST_TAG = 100
# The longest text that is read, which is room for every tag.
LONGEST_TAGS = MOST_TAGS * (LONGEST_TAG + len(", "))


def tags_in(text: str) -> tuple[str, ...]:
    """The first `MOST_TAGS`, in order, each cut to `LONGEST_TAG`. Of two that differ in case, the first."""
    tags: dict[str, str] = {}
    for part in text[:LONGEST_TAGS].split(","):
        if tag := tidy(part)[:LONGEST_TAG].rstrip():
            tags.setdefault(tag.casefold(), tag)
    return tuple(tags.values())[:MOST_TAGS]


def tags_as_text(tags: Iterable[str]) -> str:
    return ", ".join(tags)
