"""What a history is made of, whichever site it came from."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from recommender.formats.errors import FormatError
from recommender.formats.records import LONGEST_TITLE, FilmRecord

MOST_ROWS = 50_000


class Answers(NamedTuple):
    """What only a file's owner can say. Each is used only where the file leaves it open."""

    scale: int | None = None
    dates: str | None = None
    unrated: str | None = None


CHOICES: dict[str, dict[str, str]] = {
    "scale": {"5": "Out of 5", "10": "Out of 10", "100": "Out of 100"},
    "dates": {"dmy": "Day first", "mdy": "Month first"},
    "unrated": {"seen": "Films I have seen", "watchlist": "My watchlist"},
}


class Question(FormatError):
    """The file can be read in several ways. `field` is the one of the `Answers` that settles it."""

    def __init__(self, message: str, field: str, example: str = "") -> None:
        super().__init__(message)
        self.field, self.example = field, example


@dataclass(frozen=True)
class Entry:
    """One row. `status` is rated, seen, watchlist or dismissed; or else not_a_film or invalid, with a `note`.

    `namesake` tells apart films that the source knows to differ, though they share a title and a year.
    """

    file: str
    line: int
    film: FilmRecord
    status: str
    stars: float | None = None
    when: datetime | None = None
    note: str = ""
    namesake: int = 0


class History(NamedTuple):
    source: str
    entries: list[Entry]


def check_length(rows: int) -> None:
    if rows > MOST_ROWS:
        raise FormatError(
            f"An import may have up to {MOST_ROWS:,} rows. Split the file, and import each part."
        )


def off_the_scale(value: object, scale: int) -> str:
    return f"{tidy(str(value))[:40]!r} is not a rating out of {scale}."


def tidy(text: str) -> str:
    """One line that any database can store."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split())[:LONGEST_TITLE]


def imdb_id(text: str) -> str:
    """From `tt0133093`, a link that holds it, or its bare number, perhaps without the zeros."""
    found = re.search(r"(?i)\btt([0-9]{1,10})\b", text) or re.fullmatch(r"([0-9]{1,10})(?:[.,]0+)?", text)
    return f"tt{int(found[1]):07}" if found and int(found[1]) else ""


def tmdb_id(text: str) -> int | None:
    found = re.fullmatch(r"(?:.*themoviedb\.org/movie/)?([0-9]{1,9})(?:[.,]0+|[-/?]\D.*)?", text)
    return (int(found[1]) or None) if found else None


def year_in(text: str) -> int | None:
    text = unicodedata.normalize("NFKC", text)
    found = re.search(
        r"(?<![0-9])(18[7-9][0-9]|(?:19|20)[0-9]{2})(?![0-9])",
        re.sub(r"^([12])[,. ](?=[0-9]{3}\b)", r"\1", text),
    )
    return int(found[1]) if found else None
