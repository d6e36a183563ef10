"""An upload into the texts that hold its history. Nothing else in a zip is even opened."""

import csv
import io
import re
import warnings
import zipfile
from itertools import islice
from pathlib import PurePosixPath

from recommender.formats.errors import FormatError
from recommender.formats.history import entries
from recommender.formats.history.sources import find_columns
from recommender.formats.text import decode

LARGEST_FILE = 20_000_000
LARGEST_UNPACKED = 60_000_000
MOST_ZIP_ENTRIES = 5000
SHEETS_TRIED, COLUMNS_READ = 10, 60

# In order of authority. Letterboxd's deleted, orphaned, liked and listed films are in folders of their own.
_LETTERBOXD = ("ratings.csv", "diary.csv", "reviews.csv", "watched.csv", "watchlist.csv")
_ASIDE = {"deleted", "orphaned", "likes", "lists", "__macosx"}
_TRAKT = re.compile(r"(^|[/-])(ratings([/-].*)?|watched([/-]movies.*|[-_ ]?[0-9]*)|watchlist.*)\.json$")


def unpack(data: bytes, name: str) -> dict[str, str]:
    """Each text, by a name to show in reports."""
    name = entries.tidy(name)[-100:] or "The file"
    if len(data) > LARGEST_FILE:
        raise FormatError(f"{name} is over the limit of {LARGEST_FILE // 1_000_000} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise FormatError(f"{name} is an old or locked Excel workbook. Save it as .xlsx or CSV.")
    if not data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return {name: decode(data, name)}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > MOST_ZIP_ENTRIES:
                raise FormatError(f"{name} holds more than {MOST_ZIP_ENTRIES:,} files.")
            is_workbook = "xl/workbook.xml" in archive.namelist()
            wanted = members if is_workbook else _wanted(members, name)
            if sum(member.file_size for member in wanted) > LARGEST_UNPACKED:
                raise FormatError(f"{name} unpacks to over the limit of {LARGEST_UNPACKED // 1_000_000} MB.")
            if is_workbook:
                return {name: _workbook_as_csv(data, name)}
            return {_shown(member): decode(_read(archive, member), _shown(member)) for member in wanted}
    except FormatError:
        raise
    except Exception as error:  # Zip, XML and workbook readers each fail in many ways of their own.
        raise FormatError(f"{name} is damaged, or locked with a password. Export it again.") from error


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # Never more than was declared, and so checked.


def _shown(member: zipfile.ZipInfo) -> str:
    return entries.tidy(member.filename)[-100:]


def _wanted(members: list[zipfile.ZipInfo], name: str) -> list[zipfile.ZipInfo]:
    paths = {PurePosixPath(member.filename.lower().replace("\\", "/")): member for member in members}
    paths = {path: member for path, member in paths.items() if not path.name.startswith(".")}
    tables = [path for path in paths if path.suffix in (".csv", ".tsv") and not _ASIDE & set(path.parts)]
    letterboxd = [path for known in _LETTERBOXD for path in tables if path.name == known]
    trakt = sorted((path for path in paths if _TRAKT.search(str(path))), key=lambda p: (len(str(p)), p))
    lone = [path for path in paths if path.suffix == ".json" or path in tables]
    if wanted := letterboxd or trakt or lone * (len(lone) == 1):
        return [paths[path] for path in wanted]
    raise FormatError(f"{name} is not a Letterboxd or Trakt export. Unzip it, and import one file at a time.")


def _workbook_as_csv(data: bytes, name: str) -> str:
    """The first sheet that has a header we know, with a line for each row."""
    from openpyxl import load_workbook  # Slow to import, and seldom needed.

    with warnings.catch_warnings(action="ignore"):  # About styles and the like, which we do not read.
        sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
    failure = FormatError(f"{name} has no sheets.")
    for sheet in sheets[:SHEETS_TRIED]:
        sheet.reset_dimensions()  # Some programs state them wrongly.
        text, rows = io.StringIO(), sheet.iter_rows(max_col=COLUMNS_READ, values_only=True)
        filled = 0
        for row in islice(rows, 1 << 20):
            cells = ["" if cell is None else entries.tidy(str(cell)) for cell in row] if any(row) else []
            csv.writer(text).writerow(cells)
            filled += bool(cells)
            entries.check_length(filled - 1)
        try:
            find_columns(text.getvalue(), name)
        except FormatError as error:
            failure = error
        else:
            return text.getvalue()
    raise failure
