"""Inverted indexes in plain arrays: for each word or hash, the rows that have it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from xxhash import xxh3_64_intdigest

WORD_BYTES = 20


def as_words(words: Iterable[str]) -> np.ndarray:
    return np.array([word.encode() for word in words], f"S{WORD_BYTES}")


def as_hashes(texts: Iterable[str]) -> np.ndarray:
    """The same in every process, as Python's own hashes are not."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, texts)), np.uint64)


@dataclass(frozen=True)
class Postings:
    """The rows that have each key. Those of `keys[n]` run from `starts[n]` to `starts[n + 1]`."""

    keys: np.ndarray
    starts: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, keys: np.ndarray, rows: Sequence[int]) -> Self:
        """From pairs, as an array of keys and one of rows."""
        order = np.argsort(keys, kind="stable")
        distinct, starts = np.unique(keys[order], return_index=True)
        return cls(distinct, np.append(starts, len(keys)).astype(np.int32), np.array(rows, np.int32)[order])

    def has(self, keys: np.ndarray) -> np.ndarray:
        return self._places_of(keys) >= 0

    def with_any(self, keys: np.ndarray) -> np.ndarray:
        places = self._places_of(keys)
        return self.at(places[places >= 0])

    def at(self, places: np.ndarray) -> np.ndarray:
        runs = [self.rows[self.starts[place] : self.starts[place + 1]] for place in places.tolist()]
        return np.concatenate([self.rows[:0], *runs])

    def _places_of(self, keys: np.ndarray) -> np.ndarray:
        """−1 for a key that is not here."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        places = self.keys.searchsorted(keys)
        return np.where(self.keys.take(places, mode="clip") == keys, places, -1)


@dataclass(frozen=True)
class WordPostings:
    """Postings whose keys are `as_words`. To find a word by a part, `text` has them all, a line each."""

    whole: Postings
    text: np.ndarray
    line_ends: np.ndarray

    @classmethod
    def of(cls, words: np.ndarray, word_numbers: Sequence[int], rows: Sequence[int]) -> Self:
        """From pairs, as each one's place in `words` and its row."""
        distinct, places = np.unique(words, return_inverse=True)
        by_place = Postings.of(places.astype(np.int32)[np.array(word_numbers, np.int32)], rows)
        text = np.frombuffer(b"\n".join(distinct.tolist()), np.uint8)
        return cls(replace(by_place, keys=distinct), text, np.cumsum(np.strings.str_len(distinct) + 1))

    def starting_with(self, start: str) -> np.ndarray:
        prefix, whole = start.encode()[: WORD_BYTES - 1], self.whole
        first, last = whole.keys.searchsorted(np.array([prefix, prefix + b"\xff"], whole.keys.dtype))
        return whole.rows[whole.starts[first] : whole.starts[last]]

    def containing(self, part: str) -> np.ndarray:
        offsets = [found.start() for found in re.finditer(re.escape(part.encode()), self.text.data)]
        return self.whole.at(self.line_ends.searchsorted(offsets, side="right"))
