"""Finds the film that an outside record means, by its ids or its title, or says that it is in doubt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product

from recommender.formats.matching.likeness import (
    LooseTitles,
    adds_article,
    are_related,
    is_before_subtitle,
    is_distinctive,
    is_long_word,
    is_same_name,
    key_of,
    similar_keys,
    spelling_of,
    words_of,
)
from recommender.formats.matching.titles import parse_title, split_year
from recommender.formats.records import FilmRecord

# The surest comes first: the first id that two records both have decides whether they are one film.
ID_FIELDS = ("imdb_id", "tmdb_id", "wikidata_id", "letterboxd_uri")

_ADDRESS_FORMS = {
    "boxd.it": re.compile(r"\bboxd\.it/(\w+)", re.IGNORECASE),
    "letterboxd.com": re.compile(r"\bletterboxd\.com/(?:\w+/)?film/([^/?#\s]+)", re.IGNORECASE),
}

# A kind and a value. Only ids of one kind can be compared.
Id = tuple[str, str | int]
_PLAUSIBLE_YEARS_APART = 2
_MOST_LOOKALIKES = 5
# A catalogue with this many films of a year seldom lacks the one that is meant.
_FILMS_OF_A_FULL_YEAR = 500
# The more films have a name, the likelier it is that one more has it.
_FEW_NAMESAKES = 2
_SEVERAL_NAMESAKES = 4
# A film is the obvious one if this many have rated it, and this many times as many as all its rivals.
_WELL_KNOWN_AUDIENCE, _TIMES_BETTER_KNOWN = 100, 10
# Where this many films of a year have an audience, one that has none is obscure, and not merely new.
_AUDIENCES_OF_A_COUNTED_YEAR = 100
# Each of a row's names is searched for, and compared with each name of what it finds.
_MOST_NAMES = 20

# The values of `Match.doubt`.
BY_ID, SAME_TITLE_AND_YEAR, NEAR, UNDATED = range(4)


def ids_of(film: FilmRecord) -> list[Id]:
    """The film's ids, surest first."""
    return [
        _address_id(value) if field == "letterboxd_uri" else (field, value)
        for field in ID_FIELDS
        if (value := getattr(film, field))
    ]


def _address_id(address: str) -> Id:
    """Letterboxd has a short and a long address for each film, and neither can be told from the other."""
    for form, pattern in _ADDRESS_FORMS.items():
        if found := pattern.search(address):
            return form, found[1]
    return "address", address


def may_be_one_film(addresses: Iterable[str]) -> bool:
    """Whether no two of these Letterboxd addresses are known to be different films'."""
    ids = {_address_id(address) for address in addresses if address}
    return len(ids) == len({form for form, _ in ids})


@dataclass(frozen=True)
class Match:
    """The film and how doubtful it is, or candidates for a person to choose from, or neither."""

    found: FilmRecord | None = None
    candidates: tuple[FilmRecord, ...] = ()
    doubt: int = BY_ID


