"""What a history is made of, whichever site it came from."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from recommender.formats.errors import FormatError
from recommender.formats.records import LONGEST_TITLE, FilmRecord

MOST_ROWS = 50_000
MOST_LINES = 1_200_000  # Blank ones too. A spreadsheet can save every one of its 1,048,576 rows.
LONGEST_URI = 200
# The statuses of the entry that stands for a list itself, and of a film on one.
LIST, LISTED = "list", "listed"


class Viewed(NamedTuple):
    """What is told of one viewing. It is stored as a JSON list, so a new field goes last."""

    day: str | None = None  # In ISO form. A review may have none.
    turn: int = 0  # Counts a file's viewings of one film on one day, from 0.
    note: str = ""
    is_rewatch: bool = False
    stars: float | None = None  # Those that were given at the time.
    entry: str = ""  # The source's own id for the viewing, if it has one.
    written_day: str = ""  # The day as a sheet's cell has it.
    chosen: Sequence[str] = ()  # The fields that the member set by hand.
    erased: Sequence[str] = ()  # Fingerprints of the paragraphs and tags that have been taken out.
    known_as: Sequence[str] = ()  # Other names that the viewing has had, by which it can be known again.
    tags: Sequence[str] = ()

    @property
    def identity(self) -> str:
        """What stays the same when its source corrects the day."""
        return self.entry or self.written_day


class ListDetails(NamedTuple):
    """What a file says about a list of films."""

    name: str
    description: str = ""
    address: str = ""  # At Letterboxd.
    made_at: datetime | None = None
    key: str = ""  # Tells it from the other lists of one upload or export.


@dataclass(frozen=True)
class Entry:
    """One row. `status` is rated, diary or the name of a mark; or else not_a_film or invalid, with a `note`.

    A row that is not a film keeps its stars and date, and `status_if_film`: it may prove to be one after all.
    Our own export adds the film's `site_id`, and names the films that its owner said were `not_these`.
    A list has one entry with the status `LIST` and no film, and then a `LISTED` one for each film.
    """

    file: str
    line: int
    film: FilmRecord
    status: str
    stars: float | None = None
    when: datetime | None = None
    note: str = ""
    status_if_film: str = ""
    site_id: int | None = None
    not_these: tuple[str, ...] = ()
    is_synced: bool = False
    viewing: Viewed | None = None
    # The source's own id for the viewing, which a review of it shares.
    viewing_uri: str = ""
    on_list: ListDetails | None = None
    place: int = 0
    list_note: str = ""


class ImportFile(NamedTuple):
    source: str
    entries: list[Entry]
    # Each file or sheet that has columns which were not read, with their headings.
    unread_columns: Sequence[tuple[str, list[str]]] = ()
    # The sheets and files that were opened, but have no column of films.
    unread_files: Sequence[str] = ()


def heading_for(details: ListDetails, file: str = "") -> Entry:
    return Entry(file, 1, FilmRecord("", ""), LIST, on_list=details)


def check_length(rows: int) -> None:
    if rows > MOST_ROWS:
        raise FormatError(
            f"An import may have up to {MOST_ROWS:,} rows. Split the file, and import each part."
        )


def check_lines(lines: int) -> None:
    if lines > MOST_LINES:
        raise FormatError(
            f"An import may have up to {MOST_LINES:,} lines, even blank ones. Delete the empty rows."
        )


def as_not_a_film(entry: Entry, note: str) -> Entry:
    """The entry as a series or the like. Its TMDB id goes, as TMDB numbers series apart from films."""
    return replace(
        entry,
        film=replace(entry.film, tmdb_id=None),
        status="not_a_film",
        status_if_film="" if entry.status == "invalid" else entry.status,
        note=note,
    )


def listed_as(kind: str) -> str:
    return f"It is listed as {tidy(kind)[:40]!r}."


def off_the_scale(value: object, scale: int) -> str:
    return f"{tidy(str(value))[:40]!r} is not a rating out of {scale}."


def storable(text: str) -> str:
    """One line that any database can store."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def tidy(text: str) -> str:
    return " ".join(storable(text.lstrip()[: 10 * LONGEST_TITLE]).split())[:LONGEST_TITLE]


def imdb_id(text: str) -> str:
    """From `tt0133093`, a link that holds it, or its bare number, perhaps without the zeros."""
    found = re.search(r"(?i)\btt([0-9]{1,10})\b", text) or re.fullmatch(r"([0-9]{1,10})(?:[.,]0+)?", text)
    return f"tt{int(found[1]):07}" if found and int(found[1]) else ""


def tmdb_id(text: str) -> int | None:
    found = re.fullmatch(r"(?:.*themoviedb\.org/movie/)?([0-9]{1,9})(?:[.,]0+|[-/?]\D.*)?", tidy(text))
    return (int(found[1]) or None) if found else None


def year_in(text: str) -> int | None:
    text = unicodedata.normalize("NFKC", tidy(text))
    text = re.sub(r"^([12])[,. ](?=[0-9]{3}\b)", r"\1", text)  # A spreadsheet's "1,999".
    found = re.search(r"(?<![0-9])(18[7-9][0-9]|(?:19|20)[0-9]{2})(?![0-9])", text)
    return int(found[1]) if found else None
