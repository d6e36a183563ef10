"""Find the film that an outside record means, without ever guessing."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from rapidfuzz import fuzz, process

from recommender.formats.likeness import (
    Words,
    is_abridgement,
    is_misspelling,
    key_of,
    same_numbers,
    shortenings,
    words_of,
)
from recommender.formats.records import FilmRecord
from recommender.formats.titles import parse_title, search_key

_PLAUSIBLE_SIMILARITY = 88
_PLAUSIBLE_YEARS_APART = 2


@dataclass(frozen=True)
class Match:
    """The film, or candidates for a person to choose from, or neither."""

    found: FilmRecord | None = None
    candidates: tuple[FilmRecord, ...] = ()


class FilmIndex:
    """A catalogue, searched by IMDb id, then TMDB id, then title and year."""

    def __init__(self, films: Iterable[FilmRecord]) -> None:
        self._by_imdb_id: dict[str, list[FilmRecord]] = defaultdict(list)
        self._by_tmdb_id: dict[int | None, list[FilmRecord]] = defaultdict(list)
        self._by_key: dict[str, list[FilmRecord]] = defaultdict(list)
        self._years: dict[int | None, _Year] = defaultdict(_Year)
        self._last_year = 0
        for film in films:
            self.add(film)

    def add(self, film: FilmRecord) -> None:
        if film.imdb_id:
            self._by_imdb_id[film.imdb_id].append(film)
        if film.tmdb_id:
            self._by_tmdb_id[film.tmdb_id].append(film)
        for name in _names(film):
            words = words_of(name)
            self._by_key[key_of(words)].append(film)
            self._years[film.year].add(film, name, words)
        self._last_year = max(self._last_year, film.year or 0)

    def match(self, film: FilmRecord) -> Match:
        if same_id := self._by_imdb_id.get(film.imdb_id):
            return _one_of(same_id)
        same_id = [f for f in self._by_tmdb_id.get(film.tmdb_id, ()) if not _differ(f.imdb_id, film.imdb_id)]
        if len(same_id) > 1 and (named := self._match_title(film).found) in same_id:
            return Match(named)
        return _one_of(same_id) if same_id else self._match_title(film)

    def _match_title(self, film: FilmRecord) -> Match:
        film = _with_title_parsed(film)
        keys = [key_of(words_of(name)) for name in _names(film)]
        namesakes = _compatible(film, (other for key in keys for other in self._by_key.get(key, ())))
        if film.year is None:
            return _one_of(namesakes)

        apart: dict[int | None, list[FilmRecord]] = defaultdict(list)
        for other in namesakes:
            apart[None if other.year is None else abs(other.year - film.year)].append(other)
        if apart[0]:
            return _one_of(_spelt_alike(film, apart[0]) or apart[0])

        likely = self._resembling(film, film.year, safely=True)
        if apart[1] or likely:
            return _one_of(_compatible(film, apart[1] + likely))
        # An undated film can be from any year, short of one that the catalogue does not reach.
        undated = apart[None] if not self._last_year or film.year <= self._last_year else []
        if undated and undated == namesakes:
            return _one_of(undated)

        plausible = self._resembling(film, film.year, safely=False) + undated
        for year in (film.year - 1, film.year + 1):
            plausible += self._resembling(film, year, safely=True)
        return Match(candidates=tuple(_compatible(film, plausible + apart[_PLAUSIBLE_YEARS_APART])))

    def _resembling(self, film: FilmRecord, year: int, *, safely: bool) -> list[FilmRecord]:
        if year not in self._years:
            return []
        found = (pair for name in _names(film) for pair in self._years[year].resembling(name))
        return _compatible(film, (other for other, is_safe in found if is_safe or not safely))


class _Year:
    """One year's titles. Loose comparisons stay within a year, which keeps them safe and quick."""

    def __init__(self) -> None:
        self._keys: list[str] = []
        self._entries: list[tuple[FilmRecord, Words]] = []
        self._whole: dict[str, list[FilmRecord]] = defaultdict(list)
        self._shortened: dict[str, list[tuple[FilmRecord, bool]]] = defaultdict(list)
        self._by_last_word: dict[Words, list[tuple[FilmRecord, str]]] = defaultdict(list)

    def add(self, film: FilmRecord, name: str, words: Words) -> None:
        self._keys.append(key_of(words))
        self._entries.append((film, words))
        self._whole[key_of(words)].append(film)
        self._by_last_word[words[-1:]].append((film, name))
        for short in shortenings(name):
            self._shortened[short.key].append((film, short.is_safe))

    def resembling(self, name: str) -> Iterator[tuple[FilmRecord, bool]]:
        """Films with a longer, shorter or misspelt form of the name, and whether that is enough to match."""
        words = words_of(name)
        yield from self._shortened.get(key_of(words), ())
        for short in shortenings(name):
            yield from ((film, short.is_safe) for film in self._whole.get(short.key, ()))
        for film, other_name in self._by_last_word.get(words[-1:], ()):
            if is_abridgement(name, other_name):
                yield film, True
        for _, _, position in process.extract(
            key_of(words), self._keys, scorer=fuzz.ratio, score_cutoff=_PLAUSIBLE_SIMILARITY
        ):
            film, other_words = self._entries[position]
            if same_numbers(words, other_words):
                yield film, is_misspelling(words, other_words)


def ids_conflict(one: FilmRecord, other: FilmRecord) -> bool:
    if one.imdb_id and other.imdb_id:
        return one.imdb_id != other.imdb_id
    return _differ(one.tmdb_id, other.tmdb_id)


def _differ(one_id: object, other_id: object) -> bool:
    return bool(one_id and other_id) and one_id != other_id


def _names(film: FilmRecord) -> list[str]:
    return [name for name in (film.title, *film.other_titles) if name.strip()]


def _with_title_parsed(film: FilmRecord) -> FilmRecord:
    """People copy MovieLens's spellings into their own files: "Matrix, The (1999)"."""
    parsed = parse_title(film.title)
    others = (*film.other_titles, *parsed.other_titles, film.title)
    others = tuple(name for name in others if name != parsed.title)
    return replace(film, title=parsed.title, other_titles=others, year=film.year or parsed.year)


def _compatible(film: FilmRecord, others: Iterable[FilmRecord]) -> list[FilmRecord]:
    return list({id(other): other for other in others if not ids_conflict(film, other)}.values())


def _spelt_alike(film: FilmRecord, others: list[FilmRecord]) -> list[FilmRecord]:
    """Those whose main title is this one, article and all: "The Gift" rather than "Gift"."""
    # Anything put before an article stops it from being dropped.
    spelling = search_key(f"0 {film.title}")
    return [other for other in others if search_key(f"0 {other.title}") == spelling]


def _one_of(films: list[FilmRecord]) -> Match:
    return Match(films[0]) if len(films) == 1 else Match(candidates=tuple(films))