class FilmIndex:
    """A catalogue, searched by ids, then by title and year. `audiences` are by `outside_id`."""

    def __init__(self, films: Iterable[FilmRecord], audiences: Mapping[str, int] | None = None) -> None:
        self._audiences = audiences or {}
        self._audiences_in_year = Counter[int | None]()
        self._by_id: dict[Id, list[FilmRecord]] = defaultdict(list)
        self._by_key: dict[str, list[FilmRecord]] = defaultdict(list)
        self._by_year: dict[int | None, list[FilmRecord]] = defaultdict(list)
        # Loose comparisons stay within a year, which keeps them safe and quick.
        self._loose: dict[int | None, LooseTitles[FilmRecord]] = {}
        for film in films:
            self.add(film)

    def add(self, film: FilmRecord) -> None:
        for film_id in ids_of(film):
            self._by_id[film_id].append(film)
        self._by_year[film.year].append(film)
        self._audiences_in_year[film.year] += film.outside_id in self._audiences
        for name in _names(film):
            self._by_key[key_of(words_of(name))].append(film)
            if film.year in self._loose:
                self._loose[film.year].add(name, film)

    def match(self, film: FilmRecord, *, trust_common_titles: bool = False) -> Match:
        """The film that a row most likely means.

        A common title with an extra article, or a year off, is only offered, unless `trust_common_titles`.
        """
        film = _with_title_parsed(film)
        by_id = self._match_id(film)
        if by_id.found:
            return by_id
        by_title = self._match_title(film, trust_common_titles)
        return _narrowed(by_id, self._weighed_by_audience(film, by_title))

    def identical(self, film: FilmRecord) -> Match:
        """The film with the same id, or else with a name in common and exactly the same year."""
        film = _with_title_parsed(film)
        by_id = self._match_id(film)
        if by_id.found:
            return by_id
        namesakes = [other for other in self._namesakes(film) if other.year == film.year]
        return _narrowed(by_id, _closest_namesake(film, namesakes))

    def lookalikes(self, film: FilmRecord) -> list[FilmRecord]:
        """A few films that a person may have meant, best first."""
        match = self.match(film)
        offered = [match.found] if match.found else list(match.candidates)
        film = _with_title_parsed(film)
        if film.year:
            plausible = self._plausible(film, film.year)
        else:
            keys = (key for name in _names(film) for key in similar_keys(name, list(self._by_key)))
            plausible = [other for key in keys for other in self._by_key[key]]
        return _compatible(film, offered + plausible)[:_MOST_LOOKALIKES]

    def _match_id(self, film: FilmRecord) -> Match:
        doubtful = Match()
        for kind, value in ids_of(film):
            same_id = _compatible(film, self._by_id.get((kind, value), ()))
            match = _checked_by_title(film, same_id) if kind == "tmdb_id" else _one_of(same_id, BY_ID)
            if match.found:
                return match
            if not doubtful.candidates:
                doubtful = match
        return doubtful

    def _match_title(self, film: FilmRecord, trust_common_titles: bool) -> Match:
        namesakes = self._namesakes(film)
        if not trust_common_titles:
            namesakes = [other for other in namesakes if not _only_adds_article(film, other)]
        if film.year is None:
            return _one_of(namesakes, UNDATED) if namesakes else self._match_year_in_title(film)
        if same_year := [other for other in namesakes if other.year == film.year]:
            return _closest_namesake(film, same_year)

        a_year_off = [other for other in namesakes if _years_apart(film, other) == 1]
        retitled = self._resembling(film, film.year, safely=True)
        near = _compatible(film, a_year_off + retitled) or [other for other in namesakes if not other.year]
        if len(near) > 1 and (a_year_off or retitled):
            return Match(candidates=tuple(near))
        is_trusted = retitled or (trust_common_titles and a_year_off)
        if near and (is_trusted or self._outweighs_the_year(film, film.year, near[0])):
            return Match(near[0], doubt=NEAR)
        return Match(candidates=tuple(self._plausible(film, film.year)))

    def _weighed_by_audience(self, film: FilmRecord, match: Match) -> Match:
        """People mostly log the films that many have seen. That settles some doubts, and raises others."""
        if not (film.year and self._audiences):
            return match
        if match.found and match.doubt == NEAR and self._is_unlikely(match.found, film.year):
            return Match(candidates=(match.found,))
        if not match.candidates:
            return match
        best = max(match.candidates, key=self._audience)
        rivals = sum(self._audience(other) for other in match.candidates if other is not best)
        is_obvious = self._audience(best) >= max(_WELL_KNOWN_AUDIENCE, _TIMES_BETTER_KNOWN * rivals)
        return Match(best, doubt=NEAR) if is_obvious and self._is_close(film, film.year, best) else match

    def _audience(self, film: FilmRecord) -> int:
        return self._audiences.get(film.outside_id, 0)

    def _is_unlikely(self, found: FilmRecord, year: int) -> bool:
        """Whether an inexact match is with an obscure film. A release after the premiere is no flaw."""
        is_counted = self._audiences_in_year[found.year] >= _AUDIENCES_OF_A_COUNTED_YEAR
        return is_counted and not self._audience(found) and found.year in (year, year - 1)

    def _is_close(self, film: FilmRecord, year: int, other: FilmRecord) -> bool:
        """Whether the film has the row's name and year, or in a full catalogue, nearly so."""
        is_namesake = _shared_names(film, other) and not _only_adds_article(film, other)
        if is_namesake and other.year == year:
            return True
        if not self._is_full(year):
            return False
        if other.year == year:
            return is_before_subtitle(film.title, other.title)
        return other.year == year + 1 and _is_spelt_alike(film, other)

    def _is_full(self, year: int) -> bool:
        return len(self._by_year.get(year, ())) >= _FILMS_OF_A_FULL_YEAR

    def _match_year_in_title(self, film: FilmRecord) -> Match:
        """No film is called "Dune 2021", so that may be a title and a year."""
        title, year = split_year(film.title)
        if year and (found := self.identical(replace(film, title=title, year=year)).found):
            return Match(found, doubt=NEAR)
        return Match(candidates=tuple(self._with_same_key(film)))

    def _outweighs_the_year(self, film: FilmRecord, year: int, namesake: FilmRecord) -> bool:
        """Whether the name makes up for a listed year that is one off, or unknown."""
        namesakes = len(self._with_same_key(film))
        is_rare = _shares_rare_name(film, namesake)
        if namesake.year is None:
            return is_rare and self._is_full(year) and namesakes == 1
        if namesake.year < year:
            return is_rare and namesakes <= _FEW_NAMESAKES
        # This way round is far commoner: histories give the premiere, and catalogues the release.
        if is_rare:
            return namesakes <= _SEVERAL_NAMESAKES
        if not _is_spelt_alike(film, namesake):
            return False
        if self._is_full(year):
            return namesakes <= _FEW_NAMESAKES
        return namesakes == 1 and _keeps_original_name(film, namesake)

    def _namesakes(self, film: FilmRecord) -> list[FilmRecord]:
        return [other for other in self._with_same_key(film) if _shared_names(film, other)]

    def _with_same_key(self, film: FilmRecord) -> list[FilmRecord]:
        keys = [key_of(words_of(name)) for name in _names(film)]
        return _compatible(film, (other for key in keys for other in self._by_key.get(key, ())))

    def _plausible(self, film: FilmRecord, year: int) -> list[FilmRecord]:
        """Films that are worth offering for a dated one, likeliest first."""
        by_gap: dict[int | None, list[FilmRecord]] = defaultdict(list)
        for other in self._with_same_key(film):
            by_gap[_years_apart(film, other)].append(other)
        plausible = by_gap[0] + by_gap[1] + self._resembling(film, year, safely=False) + by_gap[None]
        for next_year in (year - 1, year + 1):
            plausible += self._resembling(film, next_year, safely=True)
        return _compatible(film, plausible + by_gap[_PLAUSIBLE_YEARS_APART])

    def _resembling(self, film: FilmRecord, year: int, *, safely: bool) -> list[FilmRecord]:
        if year not in self._by_year:
            return []
        if year not in self._loose:
            titles = ((name, other) for other in self._by_year[year] for name in _names(other))
            self._loose[year] = LooseTitles(titles)
        found = (pair for name in _names(film) for pair in self._loose[year].resembling(name))
        return _compatible(film, (other for other, is_safe in found if is_safe or not safely))


