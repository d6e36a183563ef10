"""Finding viewings by title, note and tag.

The text is compared here, because SQLite and PostgreSQL disagree about case and neither ignores accents.
A member's notes have a limit in all, so a search reads a bounded amount.
"""

import unicodedata
from functools import lru_cache

from anyascii import anyascii
from django.db.models import QuerySet

from recommender.models import Viewing

LONGEST_SEARCH = 200


def matching_ids(viewings: QuerySet[Viewing], text: str = "", tag: str = "") -> list[int]:
    """In their order, those that have the whole `tag`, and each word of `text` in a title, note or tag."""
    words, tag = set(_folded(text).split()), " ".join(_folded(tag).split())
    if not words and not tag:
        return list(viewings.values_list("pk", flat=True))
    found = []
    texts = ("film__title", "film__other_titles", "note") if words else ()
    for pk, tags, *fields in viewings.values_list("pk", "tags", *texts):
        if tag and tag not in map(_folded, tags):
            continue
        if not words or _has_all(words, tags, *fields):
            found.append(pk)
    return found


def _has_all(words: set[str], tags: list[str], title: str, other_titles: list[str], note: str) -> bool:
    text = _folded("\n".join([title, *other_titles, *tags, note]))
    return all(word in text for word in words)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return text.translate({ord(character): _plain(character) for character in set(text)})


@lru_cache(10_000)
def _plain(character: str) -> str:
    """In lower case, with no accent. Latin letters and punctuation are spelt as on a plain keyboard."""
    parts = unicodedata.normalize("NFKD", character).casefold()
    bare = (part for part in parts if not unicodedata.combining(part))
    return "".join(anyascii(part) if _has_plain_spelling(part) else part for part in bare)


def _has_plain_spelling(character: str) -> bool:
    return unicodedata.name(character, "").startswith("LATIN") or unicodedata.category(character)[0] == "P"
