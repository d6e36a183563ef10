"""A film's text as terms, which are numbers, and as a few sentences for a language model."""

import re
import zlib
from collections.abc import Container, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from anyascii import anyascii
from Stemmer import Stemmer

from recommender.formats.asking import vocabulary
from recommender.formats.asking.vocabulary import FILLERS

# How surely a word says what a film is about, by where it is. A film's first tags say most.
IN_FIRST_TAG, IN_LAST_TAG, IN_OPENING, IN_PREMISE, IN_TITLE, IN_SUMMARY = 1.0, 0.7, 0.8, 0.75, 0.6, 0.55
IMPLIED, PARTLY = 0.5, 0.1
LEADS, TAGS_FOR_A_MODEL, SUMMARY_READ = 3, 12, 700
# A sentence with a larger share of capitalised words is a list of people.
CREDITS_SHARE = 0.45
SORT_SHIFT = 28

_WORD = re.compile(r"[a-z0-9]+")
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}[.!?]) (?=[A-Z])")
# As Wikipedia begins: "Heat is a 1995 American crime film written and directed by…"
_OPENING = re.compile(
    r"\b(?:is|was) an? (?:upcoming )?(?:[0-9]{4} )?(.{0,150}?\b(?:film|movie|documentary))\b"
)
_CREDIT = re.compile(
    r",? (?:and )?(?:[a-z-]{1,20}(?:,| and|, and) ){0,6}"
    r"(?:(?:written|directed|produced|distributed|released|screenplay) by|starring|stars)"
    r"(?: (?:[A-Z][^ ]*|and|de|van|von))+"
)
_SEQUEL = re.compile(r"(?::? (?:Part |Vol\. |Chapter )?(?:[2-9]|II|III|IV|V|VI)\b|: ).*", re.DOTALL)
_NOT_OF_A_NAME = {"the", "film", "films", "series", "trilogy", "franchise"}


class Sort(IntEnum):
    """A term's highest bits."""

    WORD = 0
    PHRASE = 1
    GENRE = 2
    ORIGIN = 3
    SHORTLIST = 4
    PERSON = 5
    SURNAME = 6
    SERIES = 7


class FilmText(NamedTuple):
    """Each is a field of `Film`."""

    title: str
    genres: Sequence[str] = ()
    tags: Sequence[str] = ()
    summary: str = ""
    directors: Sequence[str] = ()
    cast: Sequence[str] = ()
    countries: Sequence[str] = ()
    languages: Sequence[str] = ()
    series: str = ""
    premise: str = ""
    plot: str = ""


def words_in(text: str) -> list[str]:
    return _WORD.findall(anyascii(text).lower().replace("'", ""))


@lru_cache(50_000)
def stem(word: str) -> str:
    if word in vocabulary.UNSTEMMED:
        return word.removesuffix("s") + "_"
    return Stemmer("english", 0).stemWord(word)  # One for each word, as threads cannot share it.


def stems_of(phrase: str) -> tuple[str, ...]:
    return tuple(map(stem, words_in(phrase)))


@lru_cache(50_000)
def term(sort: Sort, name: str) -> int:
    return sort << SORT_SHIFT | zlib.crc32(name.lower().encode()) >> (32 - SORT_SHIFT)


def person_term(words: Sequence[str]) -> int:
    """In any order, as sources differ on which of a Korean name's parts comes first."""
    return term(Sort.PERSON, " ".join(sorted(words)))


@lru_cache(50_000)
def theme_term(phrase: str) -> int:
    """For a word, or for the last two telling words of a phrase."""
    words = words_in(phrase)
    stems = [stem(word) for word in words if _is_telling(word, len(words))][-2:] or [stem(words[-1])]
    return term(Sort.PHRASE if len(stems) > 1 else Sort.WORD, " ".join(stems))


_GENRES = {stems_of(phrase): genre for phrase, genre in vocabulary.GENRES.items()}
_PLACES = vocabulary.COUNTRY_NAMES | vocabulary.ORIGINS


def terms_of(film: FilmText) -> dict[int, float]:
    """Each term, and how surely it holds, up to 1."""
    people = [words_in(name) for name in (*film.directors, *film.cast)]
    opening, story = opening_and_story(film.summary)
    found = [*_themes(film, opening, story, people), *_genres(film, opening), *_origins(film, opening)]
    found += _series(film)
    for place, words in enumerate(people):
        billing = max(place - len(film.directors), 0)
        if words:
            found.append((person_term(words), max(1 - billing / 15, 0.5)))
        if words and billing < LEADS:
            found.append((term(Sort.SURNAME, words[-1]), 1 if place < len(film.directors) else 0.8))
    return dict(sorted(found))  # Of a term's strengths, the last stays.


