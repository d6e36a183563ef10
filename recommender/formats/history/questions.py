"""What to ask a file's owner when it can be read in several ways, and their answers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from recommender.formats.errors import FormatError

HIGHEST_TOP_MARK = 1000
NO_COLUMN = "none"
CHOICES: dict[str, dict[str, str]] = {
    "scale": {"5": "Out of 5", "10": "Out of 10", "100": "Out of 100"},
    "dates": {"dmy": "Day first", "mdy": "Month first"},
    "unrated": {"seen": "Films I have seen", "watchlist": "My watchlist", "list": "A list to keep"},
}


class Answers(NamedTuple):
    """What only a file's owner can say. Stored as a JSON list while a question is open."""

    scale: int | None = None
    dates: str | None = None
    unrated: str | None = None
    # The heading or number of the column that holds their ratings, or `NO_COLUMN`.
    column: str | None = None
    # Answers that hold for only one sheet of a workbook, or one file of a zip, by its name.
    by_part: Mapping[str, Mapping[str, Any]] | None = None
    # Whose rows to read, in a file that holds a whole household's.
    profile: str | None = None
    # Whether the owner is there to be offered a choice that the file can be read without.
    is_at_hand: bool = False

    def for_part(self, name: str) -> "Answers":
        return self._replace(**(self.by_part or {}).get(name, {}))


class Question(FormatError):
    """The file can be read in several ways. `field` is the one of the `Answers` that decides it."""

    def __init__(
        self, message: str, field: str, example: str = "", choices: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.field = field
        self.example = example
        self.choices = choices or CHOICES[field]
        # A few rows to show, after their header.
        self.rows: Sequence[Sequence[str]] = ()
        # The sheet or file that is meant, if the upload has several, and what has been answered so far.
        self.part = ""
        self.answers = Answers()

    def __str__(self) -> str:
        return f"{self.part}: {self.args[0]}" if self.part else str(self.args[0])

    def answered(self, value: str | int, *, for_all_parts: bool) -> dict[str, Any]:
        """The fields of `Answers` to change. An answer that other parts rest on is never replaced."""
        if not self.part or (for_all_parts and getattr(self.answers, self.field) is None):
            return {self.field: value}
        by_part = dict(self.answers.by_part or {})
        by_part[self.part] = {**by_part.get(self.part, {}), self.field: value}
        return {"by_part": by_part}
