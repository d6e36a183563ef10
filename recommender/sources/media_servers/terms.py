"""A media server's words for age ratings and genres, put into the site's."""

import re
from collections.abc import Iterable

from recommender.sources.wikidata_items import genres_from

ADULT = 18
LONGEST_GENRE = 40
MOST_GENRES = 10

# The ratings whose names do not give the age.
# A letter can mean opposites: A is for all in Spain, and adults in India.
_AMERICAN = {"G": 0, "PG": 8, "R": 17, "NC-17": 18, "X": 18, "TV-Y": 0, "TV-G": 0, "TV-PG": 10, "TV-MA": 17}
_BRITISH = {"U": 0, "UC": 0, "PG": 8, "X": 18}
_AGES_BY_COUNTRY = {
    "AR": {"ATP": 0, "G": 0, "SP": 10, "C": 18},
    "AU": {"G": 0, "PG": 8, "M": 15, "MA": 15, "R": 18, "X": 18, "RC": 18},
    "BE": {"AL": 0, "KT": 0, "TOUS": 0, "KNT": 16},
    "BG": {"A": 0, "B": 0, "C": 12, "D": 16, "X": 18},
    "BR": {"L": 0, "AL": 0, "LIVRE": 0},
    "CA": {"G": 0, "PG": 8, "R": 18, "A": 18},
    "CL": {"TE": 0},
    "CO": {"T": 0, "X": 18},
    "CZ": {"U": 0},
    "DE": {"EDUCATIONAL": 0, "INFOPROGRAMM": 0},
    "DK": {"A": 0},
    "ES": {"A": 0, "AI": 0, "APTA": 0, "ERI": 0, "TP": 0, "X": 18},
    "FI": {"S": 0, "T": 0, "KK": 18},
    "FR": {"U": 0, "TP": 0, "TOUS PUBLICS": 0, "X": 18},
    "GB": _BRITISH,
    "GR": {"K": 0},
    "HU": {"KN": 0, "X": 18},
    "ID": {"SU": 0, "SEMUA UMUR": 0, "P": 2, "P2+": 2, "PRASEKOLAH": 2, "A": 7, "ANAK": 7}
    | {"R": 13, "REMAJA": 13, "D": 18, "DEWASA": 18},
    "IE": {"G": 0, "PG": 8},
    "IN": {"U": 0, "UA": 12, "U/A": 12, "A": 18, "S": 18},
    "IT": {"T": 0},
    "JP": {"G": 0, "A": 0, "B": 12, "D": 17, "Z": 18},
    "KR": {"ALL": 0},
    "KZ": {"K": 0, "БА": 12, "HA": 18},
    "LT": {"V": 0},
    "MX": {"AA": 0, "A": 0, "B": 12, "C": 18, "D": 18},
    "NL": {"AL": 0},
    "NO": {"A": 0, "C": 18},
    "NZ": {"G": 0, "PG": 8, "M": 16, "R": 18},
    "PH": {"G": 0, "PG": 13, "X": 18},
    "PL": {"AL": 0, "B.O.": 0, "R": 18},
    "PT": {"PÚBLICOS": 0, "M/3": 3, "M/4": 4, "P": 18},
    "RO": {"AG": 0, "AP": 12, "IM-18-XXX": 18, "IC": 18},
    "SE": {"BTL": 0, "ALLA": 0, "BARNTILLÅTEN": 0},
    "SG": {"G": 0, "PG": 8},
    "SK": {"U": 0},
    "TH": {"G": 0, "P": 0},
    "TR": {"GENEL İZLEYICI": 0, "GENEL İZLEYICI KITLESI": 0},
    "UK": _BRITISH,
    "US": _AMERICAN,
    "USA": _AMERICAN,
    "ZA": {"A": 0, "PG": 8, "7-9PG": 7, "10-12PG": 10, "XX": 18},
}
# With no country, a name of three letters or more can be only one country's.
_LONG_NAMES = {name: age for ages in _AGES_BY_COUNTRY.values() for name, age in ages.items() if len(name) > 2}
_AGES_BY_COUNTRY[""] = _LONG_NAMES | _AMERICAN | {"U": 0, "UC": 0, "AL": 0, "M": 16, "MA": 17}
_FOR_ADULTS_ANYWHERE = {"XXX", "BANNED", "PROHIBITED"}

_COUNTRY = re.compile(r"((?!TV|PG|NC|MA)[A-Z]{2}(?= ?-)|[A-Z ]+?(?= ?:)) ?[-:] ?(.+)")
# Notes that leave the age as it is: Spain's praise, and Indonesia's advice to parents.
_NOTES = re.compile(r"/I\b|/FIG$|-BO$")
# A number from 1 to 5 may be a category, as in Hong Kong, where 3 is for adults.
_NAMED_AGE = re.compile(
    r"(?:FSK|AB|PG|NC|MA|TV|TV-Y|UA|U/A|VM|RP|MG|SAM|AP|IM|TE|OD|FRÅN|[ABCDEKMNRXБ])?[-/+ ]?"
    r"(0|[6-9]|1[0-9]|2[01]) ?(?:[+AISV]|PG|ÅR|LAT)?"
)
_OTHER_SPELLINGS = {
    "sci-fi": "science fiction",
    "science-fiction": "science fiction",
    "sci-fi & fantasy": "science fiction fantasy",
    "film-noir": "film noir",
    "children": "family",
    "kids": "family",
}


def age_of(rating: str) -> int | None:
    """The youngest age that a rating such as PG-13 or GB-15 suits, and None in place of a guess."""
    ages = {_age_of_one(spelling) for spelling in rating.upper().split(" / ")}  # Kodi's files give several.
    return ages.pop() if len(ages) == 1 else None


def _age_of_one(rating: str) -> int | None:
    rating = _NOTES.sub("", rating.removeprefix("RATED "))
    country = ""
    if prefixed := _COUNTRY.fullmatch(rating):
        country, rating = prefixed.groups()
    rating = re.sub(r"^(TV-\w+)-[DFLSV]+$", r"\1", rating)  # Letters for language, violence and so on.
    if rating in _FOR_ADULTS_ANYWHERE:
        return ADULT
    ages = _AGES_BY_COUNTRY.get(country, {})
    if rating in ages:
        return ages[rating]
    named = _NAMED_AGE.fullmatch(rating)
    return min(int(named[1]), ADULT) if named else None


def usual_genres(names: Iterable[str]) -> tuple[str, ...]:
    """The genres in the site's spellings. One that the site has no word for stays as it is."""
    genres: list[str] = []
    for name in names:
        if 0 < len(name) <= LONGEST_GENRE:
            spelling = _OTHER_SPELLINGS.get(name.lower(), name)
            genres += genres_from([spelling]) or [name]
    return tuple(dict.fromkeys(genres))[:MOST_GENRES]
