"""The years, lengths and ages that a request gives."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from recommender.formats.asking.terms import theme_term

# A kind, a label and a value. For years and lengths, that is the least and the most, and either may be None.
Limit = tuple[str, str, Any]

# More than these are part of a story: "48 hours to live", or "my 85-year-old aunt".
LONGEST_FILM, OLDEST_CHILD = 300, 17
ROUGHLY_MINUTES = 15

_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties"]
_VALUES = {"an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
_VALUES |= {"nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "twenty": 20, "ninety": 90}
_PARTS = {"early": (0, 4), "mid": (3, 7), "late": (5, 9), None: (0, 9)}
_NUMBER = rf"(?:[0-9]{{1,3}}(?:\.[0-9])?|{'|'.join(_VALUES)})"
_DECADE = rf"(?:(?:19|20)?[0-9]0['’]?s|{'|'.join(_DECADES)})"
_PERIOD = rf"(?:the )?((?:(?:early|mid|late)[ -])?['’]?{_DECADE}|(?:18|19|20)[0-9]{{2}})"
_LENGTH = (
    rf"({_NUMBER}(?: and a half|\+)?(?:[ -]|(?<![a-z]))"
    r"(?:min(?:ute)?s?|(?:hours?|hrs?|h)(?: and a half| ?[0-5][0-9](?: ?m(?:in(?:ute)?s?)?)?)?))"
)
_LATER = r"(?:\+| (?:onwards?|forwards?|on(?! \w)|(?:and|or) (?:later|newer|after|up|on|beyond|more recent)))"


def limits_in(text: str) -> Iterator[tuple[str, str, Any, int, int]]:
    """Each one's kind, label, value, start and end. Of two that overlap, the first holds."""
    for pattern, read in _READERS:
        for found in re.finditer(rf"\b(?:{pattern})(?!\w)", text, re.IGNORECASE | re.ASCII):
            if limit := read(*(part.lower() for part in found.groups() if part)):
                yield *limit, *found.span()


def opposite(kind: str, least: int | None, most: int | None) -> Limit:
    """Of a limit with one end: "not before 2010" is "from 2010"."""
    ends = (None if most is None else most + 1, None if least is None else least - 1)
    return _years(*ends) if kind == "years" else _minutes(*ends)


def _number(text: str) -> float:
    return _VALUES.get(text) or float(text)


def _span(period: str) -> tuple[int, int]:
    """The first and last years of "1994", "80s" or "late sixties"."""
    if period.isdecimal():
        return int(period), int(period)
    *part, decade = re.findall(r"[0-9]+|[a-z]{3,}", period)
    year = 20 + 10 * _DECADES.index(decade) if decade in _DECADES else int(decade)
    year += 0 if year > 100 else 2000 if year < 20 else 1900
    first, last = _PARTS[part[0] if part else None]
    return year + first, year + last


def _years(first: int | None, last: int | None) -> Limit:
    label = f"{first}–{last}" if first and last else f"From {first}" if first else f"Up to {last}"
    return "years", str(first) if first == last else label, (first, last)


def _during(period: str) -> Limit:
    first, last = _span(period)
    return ("years", f"{first}s", (first, last)) if last - first == 9 else _years(first, last)


def _between(one: str, other: str) -> Limit:
    ends = (*_span(one), *_span(other))
    return _years(min(ends), max(ends))


def _lately(amount: str) -> Limit:
    years = {"decade": 10, "few": 4}.get(amount) or int(_number(amount))
    return _years(datetime.now(UTC).year - years, None)


def _set_in(period: str) -> Limit:
    decade = f"{_span(period)[0] // 10}0s"
    return "theme", decade, (theme_term(decade),)


def _length(text: str) -> int:
    """In minutes, of "90 min", "1h30" or "two and a half hours"."""
    parts = re.findall(r"[0-9.]+|[a-z]+", text)
    amount = _number(parts[0])
    if {"h", "hr", "hrs", "hour", "hours"}.isdisjoint(parts):
        return round(amount)
    return round(60 * amount) + 30 * ("half" in parts) + sum(int(own) for own in parts[1:] if own.isdecimal())


