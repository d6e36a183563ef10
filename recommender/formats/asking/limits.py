"""The years, lengths and ages that a request gives."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from recommender.formats.asking.terms import theme_term

Limit = tuple[str, str, Any]

_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties", "nineties"]
_NUMBERS = [
    "an",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
_PARTS = {"early": (0, 4), "mid": (3, 7), "late": (5, 9), None: (0, 9)}
_YEAR = r"((?:18|19|20)[0-9]{2})"
_DECADE = rf"((?:19|20)?[0-9]0(?=['’]?s)|{'|'.join(_DECADES)})(?:['’]?s)?"
_NUMBER = rf"([0-9]{{1,3}}(?:\.[0-9])?|{'|'.join(_NUMBERS)})"


def limits_in(text: str) -> Iterator[tuple[str, str, Any, int, int]]:
    """Each one's kind, label, value, start and end. Of two that overlap, the first holds."""
    for pattern, read in _READERS:
        for found in re.finditer(rf"\b{pattern}\b", text, re.IGNORECASE | re.ASCII):
            yield *read(*(part and part.lower() for part in found.groups())), *found.span()


def _number(text: str) -> float:
    return max(_NUMBERS.index(text), 1) if text in _NUMBERS else float(text)


def _decade(text: str) -> int:
    year = 20 + 10 * _DECADES.index(text) if text in _DECADES else int(text)
    return year if year >= 100 else year + (2000 if year < 20 else 1900)


def _years(first: int | None, last: int | None) -> Limit:
    label = f"{first}–{last}" if first and last else f"From {first}" if first else f"Up to {last}"
    return "years", str(first) if first == last else label, (first, last)


def _in_decade(part: str | None, text: str) -> Limit:
    start, (first, last) = _decade(text), _PARTS[part]
    return "years", f"{part or ''} {start}s".strip().capitalize(), (start + first, start + last)


def _set_in(text: str) -> Limit:
    return "theme", f"{_decade(text)}s", (theme_term(f"{_decade(text)}s"),)


def _runtime(amount: str, half: str | None, unit: str, later_half: str | None) -> Limit:
    hours = _number(amount) + (0.5 if half or later_half else 0)
    minutes = round(hours * 60 if unit.startswith("h") else _number(amount))
    return "runtime", f"Up to {minutes} minutes", minutes


def _age(*spellings: str | None) -> Limit:
    age = int(_number(next(filter(None, spellings))))
    return "age", f"Suitable at {age}", age


_READERS: list[tuple[str, Callable[..., Limit]]] = [
    (
        rf"(?:(?:under|less than|at most|no (?:more|longer) than|up to|within|max) )?{_NUMBER}( and a half)?"
        r"[ -]?(hours?|hrs?|h|minutes?|mins?)( and a half)?(?: or less)?",
        _runtime,
    ),
    (rf"{_NUMBER}[ -]?(?:(?:years?|yrs?)[ -]olds?|yo)|(?:aged?s?|suitable (?:at|for)) {_NUMBER}", _age),
    (rf"set in the {_DECADE}", _set_in),
    (rf"(?:between |from )?{_YEAR} ?(?:and|to|-|–) ?{_YEAR}", lambda *both: _years(*sorted(map(int, both)))),
    (rf"(?:before|pre|older than)[ -](?:the )?{_YEAR}s?", lambda year: _years(None, int(year) - 1)),
    (rf"(?:after|post|newer than)[ -]{_YEAR}", lambda year: _years(int(year) + 1, None)),
    (rf"since {_YEAR}", lambda year: _years(int(year), None)),
    (rf"(?:(early|mid|late)[ -])?{_DECADE}", _in_decade),
    (_YEAR, lambda year: _years(int(year), int(year))),
]
