"""When two spellings may name the same film."""

import re
from dataclasses import dataclass
from itertools import islice, pairwise

from rapidfuzz.distance import OSA

from recommender.formats.numerals import NUMBERED_THINGS, as_digits
from recommender.formats.titles import search_key, without_foreign_article

_SUBTITLE_BREAK = re.compile(r": |; | [-–—] |,? or[:,] |, or ")
_PRESENTER = re.compile(r"(?:[\w.&]+ ){1,3}?[\w.]+(?:['’]s|s['’]) (.+)")
_FILLERS = {"a", "an", "and", "the"}
_ABBREVIATIONS = {"doctor": "dr", "mister": "mr", "saint": "st", "versus": "vs", "brothers": "bros"}
_MOST_SUBTITLES = 4
_DISTINCTIVE_WORDS = 3
_SHORTEST_MISSPELT_TITLE = 12
# Shorter words that differ by a letter are usually different words: "Boy" and "Toy".
_SHORTEST_MISSPELT_WORD = 5

Words = tuple[str, ...]


def words_of(title: str) -> Words:
    """The words that matter: no articles, numerals as digits, and "Part 2" as "2"."""
    words = as_digits(search_key(without_foreign_article(title)).split())
    kept = [
        _ABBREVIATIONS.get(word, word)
        for word, following in pairwise([*words, ""])
        if not (word in _FILLERS and following) and not (word in NUMBERED_THINGS and following.isdigit())
    ]
    return tuple(kept)


def key_of(words: Words) -> str:
    """Sources disagree on spaces ("Good Fellas") and on romanising Japanese ("Yojimbo", "Yojinbo")."""
    return "".join(words).replace("mb", "nb").replace("mp", "np")


@dataclass(frozen=True)
class Shortening:
    """A title without its subtitle, series or presenter. An unsafe one is only worth suggesting."""

    key: str
    is_safe: bool


def shortenings(title: str) -> list[Shortening]:
    """Short remainders are unsafe: "Van Helsing: The London Assignment" is not "Van Helsing"."""
    found = []
    for gap in islice(_SUBTITLE_BREAK.finditer(title), _MOST_SUBTITLES):
        subtitle = title[gap.end() :]
        head, tail = words_of(title[: gap.start()]), words_of(subtitle)
        # An episode number follows the story's order, not the order of release.
        is_episode = subtitle.lower().startswith("episode ") and len(tail) > 1
        is_sequel = bool(tail) and tail[0].isdigit() and tail[0] != "1" and not is_episode
        if not is_sequel:
            is_same_work = is_episode or tail == ("1",) or "or" in gap[0]
            found.append(Shortening(key_of(head), is_same_work or len(head) >= _DISTINCTIVE_WORDS))
        if len(head) > 1 and head[-1].isdigit():
            # The subtitle tells the sequels apart: "Star Trek II: The Wrath of Khan".
            found.append(Shortening(key_of(head[:-1] + tail), is_safe=True))
        if not key_of(tail).isdigit():
            is_quoted = subtitle.startswith(("'", '"'))
            found.append(Shortening(key_of(tail), len(head) > 1 and len(tail) > 1 and not is_quoted))
    if presented := _PRESENTER.fullmatch(title):
        rest = words_of(presented[1])
        found.append(Shortening(key_of(rest), is_safe=len(rest) > 1))
    return found


def same_numbers(one: Words, other: Words) -> bool:
    """A sequel often differs from its original by nothing but a number."""
    return re.findall(r"\d+", " ".join(one)) == re.findall(r"\d+", " ".join(other))


def is_abridgement(one: str, other: str) -> bool:
    """Whether two subtitled titles end alike, and one only leaves out some of the other's words."""
    if not (_SUBTITLE_BREAK.search(one) and _SUBTITLE_BREAK.search(other)):
        return False
    shorter, longer = sorted((words_of(one), words_of(other)), key=len)
    remaining = iter(longer)
    return (
        len(shorter) >= _DISTINCTIVE_WORDS
        and shorter[-1] == longer[-1]
        and same_numbers(shorter, longer)
        and all(word in remaining for word in shorter)
    )


def is_misspelling(one: Words, other: Words) -> bool:
    """Whether two long titles differ by a single slip within a long word."""
    if not len(one) == len(other) > 1 or len(key_of(one)) < _SHORTEST_MISSPELT_TITLE:
        return False
    differing = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1:
        return False
    shorter, longer = sorted(differing[0], key=len)
    return len(shorter) >= _SHORTEST_MISSPELT_WORD and OSA.distance(shorter, longer) == 1