def _minutes(least: int | None, most: int | None) -> Limit:
    amount = f"{least}–{most}" if least and most else f"At least {least}" if least else f"Up to {most}"
    return "runtime", f"{amount} minutes", (least, most)


def _lasting(least: int | None, most: int | None) -> Limit | None:
    return _minutes(least, most) if (least or most or 0) <= LONGEST_FILM else None


def _lasting_between(least: str, most: str) -> Limit | None:
    """In "90 to 120 minutes" and "2-3 hours", the first number has no unit."""
    is_in_hours = _number(least) <= LONGEST_FILM / 60
    return _lasting(round(_number(least) * (60 if is_in_hours else 1)), _length(most))


def _age(number: str) -> Limit | None:
    age = int(_number(number))
    return ("age", f"Suitable at {age}", age) if age <= OLDEST_CHILD else None


_YEARS_OLD = rf"({_NUMBER})[ -]?(?:(?:years?|yrs?)[ -]olds?|y/?o)"
_READERS: list[tuple[str, Callable[..., Limit | None]]] = [
    (rf"(?:between )?({_NUMBER}) ?(?:and|to|-|–) ?{_LENGTH}", _lasting_between),
    (rf"(?:over|above|(?:more|longer) than) {_LENGTH}", lambda own: _lasting(_length(own) + 1, None)),
    (
        rf"(?:at least|min(?:imum)?(?: of)?) {_LENGTH}|(?=[0-9]+\+){_LENGTH}"
        rf"|{_LENGTH}(?:\+| plus| minimum| at least| (?:or|and) (?:more|longer|over|up))",
        lambda own: _lasting(_length(own), None),
    ),
    (
        rf"(?:about|around|roughly) {_LENGTH}",
        lambda own: _lasting(max(_length(own) - ROUGHLY_MINUTES, 1), _length(own) + ROUGHLY_MINUTES),
    ),
    (
        # One who "has 20 minutes" is in the story.
        rf"(?<!has )(?:(?:under|below|(?:less|shorter) than|at most|up to|within|max) )?{_LENGTH}"
        r"(?: or (?:less|under|shorter)| max| tops)?(?: long)?",
        lambda own: _lasting(None, _length(own)),
    ),
    # A child who is watching, and not one in the story.
    (rf"(?:(?:for|with) (?:an? |the )?|my |our ){_YEARS_OLD}|{_YEARS_OLD}(?! \w)", _age),
    (rf"(?:aged?s?|suitable (?:at|for)) ({_NUMBER})", _age),
    (rf"(?:set|takes place) (?:in|during) {_PERIOD}", _set_in),
    (rf"between {_PERIOD} and {_PERIOD}|(?:from )?{_PERIOD} ?(?:to|through|until|-|–) ?{_PERIOD}", _between),
    (
        rf"(?:before|pre|prior to|(?:older|earlier) than)[ -]{_PERIOD}",
        lambda own: _years(None, _span(own)[0] - 1),
    ),
    (
        rf"(?:after|post|(?:newer|later|more recent) than)[ -]{_PERIOD}",
        lambda own: _years(_span(own)[1] + 1, None),
    ),
    (
        rf"(?:since|starting (?:from|in)) {_PERIOD}|{_PERIOD}(?:{_LATER}| (?:to|until) (?:now|today))",
        lambda own: _years(_span(own)[0], None),
    ),
    (
        rf"(?:until|till|up to) {_PERIOD}|{_PERIOD} (?:and|or) (?:earlier|older|before)",
        lambda own: _years(None, _span(own)[1]),
    ),
    (rf"(?:last|past) (?:({_NUMBER}|few) years|(decade))", _lately),
    (r"this century|21st century", lambda: _years(2000, None)),
    (rf"(?<!his )(?<!her )(?<!their )(?<!my ){_PERIOD}", _during),
]
