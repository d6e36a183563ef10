"""Which words of a request name a film. Most words are some film's title, so the signs are added up."""

import re
from collections.abc import Iterator
from itertools import islice
from math import log1p

from recommender.formats.asking.phrases import meanings_of
from recommender.formats.asking.sentence import Index, Sentence, Titled
from recommender.formats.asking.terms import person_term, theme_term
from recommender.formats.asking.vocabulary import CUES, IDLE, LATER_CUES, NEGATIONS

LONGEST_TITLE, MOST_FILMS, MOST_SEARCHES = 14, 10, 3
# A title in part, or with a slip, needs this much fame. A whole title counts as so much more famous.
VERY_WELL_KNOWN, FOR_A_WHOLE_TITLE = 0.7, 0.15
# Words that more films than this have are a subject, and not part of a name.
MOST_WITH_A_NAME = 30
# Words name a film if they have a cue or capitals, and if these come to 1 with the film's fame.
COMPARED, CUED, CAPITALS, EACH_FURTHER_WORD = 0.5, 0.3, 0.35, 0.1
PLAIN, RUNS_ON, FOR_FILMS_WITH_THE_WORDS = -0.4, -0.4, -0.04

_COMPARISON = re.compile(
    r"\b(?:(?<!\bi )(?<!\bid )(?<!\bwe )(?<!you )(?<!would )(?<!really )(?<!also )(?<!dont )like|similar to"
    r"|(?:vibes?|feel|energy|such) as|(?:me|vein|lines|style) of|loved|liked|enjoyed|meets)$"
)
_JOINS = {"and", "or", "with", "from", "in", "set", "only", "for", *LATER_CUES, *NEGATIONS}


def named_films(sentence: Sentence, index: Index) -> Iterator[tuple[int, int, int]]:
    """Each one's id, and its first word and the one after its last. The longest title is tried first."""
    keys, last_stop = sentence.keys, 0
    spans = [(a, b) for a in range(len(keys)) for b in range(min(a + LONGEST_TITLE, len(keys)), a, -1)]
    titled = index.films_titled(["".join(keys[a:b]) for a, b in spans])
    loose = list(islice(_loose_names(sentence, index), MOST_SEARCHES))
    for first, stop in (span for span in spans if span[0] >= last_stop):
        films = titled.get("".join(keys[first:stop]), [])
        if (first, stop) in loose and all(film.fame < VERY_WELL_KNOWN for film in films):
            called = index.films_called(sentence.written(first, stop))
            films = films + [film for film in called if film.fame >= VERY_WELL_KNOWN]
        if not films:
            continue
        year = int(sentence.key(stop)) if re.fullmatch(r"(18|19|20)[0-9]{2}", sentence.key(stop)) else 0
        dated = [film for film in films if year and abs(film.year - year) <= 1]
        film = max(dated or films, key=lambda film: film.fame + FOR_A_WHOLE_TITLE * film.is_whole)
        is_in_brackets = bool(dated) and sentence.text[sentence.spans[stop][0] - 1] == "("
        if is_in_brackets or _is_named(sentence, index, film, first, stop, last_stop):
            last_stop = stop + bool(dated)
            yield film.id, first, last_stop


def is_compared(sentence: Sentence, first: int) -> bool:
    """Whether words such as "similar to" lead up to this one. The "like" of "I like" compares nothing."""
    return bool(_COMPARISON.search(" ".join(sentence.keys[max(first - 2, 0) : first])))


def _is_named(sentence: Sentence, index: Index, film: Titled, first: int, stop: int, last_stop: int) -> bool:
    keys, written, before = sentence.keys[first:stop], sentence.written(first, stop), sentence.key(first - 1)
    is_joined = before in ("and", "or")
    is_listed = 0 < last_stop == first - is_joined and (is_joined or sentence.has_break(first))
    is_cued = before in CUES or (sentence.has_break(first) and sentence.key(stop) in LATER_CUES)
    cue = COMPARED if is_listed or is_compared(sentence, first) else CUED * is_cued
    # The first word of a sentence has a capital anyway.
    telling = written[sentence.has_break(first) and not is_listed :]
    has_capitals = telling != telling.lower() and not (written.isupper() or sentence.text.istitle())
    is_plain = _is_plain(keys)
    if not (cue or has_capitals) or (is_plain and before in NEGATIONS):
        return False
    if index.films_with(person_term([keys[-1], sentence.key(stop)])):  # "Like Michael Mann"
        return False
    signs = cue + CAPITALS * has_capitals + EACH_FURTHER_WORD * (len(keys) - 1) + PLAIN * is_plain
    signs += RUNS_ON * (_runs_on(sentence, stop) and not has_capitals)
    signs += FOR_FILMS_WITH_THE_WORDS * log1p(index.films_with(theme_term(" ".join(keys))))
    return film.fame + signs >= 1


def _loose_names(sentence: Sentence, index: Index) -> Iterator[tuple[int, int]]:
    """Where a film may be named in part, as in "like Shawshank" or "indiana jones type"."""
    for first in range(len(sentence.keys)):
        if first and not is_compared(sentence, first):
            continue
        stop = first + 1
        while _runs_on(sentence, stop) and sentence.keys[stop] not in ("films", "movies"):
            stop += 1
        keys = sentence.keys[first:stop]
        is_cued = first or (sentence.key(stop) in LATER_CUES and "like" not in keys)
        if not is_cued or _is_plain(keys) or index.films_with(person_term(keys)):
            continue
        if index.films_with(theme_term(" ".join(keys))) <= MOST_WITH_A_NAME:
            yield first, stop


def _is_plain(keys: list[str]) -> bool:
    return IDLE.issuperset(keys) or bool(meanings_of(keys))


def _runs_on(sentence: Sentence, place: int) -> bool:
    """Whether this word belongs to the one before it, as in "like alien movies"."""
    key = sentence.key(place)
    return not (sentence.has_break(place) or key in _JOINS or key.isdecimal())