def text_for_a_model(film: FilmText) -> str:
    """Without names, which would draw together films that have only those in common."""
    tags = ", ".join(film.tags[:TAGS_FOR_A_MODEL])
    if film.premise and tags:  # A note says it all, and more words would only blur it.
        return f"{film.premise} {tags}"
    opening, story = opening_and_story(film.summary)
    parts = [opening or ", ".join(film.genres), tags, film.premise, film.plot[:SUMMARY_READ], story]
    return ". ".join(filter(None, parts if film.summary or any(parts[1:]) else [film.title, *parts]))


def opening_and_story(summary: str) -> tuple[str, str]:
    """What kind of film a summary calls it, and what else it says, less the credits."""
    summary = summary[:SUMMARY_READ]
    opening = _OPENING.search(summary[:300])
    sentences = _SENTENCE_END.split(summary[opening.end() :] if opening else summary)
    told = (_CREDIT.sub("", sentence) for sentence in sentences)
    story = " ".join(sentence for sentence in told if not opening or not _is_credits(sentence))
    return opening[1] if opening else "", story.strip(" ,.")


def _is_credits(sentence: str) -> bool:
    words = sentence.split()
    return len(words) < 3 or sum(word[0].isupper() for word in words) > CREDITS_SHARE * len(words)


def _themes(film: FilmText, opening: str, story: str, people: list[list[str]]) -> Iterator[tuple[int, float]]:
    names = {word for words in people for word in words}
    step = (IN_FIRST_TAG - IN_LAST_TAG) / max(len(film.tags), 1)
    texts = [(tag, IN_FIRST_TAG - step * place) for place, tag in enumerate(film.tags)]
    for text, strength in [*texts, (opening, IN_OPENING), (film.title, IN_TITLE), (story, IN_SUMMARY)]:
        yield from _themes_in(text, strength, names)
    yield from _themes_in(film.plot[:SUMMARY_READ], IN_SUMMARY, names)
    yield from _themes_in(film.premise, IN_PREMISE)  # It has no credits, so its "young" is no actor.


def _themes_in(text: str, strength: float, names: Container[str] = ()) -> Iterator[tuple[int, float]]:
    words = words_in(text)
    is_short = strength != IN_SUMMARY
    stems = [stem(w) for w in words if _is_telling(w, len(words) * is_short) and w not in names]
    yield from ((term(Sort.WORD, own), strength) for own in stems)
    yield from ((term(Sort.PHRASE, f"{one} {other}"), strength) for one, other in pairwise(stems))


def _is_telling(word: str, phrase_length: int) -> bool:
    """In a phrase of two, such as "feel good" or "true story", every word is."""
    return phrase_length == 2 or word not in FILLERS


def _genres(film: FilmText, opening: str) -> Iterator[tuple[int, float]]:
    said = stems_of(opening)
    implied = {_GENRES.get(stems) for stems in (*zip(said), *pairwise(said), *map(stems_of, film.tags))}
    own = film.genres or [genre for genre in implied if genre]
    # The fewer a film's genres, the more it is of each.
    yield from ((term(Sort.GENRE, genre), 0.4 + 0.4 / len(own) + 0.2 * (genre in implied)) for genre in own)
    yield from ((term(Sort.GENRE, genre), IMPLIED) for genre in implied if genre)


def _series(film: FilmText) -> Iterator[tuple[int, float]]:
    """A plain title may begin a series that others name, as Paddington does for Paddington 2."""
    root = _SEQUEL.sub("", film.title)
    for name, strength in ((root, IMPLIED if root == film.title else 1), (film.series, 1)):
        if words := [word for word in words_in(name) if word not in _NOT_OF_A_NAME]:
            yield term(Sort.SERIES, " ".join(words)), strength


def _origins(film: FilmText, opening: str) -> Iterator[tuple[int, float]]:
    said = words_in(opening)
    countries = [_PLACES.get(" ".join(words_in(name)), name) for name in film.countries]
    # A list of countries has every one that put in money. The summary says whose film it is.
    told = [vocabulary.ORIGINS[word] for word in said if word in vocabulary.ORIGINS]
    yield from ((term(Sort.ORIGIN, country), PARTLY) for country in countries)
    countries = list(dict.fromkeys(told)) or countries
    yield from ((term(Sort.ORIGIN, country), 1 / len(countries)) for country in countries)
    yield from ((term(Sort.ORIGIN, name), 1 / place) for place, name in enumerate(film.languages, 1))
    if not film.languages and len(countries) == 1 and countries[0] in vocabulary.LANGUAGE_OF:
        yield term(Sort.ORIGIN, vocabulary.LANGUAGE_OF[countries[0]]), IMPLIED
