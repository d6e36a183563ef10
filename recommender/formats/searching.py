"""Finds films by the words of their titles and people, and forgives slips."""

import re
import unicodedata
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, chain
from string import ascii_lowercase
from typing import NamedTuple, Self

import numpy as np
from anyascii import anyascii
from xxhash import xxh3_64_intdigest

from recommender.formats.matching.likeness import Words, words_of
from recommender.formats.matching.titles import search_key
from recommender.formats.postings import WORD_BYTES, Postings, WordPostings, as_hashes, as_words

# In letters, once it is spelt in ASCII, where one character can become dozens.
LONGEST_SPELLING = 300
# Each word is a pass over every name. Few films have the same first sixteen.
MOST_WORDS = 16
_ARTICLES = {"the", "a", "an"}
# Chinese, Japanese and Korean: each character counts as a word, so that part of a title finds it.
_SYLLABLE = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]")


class Spelling(NamedTuple):
    """A name's words as `written`, and those that are `telling`: "the godfather part ii", "godfather 2"."""

    written: Words
    telling: Words

    @property
    def as_written(self) -> str:
        return "".join(self.written)

    @property
    def wholes(self) -> set[str]:
        """The whole name in each of its forms, without spaces."""
        after_article = self.written[1:] if self.written and self.written[0] in _ARTICLES else ()
        return {self.as_written, "".join(after_article), "".join(self.telling)} - {""}


def shortened(text: str) -> str:
    """As much of a search as is read."""
    lengths = accumulate(max(len(anyascii(character)), 1) for character in text[:LONGEST_SPELLING])
    return text[: sum(length <= LONGEST_SPELLING for length in lengths)]


def spelling_of_title(title: str) -> Spelling:
    spaced = _SYLLABLE.sub(r" \g<0> ", unicodedata.normalize("NFC", title))
    telling = words_of(spaced)
    # Anything put before an article stops it from being dropped.
    return Spelling(tuple(search_key(f"0 {spaced}").split()[1:]) or telling, telling)


def spelling_of_person(name: str) -> Spelling:
    words = tuple(search_key(_SYLLABLE.sub(r" \g<0> ", name)).split())
    return Spelling(words, words)


def slips_of(text: str) -> set[str]:
    """Whatever differs from the text by one letter dropped, added, changed or swapped with the next."""
    slips = set()
    for place in range(len(text) + 1):
        before, after = text[:place], text[place:]
        slips.add(before + after[1:])
        slips.add(before + after[1:2] + after[:1] + after[2:])
        for rest in (after, after[1:]):
            slips.update([f"{before}{letter}{rest}" for letter in ascii_lowercase])
    return slips - {text}


class Kind(IntEnum):
    """What a name is to its film. A part is a title's beginning or its subtitle."""

    TITLE = 0
    PART = 1
    TRANSLATION = 2
    PERSON = 3


class WordFit(IntEnum):
    NONE = 0
    SLIP = 1
    INSIDE = 2
    START = 3
    WHOLE = 4


# Fits are on the scale of fame, which runs from 0 to 1 and is added to them. So an exact title always leads.
WHOLE_NAME_BY_KIND = np.array([2, 0.9, 0.9, 0.85])
SLIPPED_NAME_BY_KIND = np.array([0.7, 0.55, 0.55, 0.5])
WORDS_BY_KIND = np.array([0.1, 0.1, 0, 0])
WORDS_BY_FIT = np.array([0, 0.15, 0.1, 0.35, 0.45])
FOR_ALL_OF_ITS_WORDS = 0.15
TITLE_AND_PERSON = 0.4
FOR_THE_SAME_ARTICLES = 0.3

SHORTEST_SLIPPED_NAME = 3
SHORTEST_SLIPPED_WORD = 4
# The size of a text's slips grows as the square of its length. A longer name's are found word by word.
LONGEST_SLIPPED_NAME = 60
_PART_BREAK = re.compile(r",? or: |: | [-–—] ")


class FilmNames(NamedTuple):
    """`renown` runs from 0 to 1, and says how well the film is known beyond this site."""

    id: int
    titles: Sequence[str]
    translations: Sequence[str] = ()
    people: Sequence[str] = ()
    renown: float = 0


class Matches(NamedTuple):
    """The films that fit a search: as it was `typed`, and `guessed` by allowing for a slip. 0 is no fit."""

    ids: np.ndarray
    typed: np.ndarray
    guessed: np.ndarray
    renown: np.ndarray

    @classmethod
    def joined(cls, several: Iterable["Matches"]) -> Self:
        return cls(*map(np.concatenate, zip(*several, strict=True)))