def ids_conflict(one: FilmRecord, other: FilmRecord) -> bool:
    """Whether the surest kind of id that both films have says that they are two."""
    others = dict(ids_of(other))
    return next((value != others[kind] for kind, value in ids_of(one) if kind in others), False)


def _narrowed(by_id: Match, by_title: Match) -> Match:
    """Let the title choose among the films that an id leaves open, or decide alone where it leaves none."""
    if not by_id.candidates:
        return by_title
    return Match(by_title.found) if by_title.found in by_id.candidates else by_id


def _checked_by_title(film: FilmRecord, same_id: list[FilmRecord]) -> Match:
    """TMDB numbers series apart from films, so its id needs the title or the year to bear it out."""
    if related := [other for other in same_id if _titles_agree(film, other)]:
        return _one_of(related, BY_ID)
    # The title may be a translation.
    if same_year := [other for other in same_id if _years_apart(film, other) == 0]:
        return _one_of(same_year, NEAR)
    return Match(candidates=tuple(other for other in same_id if _years_apart(film, other) in (1, None)))


def _titles_agree(one: FilmRecord, other: FilmRecord) -> bool:
    pairs = list(product(_names(one), _names(other)))
    return not pairs or any(are_related(*pair) for pair in pairs)


def _closest_namesake(film: FilmRecord, namesakes: list[FilmRecord]) -> Match:
    """Among films of one year, prefer the one whose main title is this one: "The Gift" to "Gift"."""
    spelt_alike = [other for other in namesakes if spelling_of(other.title) == spelling_of(film.title)]
    closest = spelt_alike or namesakes
    if film.year is None:
        return _one_of(closest, UNDATED)
    is_exact = any(_is_spelt_alike(film, other) for other in closest)
    return _one_of(closest, SAME_TITLE_AND_YEAR if is_exact else NEAR)


