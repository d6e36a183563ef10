"""What a phrase of the vocabulary means in a request."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from recommender.formats.asking import vocabulary
from recommender.formats.asking.terms import Sort, stem, stems_of, term, theme_term, words_in


class Meaning(NamedTuple):
    kind: str
    label: str
    value: Any
    is_unwanted: bool = False


def meanings_of(words: Sequence[str]) -> list[Meaning]:
    """Most phrases have one. "Rom-com" has two."""
    return _SPELT.get(tuple(words)) or _STEMMED.get(tuple(map(stem, words)), [])


def _genre(name: str, label: str = "") -> Meaning:
    return Meaning("genre", label or name, (term(Sort.GENRE, name),))


def _countries(label: str, names: str) -> Meaning:
    return Meaning("country", label, tuple(term(Sort.ORIGIN, name) for name in names.split(", ")))


def _known_phrases() -> Iterator[tuple[str, list[Meaning]]]:
    """Of two alike, the later counts."""
    for phrase, language in vocabulary.LANGUAGES.items():
        spoken = [Meaning("language", f"In {language}", (term(Sort.ORIGIN, language),))]
        yield from ((own, spoken) for own in (phrase, f"in {phrase}", f"{phrase} language"))
    for phrase, country in (vocabulary.ORIGINS | vocabulary.COUNTRY_NAMES).items():
        yield phrase, [_countries(country, country)]
    for phrase, names in vocabulary.REGIONS.items():
        yield phrase, [_countries(phrase.title(), names)]
    for line in vocabulary.SYNONYMS.strip().splitlines():
        theme = Meaning("theme", "", tuple(map(theme_term, line.replace(":", ",").split(", "))))
        yield from ((phrase, [theme]) for phrase in line.partition(":")[0].split(", "))
    for phrase, genre in vocabulary.GENRES.items():
        yield phrase, [_genre(genre)]
    for phrase, (label, genres) in vocabulary.PAIRS.items():
        yield phrase, [_genre(genre, label) for genre in genres]
    for name, mood in vocabulary.FEELINGS.items():
        yield from ((phrase, [Meaning("mood", name, name)]) for phrase in mood.phrases.split(", "))
    for phrase, name in vocabulary.AVERSIONS.items():
        meaning = Meaning("mood", name, name) if name in vocabulary.FEELINGS else _genre(name)
        yield phrase, [meaning._replace(is_unwanted=True)]
    for phrase, name in vocabulary.LEANINGS.items():
        yield phrase, [Meaning("leaning", name, name)]
    for phrase in vocabulary.NEGATIONS:
        yield phrase, [Meaning("negation", phrase, None)]


# A place or a leaning must be spelt out, since "Roman" and "Romanian", or "new" and "news", share a stem.
_SPELT = {tuple(words_in(phrase)): own for phrase, own in _known_phrases()}
_STEMMED = {
    stems_of(" ".join(words)): own
    for words, own in _SPELT.items()
    if own[0].kind in ("genre", "theme", "mood") or (len(words) > 1 and own[0].kind != "negation")
}
