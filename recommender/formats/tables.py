"""Rows, with their line numbers, from delimited text as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from recommender.formats.errors import FormatError

SEPARATORS = ("::", "\t", ",", ";", "|", " ")
_LINES_SEARCHED = 50
_EMPTY_LINE = re.compile(r'[\s,;|:"\x1a]*')
_COMMENT = re.compile(r'[ \t"]*#(?!N/A|[A-Z/0]+[!?])')  # But not a spreadsheet's #N/A or #REF!.
_PLAIN_COMMENT = re.compile(r"\s*#+(\s|$)")


@dataclass(frozen=True)
class Columns:
    """What a kind of file holds."""

    # Each column's possible headings, best first, in lower case with only letters and digits.
    headings: Mapping[str, tuple[str, ...]]
    required: tuple[str, ...]
    # The columns' order in a file without a header. If this is empty, a header is needed.
    order: tuple[str, ...] = ()
    # Columns whose text may begin with "#" without being a comment, as the film "#Alive" does.
    free_text: tuple[str, ...] = ("title",)


@dataclass(frozen=True)
class Layout:
    """How one file holds its columns. `preamble` counts the lines before its first row."""

    name: str
    columns: Columns
    separator: str
    positions: Mapping[str, int]
    width: int
    preamble: int
    header: tuple[str, ...] = ()

    def rows(self, text: str, first_line: int = 1, *, forgiving: bool = False) -> Iterator["Row"]:
        """The rows in `text`, a part of the file that starts at `first_line`.

        If `forgiving`, a line with a stray quotation mark is split as it stands, and spoils no other.
        """
        lines = _Lines(text, first_line, self)
        # MovieLens's own "::" and "|" files have no quoting, and titles that begin with a quote.
        is_quoted = self.separator != "::" and (self.separator != "|" or bool(self.header))
        records = (
            csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
            if is_quoted
            else (line.split(self.separator) for line in lines)
        )
        while True:
            try:
                cells = next(records)
            except StopIteration:
                return
            except csv.Error as error:
                if not forgiving:
                    raise Row(self, lines.end_record(), ()).error(
                        f"check the quotation marks ({error})"
                    ) from error
                cells = lines.keep_first_line().split(self.separator)
            row = Row(self, lines.end_record(), tuple(cell.strip() for cell in cells))
            if row.cells != self.header:
                yield row


@dataclass(frozen=True, slots=True)
class Row:
    layout: Layout
    line: int
    cells: tuple[str, ...]

    def __getitem__(self, column: str) -> str:
        """The cell's text, or "" if the file or the row lacks that column."""
        position = self.layout.positions.get(column, len(self.cells))
        return self.cells[position] if position < len(self.cells) else ""

    def error(self, cause: str) -> FormatError:
        return FormatError(f"{self.layout.name}, line {self.line}: {cause}.")

    def check(self) -> None:
        """Refuse a row that lacks a required cell, or whose cells have slipped out of their columns."""
        width = self.layout.width
        if any(self.cells[width:]):
            raise self.error(f"too many fields ({len(self.cells)}, not {width})")
        if any("\0" in cell for cell in self.cells):
            raise self.error("it holds a NUL character")
        for column in self.layout.columns.required:
            if not self[column]:
                cause = f"the {column} is missing"
                raise self.error(f"too few fields: {cause}" if len(self.cells) < width else cause)


def read_table(text: str, name: str, columns: Columns) -> Iterator[Row]:
    """Every row of a file, less titles, header, blanks and comments. Rows are not yet `check`ed."""
    return find_layout(text, name, columns).rows(text)


