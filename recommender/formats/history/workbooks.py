"""An Excel workbook's sheets as CSV, with a line for each row."""

import csv
import io
import re
import warnings
from typing import Any

from recommender.formats.errors import FormatError
from recommender.formats.history import entries
from recommender.formats.history.kinds import other_kind_in_name
from recommender.formats.history.statuses import status_in_name
from recommender.formats.history.workbook_size import too_large

MOST_SHEETS, COLUMNS_READ = 100, 60
MOST_CHARACTERS = 20_000_000
_ROWS_ABOVE_FILMS = 50


def sheets_as_csv(data: bytes, name: str) -> dict[str, str]:
    """Every sheet that holds anything, by a name to show in reports."""
    from openpyxl import load_workbook  # Slow to import, and seldom needed.
    from openpyxl.cell.read_only import EMPTY_CELL

    with warnings.catch_warnings(action="ignore"):  # About styles and the like, which we do not read.
        sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    if len(sheets) > MOST_SHEETS:
        raise FormatError(f"{name} has more than {MOST_SHEETS} sheets.")
    texts = {}
    lines = filled = characters = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        text = io.StringIO()
        for row in sheet.iter_rows(max_col=COLUMNS_READ):
            lines += 1
            entries.check_lines(lines)
            cells = [] if all(cell is EMPTY_CELL for cell in row) else [_shown(cell) for cell in row]
            if not any(cells):
                text.write("\r\n")
                continue
            filled += 1
            entries.check_length(filled - _ROWS_ABOVE_FILMS * len(sheets))
            characters += csv.writer(text).writerow(cells)
            if characters > MOST_CHARACTERS:  # Every cell can point to one long text.
                raise too_large(name)
        if text.getvalue().strip():
            texts[f"{name[-60:]}, sheet {entries.tidy(sheet.title)[:31]}"] = text.getvalue()
    if not texts:
        raise FormatError(f"There are no films in {name}.")
    first = next(iter(texts))
    if len(texts) > 1 or other_kind_in_name(first) or status_in_name(first):
        return texts
    return {name: texts[first]}  # A lone "Sheet1" says less than the file's name does.


def _shown(cell: Any) -> str:
    """The cell's text. One that shows 90% holds 0.9, unless the sign is only a quoted label."""
    if cell.value is None:
        return ""
    if isinstance(cell.value, int | float) and "%" in cell.number_format:
        is_label = "%" not in re.sub(r'"[^"]*"|\\.', "", cell.number_format)
        return f"{cell.value if is_label else cell.value * 100:g}%"
    return entries.tidy(str(cell.value))
