"""Finds in a request the films, people and limits that it surely names. Its other words are themes."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import Any

from recommender.formats.asking import limits, vocabulary
from recommender.formats.asking.named_films import MOST_FILMS, is_compared, named_films
from recommender.formats.asking.negations import with_negations
from recommender.formats.asking.phrases import meanings_of
from recommender.formats.asking.pieces import Piece, Request
from recommender.formats.asking.sentence import Index, Sentence
from recommender.formats.asking.terms import Sort, person_term, term, theme_term, words_in
from recommender.formats.asking.vocabulary import FILLERS, GREETINGS, IDLE, OF_A_MANNER

LONGEST_REQUEST = 1000
LONGEST_PHRASE, FEWEST_WITH_A_PHRASE = 4, 2
# With more themes than this, a request is telling a story, whose "war" or "French" sets no limit.
MOST_THEMES_BEFORE_A_LIMIT = 2
# A request is all talk once it has this many idle words, and begins to be at the first number.
CHAT_FROM, CHAT_BY = 4, 16

_STANDS_APART = re.compile(r"(?:[.,;:]|\bbut|\bfrom) $")
_OF_A_PLACE = {"in", "to", "about", "across", "around", "through", "of"}


def read_request(text: str, index: Index) -> Request:
    return _Reader(text, index).read()


class _Reader(Sentence):
    """The surest readings go first, and each word is used once."""

    def __init__(self, text: str, index: Index) -> None:
        super().__init__(text)
        self.index, self.is_used = index, [False] * len(self.keys)
        self.pieces: list[Piece] = []

    def read(self) -> Request:
        for film_id, first, stop in islice(named_films(self, self.index), MOST_FILMS):
            self._add("film", "", film_id, first, stop)
        self._read_limits()
        for length in range(LONGEST_PHRASE, 0, -1):
            for first in range(len(self.keys) - length + 1):
                self._read_phrase(first, first + length)
        idle = sum(key in FILLERS for key, used in zip(self.keys, self.is_used, strict=True) if not used)
        for place, key in enumerate(self.keys):
            if not self.is_used[place] and key not in IDLE and len(key) > 1:
                self._read_word(place)
        pieces = with_negations(self.text, sorted(self.pieces, key=lambda piece: piece.start))
        # The idle words of "not in the mood for" are no small talk.
        idle -= sum(len(self.text[own.span[0] : own.start].split()[1:]) for own in pieces)
        is_greeting = self.key(0) in GREETINGS and idle > CHAT_FROM
        chattiness = 1 if is_greeting else min(max(idle - CHAT_FROM, 0) / (CHAT_BY - CHAT_FROM), 1)
        return Request(self.text, pieces if is_greeting else list(self._sure(pieces)), chattiness)

    def _read_limits(self) -> None:
        starts = [start for start, _ in self.spans]
        for kind, label, value, start, end in limits.limits_in(self.text):
            first, stop = bisect_left(starts, start), bisect_left(starts, end)
            if first < stop and not any(self.is_used[first:stop]):
                self._add(kind, label, value, first, stop)

    def _read_phrase(self, first: int, stop: int) -> None:
        if any(self.is_used[first:stop]) or any(map(self.has_break, range(first + 1, stop))):
            return
        keys, written = self.keys[first:stop], self.written(first, stop)
        if (meanings := meanings_of(keys)) and not self._is_a_setting(first, stop):
            for kind, label, value, is_unwanted in meanings:
                self._add(kind, label or written.lower(), value, first, stop, is_unwanted)
        elif len(keys) > 1 and not IDLE.issuperset(keys) and self.index.films_with(person_term(keys)):
            self._add_person(
                written.title() if written.islower() else written, person_term(keys), first, stop
            )
        elif self._is_a_known_theme(keys):
            self._add("theme", written.lower(), (theme_term(" ".join(keys)),), first, stop)

    def _is_a_setting(self, first: int, stop: int) -> bool:
        """Such as "in Japan", which does not say where a film was made."""
        is_a_country = " ".join(self.keys[first:stop]) in vocabulary.COUNTRY_NAMES
        return is_a_country and self.key(first - 1) in _OF_A_PLACE and self.key(first - 2) != "made"

    def _is_a_known_theme(self, keys: list[str]) -> bool:
        """Such as "time loop" or "coming of age"."""
        if len(keys) < 2 or keys[1:-1] not in ([], ["of"]) or not IDLE.isdisjoint((keys[0], keys[-1])):
            return False
        if any(own.kind != "theme" for key in keys for own in meanings_of([key])):
            return False
        return self.index.films_with(theme_term(" ".join(keys))) >= FEWEST_WITH_A_PHRASE

    def _read_word(self, place: int) -> None:
        key, written = self.keys[place], self.written(place, place + 1)
        as_word, as_name = theme_term(key), term(Sort.SURNAME, key)
        mentions, credits = self.index.films_with(as_word), self.index.films_with(as_name)
        if credits > max(mentions, 1) and self.index.is_one_persons(key):
            self._add_person(written.title(), as_name, place, place + 1)
        else:
            self._add("theme" if mentions else "unknown", written.lower(), (as_word,), place, place + 1)

    def _sure(self, pieces: list[Piece]) -> Iterator[Piece]:
        """What is only a word in a story becomes a theme: "a spy in the war", or "stuck in a 50s show"."""
        themes = [own.start for own in pieces if own.kind in ("theme", "unknown") and not own.is_unwanted]
        is_a_story = len(themes) > MOST_THEMES_BEFORE_A_LIMIT and all(own.kind != "genre" for own in pieces)
        for piece in pieces:
            is_late = bisect_left(themes, piece.start) > MOST_THEMES_BEFORE_A_LIMIT
            is_told = is_late and piece.kind in ("genre", "mood", "country")
            is_told &= not _STANDS_APART.search(self.text, 0, piece.start)
            if is_a_story and piece.kind in ("mood", "country", "years") and themes[0] < piece.start:
                is_told |= piece.end + 1 in themes
            # With no small words between them, they are only a row of adjectives.
            is_told = is_told and not FILLERS.isdisjoint(words_in(self.text[themes[0] : piece.start]))
            if is_told and not piece.is_unwanted:
                written = self.text[piece.start : piece.end].lower()
                yield piece._replace(kind="theme", label=written, value=(theme_term(written),))
            else:
                yield piece

    def _add_person(self, name: str, person: int, first: int, stop: int) -> None:
        """Others' films can be "like Kubrick", or have "Wes Anderson vibes"."""
        is_a_manner = is_compared(self, first) or self.key(stop) in OF_A_MANNER
        self._add("manner" if is_a_manner else "person", name, (person,), first, stop)

    def _add(
        self, kind: str, label: str, value: Any, first: int, stop: int, is_unwanted: bool = False
    ) -> None:
        self.is_used[first:stop] = [True] * (stop - first)
        start, end = self.spans[first][0], self.spans[stop - 1][1]
        end += self.text[end : end + 1] in (")", "+")
        self.pieces.append(Piece(kind, label, value, start, end, is_unwanted))