class _Query:
    """A search's spellings, worked out once for all segments."""

    def __init__(self, text: str) -> None:
        spelling = spelling_of_title(text)
        self.as_written = as_hashes([spelling.as_written])
        self.wholes = as_hashes(spelling.wholes)
        may_slip = [
            own for own in spelling.wholes if SHORTEST_SLIPPED_NAME <= len(own) <= LONGEST_SLIPPED_NAME
        ]
        self.slipped_wholes = as_hashes(chain.from_iterable(map(slips_of, may_slip)))
        self.readings = {spelling.written[:MOST_WORDS], spelling.telling[:MOST_WORDS]} - {()}
        # Among several words, the others vouch for a short one.
        shortest = SHORTEST_SLIPPED_NAME if len(spelling.telling) > 2 else SHORTEST_SLIPPED_WORD
        self.slipped_words = {
            word: as_words(slips_of(word[: WORD_BYTES + 1]))  # The index holds no more of a word.
            for word in set().union(*self.readings)
            if len(word) >= shortest and word.isalpha()
        }


@dataclass(frozen=True)
class NameIndex:
    """The index of some films, which never changes. Its rows are their names.

    `ids` and `renown` have an entry for each film. Each name has its film among the `owners`, its kind, its
    length in words, and a hash of it as written.
    """

    ids: np.ndarray
    renown: np.ndarray
    owners: np.ndarray
    kinds: np.ndarray
    lengths: np.ndarray
    as_written: np.ndarray
    wholes: Postings
    words: WordPostings

    @classmethod
    def of(cls, films: Iterable[FilmNames]) -> Self:
        ids, renown, owners, kinds, lengths = array("q"), array("f"), array("i"), array("b"), array("i")
        as_written, wholes, whole_rows, word_numbers, word_rows = (array(code) for code in "QQiii")
        number_of: dict[str, int] = {}
        for film in films:
            for kind, spelling in _names_of(film):
                row = len(owners)
                owners.append(len(ids))
                kinds.append(kind)
                lengths.append(len(spelling.telling))
                as_written.append(xxh3_64_intdigest(spelling.as_written.encode()))
                for whole in spelling.wholes:
                    wholes.append(xxh3_64_intdigest(whole.encode()))
                    whole_rows.append(row)
                for word in () if kind == Kind.PART else {*spelling.written, *spelling.telling}:
                    word_numbers.append(number_of.setdefault(word, len(number_of)))
                    word_rows.append(row)
            ids.append(film.id)
            renown.append(film.renown)
        return cls(
            ids=np.array(ids),
            renown=np.array(renown),
            owners=np.array(owners),
            kinds=np.array(kinds),
            lengths=np.array(lengths),
            as_written=np.array(as_written, np.uint64),
            wholes=Postings.of(np.array(wholes, np.uint64), whole_rows),
            words=WordPostings.of(as_words(number_of), word_numbers, word_rows),
        )

    def matches(self, query: _Query, kinds: Sequence[Kind], is_current: np.ndarray) -> Matches:
        typed, guessed = np.zeros((2, len(self.ids)))
        wanted_kinds = np.array([kind in kinds for kind in Kind])

        def note(best: np.ndarray, rows: np.ndarray, fits: np.ndarray) -> None:
            is_wanted = wanted_kinds[self.kinds[rows]]
            np.maximum.at(best, self.owners[rows[is_wanted]], fits[is_wanted])

        rows = self.wholes.with_any(query.wholes)
        is_as_written = (self.as_written[rows] == query.as_written) & (self.kinds[rows] == Kind.TITLE)
        bonus = np.where(is_as_written, FOR_THE_SAME_ARTICLES, 0)
        note(typed, rows, WHOLE_NAME_BY_KIND[self.kinds[rows]] + bonus)
        rows = self.wholes.with_any(query.slipped_wholes)
        note(guessed, rows, SLIPPED_NAME_BY_KIND[self.kinds[rows]])
        for words in query.readings:
            word_fits = self._fits_of_all(words, query)
            if not word_fits:
                continue
            worst = np.minimum.reduce(word_fits)
            rows = np.flatnonzero(worst > 0)
            worst = worst[rows]
            if len(word_fits) > 1 and Kind.PERSON in kinds:
                films = self._across_names(word_fits)
                typed[films] = np.maximum(typed[films], TITLE_AND_PERSON)
            share = len(words) / np.maximum(self.lengths[rows], len(words))
            fits = WORDS_BY_FIT[worst] + WORDS_BY_KIND[self.kinds[rows]] + FOR_ALL_OF_ITS_WORDS * share
            is_slip = worst == WordFit.SLIP
            note(typed, rows[~is_slip], fits[~is_slip])
            note(guessed, rows[is_slip], fits[is_slip])
        found = np.flatnonzero(is_current & ((typed > 0) | (guessed > 0)))
        return Matches(self.ids[found], typed[found], guessed[found], self.renown[found])

    def titled(self, hashes: np.ndarray, is_current: np.ndarray) -> Iterator[tuple[int, int, Kind]]:
        """The place of each of these that is a whole title or a part of one, its film's id, and which."""
        for place in np.flatnonzero(self.wholes.has(hashes)).tolist():
            rows = self.wholes.with_any(hashes[place : place + 1])
            rows = rows[(self.kinds[rows] <= Kind.PART) & is_current[self.owners[rows]]]
            for row in rows:
                yield place, int(self.ids[self.owners[row]]), Kind(self.kinds[row])

    def _fits_of_all(self, words: Words, query: _Query) -> list[np.ndarray]:
        """Nothing, as soon as no film can have them all. Most wishes end at their second word."""
        word_fits, may_fit = [], np.ones(len(self.ids), bool)
        for word in sorted(set(words), key=lambda word: (-len(word), word)):
            word_fits.append(self._fits_of(word, query))
            may_fit &= self._owns(np.flatnonzero(word_fits[-1] > 0))  # Booleans are far quicker to scan.
            if not may_fit.any():
                return []
        return word_fits

    def _across_names(self, word_fits: list[np.ndarray]) -> np.ndarray:
        """The films that have some of the words whole in a title, and the rest in their people's names."""
        has_all, has_title_word = np.ones(len(self.ids), bool), np.zeros(len(self.ids), bool)
        has_person = has_title_word.copy()
        for fits in word_fits:
            rows = np.flatnonzero(fits == WordFit.WHOLE)
            has_all &= self._owns(rows)
            has_title_word[self.owners[rows[self.kinds[rows] == Kind.TITLE]]] = True
            has_person[self.owners[rows[self.kinds[rows] == Kind.PERSON]]] = True
        return np.flatnonzero(has_all & has_title_word & has_person)

    def _owns(self, rows: np.ndarray) -> np.ndarray:
        """For each film, whether one of these names is its own."""
        owns = np.zeros(len(self.ids), bool)
        owns[self.owners[rows]] = True
        return owns

    def _fits_of(self, word: str, query: _Query) -> np.ndarray:
        """Each name's `WordFit`."""
        fits = np.zeros(len(self.owners), np.int8)
        if word in query.slipped_words:
            fits[self.words.whole.with_any(query.slipped_words[word])] = WordFit.SLIP
        if word in query.slipped_words and len(word) >= SHORTEST_SLIPPED_WORD:
            fits[self.words.containing(word)] = WordFit.INSIDE
        fits[self.words.starting_with(word)] = WordFit.START
        fits[self.words.whole.with_any(as_words([word]))] = WordFit.WHOLE
        return fits