def _is_spelt_alike(film: FilmRecord, other: FilmRecord) -> bool:
    return not set(map(spelling_of, _names(film))).isdisjoint(map(spelling_of, _names(other)))


def _keeps_original_name(film: FilmRecord, other: FilmRecord) -> bool:
    """Whether a rare name is part of the original title too, and so is no translator's plain choice."""
    key = key_of(words_of(film.title))
    holders = [name for name in _names(other) if key in key_of(words_of(name))]
    return len(holders) > 1 and is_distinctive(film.title, other.title, is_translated=False)


def _only_adds_article(film: FilmRecord, other: FilmRecord) -> bool:
    if film.year and film.year == other.year and is_long_word(film.title):
        return False
    return all(adds_article(*pair) for pair in _shared_names(film, other))


def _shared_names(film: FilmRecord, other: FilmRecord) -> list[tuple[str, str]]:
    return [pair for pair in product(_names(film), _names(other)) if is_same_name(*pair)]


def _shares_rare_name(film: FilmRecord, other: FilmRecord) -> bool:
    """Whether the names alone say that two films of neighbouring years are one."""
    shared = _shared_names(film, other)
    if len({key_of(words_of(name)) for name, _ in shared}) > 1:
        return True
    return any(is_distinctive(*pair, is_translated=bool(other.other_titles)) for pair in shared)


def _years_apart(one: FilmRecord, other: FilmRecord) -> int | None:
    return abs(one.year - other.year) if one.year and other.year else None


def _names(film: FilmRecord) -> list[str]:
    return [name for name in (film.title, *film.other_titles) if name.strip()]


def _with_title_parsed(film: FilmRecord) -> FilmRecord:
    """People copy MovieLens's spellings into their own files: "Matrix, The (1999)"."""
    parsed = parse_title(film.title)
    others = (*film.other_titles, *parsed.other_titles, film.title)
    others = tuple(name for name in others if name != parsed.title)[:_MOST_NAMES]
    return replace(film, title=parsed.title, other_titles=others, year=film.year or parsed.year)


def _compatible(film: FilmRecord, others: Iterable[FilmRecord]) -> list[FilmRecord]:
    return list({id(other): other for other in others if not ids_conflict(film, other)}.values())


def _one_of(films: list[FilmRecord], doubt: int) -> Match:
    return Match(films[0], doubt=doubt) if len(films) == 1 else Match(candidates=tuple(films))
