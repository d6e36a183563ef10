"""When two spellings may name the same film."""

import re
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import OSA

from recommender.formats.numerals import NUMBERED_THINGS, as_digits
from recommender.formats.titles import search_key, without_foreign_article

_SUBTITLE_BREAK = re.compile(r": |; | [-–—] |,? or[:,] |, or ")
_PRESENTER = re.compile(r"(?:[\w.&]+ ){1,3}?[\w.]+(?:['’]s|s['’]) (.+)")
_FILLERS = {"a", "an", "and", "the"}
_LETTERS_PER_SLIP = 12
# Shorter words that differ by a letter are usually different words: "Boy" and "Toy".
_SHORTEST_MISSPELT_WORD = 5

Words = tuple[str, ...]


def words_of(title: str) -> Words:
    """The words that matter: no articles, numerals as digits, and "Part 2" as "2"."""
    words = as_digits(search_key(without_foreign_article(title)).split())
    kept = [
        word
        for word, following in pairwise([*words, ""])
        if not (word in _FILLERS and following) and not (word in NUMBERED_THINGS and following.isdigit())
    ]
    return tuple(kept)


def key_of(words: Words) -> str:
    """Spaces are dropped, since sources disagree on them: "Good Fellas", "Spider-Man"."""
    return "".join(words)


@dataclass(frozen=True)
class Shortening:
    """A title without its subtitle, series or presenter. An unsafe one is only worth suggesting."""

    key: str
    is_safe: bool


def shortenings(title: str) -> list[Shortening]:
    found = []
    for gap in _SUBTITLE_BREAK.finditer(title):
        head, tail = words_of(title[: gap.start()]), words_of(title[gap.end() :])
        if not _is_later_part(title[gap.end() :]):
            found.append(Shortening(key_of(head), is_safe=len(head) > 1 or tail == ("1",)))
        if not key_of(tail).isdigit():
            found.append(Shortening(key_of(tail), is_safe=len(tail) > 1))
    if presented := _PRESENTER.fullmatch(title):
        found.append(Shortening(key_of(words_of(presented[1])), is_safe=True))
    return found


def same_numbers(one: Words, other: Words) -> bool:
    """A sequel often differs from its original by nothing but a number."""
    return re.findall(r"\d+", " ".join(one)) == re.findall(r"\d+", " ".join(other))


def is_misspelling(one: Words, other: Words) -> bool:
    """Whether two long titles differ by a single slip within a long word."""
    if len(one) != len(other) or len(key_of(one)) < _LETTERS_PER_SLIP:
        return False
    differing = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    shorter, longer = sorted(differing[0], key=len)
    return len(shorter) >= _SHORTEST_MISSPELT_WORD and OSA.distance(shorter, longer) == 1


def _is_later_part(subtitle: str) -> bool:
    # An episode number follows the story's order, not the order of release.
    words = words_of(subtitle)
    is_numbered = bool(words) and words[0].isdigit() and words[0] != "1"
    return is_numbered and not (subtitle.lower().startswith("episode") and len(words) > 1)
