"""A request as a row of words, and what a reader can look up about them."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from recommender.formats.asking.terms import words_in

# In letters, once it is spelt in ASCII, where one character can become dozens.
LONGEST_WORD = 100

_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)*|&")
_BREAK = re.compile(r"[.,;:!?]| / ")


class Titled(NamedTuple):
    """`fame` runs from 0 to 1."""

    id: int
    year: int
    fame: float
    is_whole: bool = False


class Index(Protocol):
    def films_titled(self, keys: Sequence[str]) -> dict[str, list[Titled]]:
        """For titles in lower case and without spaces, the films that have them."""

    def films_called(self, name: str) -> list[Titled]:
        """Of the best known films whose title or series has these words, or nearly, the earliest."""

    def films_with(self, term: int) -> int:
        """How many have it."""

    def is_one_persons(self, surname: str) -> bool:
        """Whether most who say this surname mean the same person."""


class Sentence:
    """`keys` are its words in lower case, and `spans` say where each stands in the text."""

    def __init__(self, text: str) -> None:
        words = [(_key_of(found[0]), found.span()) for found in _TOKEN.finditer(text)]
        self.text = text
        self.keys = [key for key, _ in words if key]
        self.spans = [span for key, span in words if key]

    def key(self, place: int) -> str:
        return self.keys[place] if 0 <= place < len(self.keys) else ""

    def has_break(self, place: int) -> bool:
        """Whether punctuation, or an end of the text, parts this word from the one before it."""
        is_inside = 0 < place < len(self.keys)
        return not is_inside or bool(_BREAK.search(self.text, self.spans[place - 1][1], self.spans[place][0]))

    def written(self, first: int, stop: int) -> str:
        return self.text[self.spans[first][0] : self.spans[stop - 1][1]]


def _key_of(word: str) -> str:
    return "".join(words_in(word.replace("&", "and")))[:LONGEST_WORD]