@dataclass(frozen=True)
class SearchIndex:
    """Indexes that lie one over another, each with which of its films are still current."""

    segments: tuple[tuple[NameIndex, np.ndarray], ...]

    @classmethod
    def of(cls, layers: Iterable[tuple[NameIndex, Sequence[int]]]) -> Self:
        """Each index comes with the ids of its films that are outdated."""
        return cls(tuple((index, ~np.isin(index.ids, outdated_ids)) for index, outdated_ids in layers))

    def matches(self, text: str, kinds: Sequence[Kind] = tuple(Kind)) -> Matches:
        query = _Query(shortened(text))
        return Matches.joined(segment.matches(query, kinds, current) for segment, current in self.segments)

    def titled(self, keys: Sequence[str]) -> Iterator[tuple[str, int, Kind]]:
        """Those that are titles or their parts, in lower case and without spaces, each with a film's id."""
        hashes = as_hashes(keys)
        for segment, current in self.segments:
            for place, film_id, kind in segment.titled(hashes, current):
                yield keys[place], film_id, kind


_spelling_of_person = lru_cache(maxsize=4096)(spelling_of_person)


def _names_of(film: FilmNames) -> Iterator[tuple[Kind, Spelling]]:
    for title in film.titles:
        yield Kind.TITLE, spelling_of_title(title)
        if len(parts := _PART_BREAK.split(title)) > 1:
            yield Kind.PART, spelling_of_title(parts[0])
            yield Kind.PART, spelling_of_title(parts[-1])
    for translation in film.translations:
        yield Kind.TRANSLATION, spelling_of_title(translation)
    for person in set(film.people):
        yield Kind.PERSON, _spelling_of_person(person)