def find_layout(text: str, name: str, columns: Columns) -> Layout:
    """Work out the separator and the columns from the start of a file."""
    numbered = enumerate(io.StringIO(text, newline=None), 1)
    filled = ((n, line) for n, line in numbered if not (_EMPTY_LINE.fullmatch(line) or _is_comment(line)))
    lines = dict(islice(filled, _LINES_SEARCHED))
    for number, line in lines.items():
        for separator in SEPARATORS:
            cells = _split(line, separator)
            positions = _find_columns(cells, columns)
            # Split at spaces, a title such as "User, film and rating" would pass for a header.
            is_prose = separator == " " and len(positions) < len(cells)
            if all(column in positions for column in columns.required) and not is_prose:
                return Layout(name, columns, separator, positions, len(cells), number, tuple(cells))
    if columns.order:
        layout = _layout_without_header(lines, name, columns)
        first_row = _split(lines.get(layout.preamble + 1, "-"), layout.separator)
        if 0 not in _find_columns(first_row, columns).values():  # Or it is a header that lacks a column.
            return layout
    raise FormatError(f"{name} needs a header row that names these columns: {', '.join(columns.required)}.")


def heading_key(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())


def to_number(cell: str) -> float | None:
    """A cell's value, with a decimal point or a decimal comma."""
    cell = unicodedata.normalize("NFKC", cell)
    is_number = re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", cell)
    return float(cell.replace(",", ".")) if is_number else None


def _layout_without_header(lines: dict[int, str], name: str, columns: Columns) -> Layout:
    def fit(separator: str) -> tuple[int, int]:
        split = (_split(line, separator) for line in lines.values())
        ids = [cells[0] for cells in split if len(cells) >= len(columns.required)]
        ids = [text for text in ids if not any(other in text for other in ("::", "\t", ",", ";", "|"))]
        return len(ids), -sum(map(len, ids))

    separator = max(SEPARATORS[:-1], key=fit)
    if not fit(separator)[0] and fit(" ")[0]:
        separator = " "
    rows = {number: _split(line, separator) for number, line in lines.items()}
    # Only a lone cell of words is taken for a title, so that a bad first row is reported.
    first = next((n for n, cells in rows.items() if any(cells[1:]) or cells[0][:1].isdigit()), 1)
    widths = Counter(len(cells) for number, cells in rows.items() if number >= first)
    width = max(max(widths, key=widths.__getitem__, default=0), len(columns.required))
    positions = {column: position for position, column in enumerate(columns.order[:width])}
    return Layout(name, columns, separator, positions, width, first - 1)


def _find_columns(cells: list[str], columns: Columns) -> dict[str, int]:
    keys = [heading_key(cell) for cell in cells]
    return {
        column: keys.index(found[0])
        for column, headings in columns.headings.items()
        if (found := [heading for heading in headings if heading in keys])
    }


def _split(line: str, separator: str) -> list[str]:
    if separator == "::" or len(line) > csv.field_size_limit():
        cells = line.split(separator)
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


class _Lines:
    """Feeds lines to a reader, leaving out blanks and comments unless they are inside a quoted cell."""

    def __init__(self, text: str, first_line: int, layout: Layout) -> None:
        self._lines = io.StringIO(text, newline=None).readlines()
        self._first = self._next = first_line
        self._layout = layout
        self._starts_with_text = any(layout.positions.get(name) == 0 for name in layout.columns.free_text)
        self._record_start = 0

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        while (number := self._next) - self._first < len(self._lines):
            self._next, line = number + 1, self._lines[number - self._first]
            if self._record_start or not (number <= self._layout.preamble or self._is_noise(line)):
                self._record_start = self._record_start or number
                return line
        raise StopIteration

    def keep_first_line(self) -> str:
        """Cut the record being read down to its first line, and go on from the one after."""
        self._next = self._record_start + 1
        return self._lines[self._record_start - self._first]

    def end_record(self) -> int:
        """The line on which the record just read began."""
        start, self._record_start = self._record_start, 0
        return start

    def _is_noise(self, line: str) -> bool:
        if self._starts_with_text and self._layout.separator in line and _is_comment(line):
            return bool(_PLAIN_COMMENT.match(line))
        return _is_comment(line) or bool(_EMPTY_LINE.fullmatch(line))
