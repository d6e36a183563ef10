"""An upload into the texts that hold its history. Nothing else in a zip is even opened."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import PurePosixPath

from recommender.formats import zips
from recommender.formats.errors import FormatError
from recommender.formats.history import entries, letterboxd_lists
from recommender.formats.history.sources import LETTERBOXD_HEARTS
from recommender.formats.history.trakt import is_history_file
from recommender.formats.history.workbooks import check_workbook_size, sheets_as_csv
from recommender.formats.text import decode

LARGEST_FILE = 20_000_000
LARGEST_UNPACKED = 60_000_000
MOST_ZIP_ENTRIES = 5000
MOST_FILES_NAMED = 100
LONGEST_PATH = 300

_LONGEST_LIST_FILE_NAME = 90
_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_PART = "xl/workbook.xml"
# In order of authority. Letterboxd's deleted and orphaned films are in folders of their own.
_LETTERBOXD = ("ratings.csv", "diary.csv", "reviews.csv", "watched.csv", "watchlist.csv")
_NETFLIX = ("viewingactivity.csv", "ratings.csv")
_SKIPPED = {"deleted", "orphaned", "likes", "__macosx"}
# One such character makes Python hold the whole text at four bytes a character.
_EMOJI = re.compile(rb"[\xf0-\xf4][\x80-\xbf]{3}")
_OUR_PART = re.compile(r"films-letterboxd(-[0-9]+)?\.csv")


def unpack(data: bytes, name: str) -> dict[str, str]:
    """The texts in an uploaded file, zip or workbook, each by a name to show in reports."""
    name = _short_name(name) or "The file"
    if len(data) > LARGEST_FILE:
        raise FormatError(f"{name} is over the limit of {LARGEST_FILE // 1_000_000} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise FormatError(f"{name} is an old or locked Excel workbook. Save it as .xlsx or CSV.")
    if not data.startswith(_ZIP_SIGNATURES):
        return {name: decode(data, name)}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > MOST_ZIP_ENTRIES:
                raise FormatError(f"{name} holds more than {MOST_ZIP_ENTRIES:,} files.")
            is_workbook = _WORKBOOK_PART in archive.namelist()
            wanted = members if is_workbook else _history_files(members, name)
            if sum(member.file_size for member in wanted) > LARGEST_UNPACKED:
                raise FormatError(f"{name} unpacks to over the limit of {LARGEST_UNPACKED // 1_000_000} MB.")
            if any(member.compress_type not in zips.SAFE_METHODS for member in wanted):
                raise FormatError(f"{name} has a rare kind of compression. Unzip it, and import its files.")
            if is_workbook:
                check_workbook_size(archive, name)
                return sheets_as_csv(data, name)
            return _texts(archive, wanted, name)
    except FormatError:
        raise
    except Exception as error:  # Zip, XML and workbook readers each fail in many ways of their own.
        raise FormatError(f"{name} is damaged, or locked with a password. Export it again.") from error


def files_left_out(data: bytes, texts: Mapping[str, str]) -> list[str]:
    """The names of a zip's other files, given the `texts` that `unpack` took from it."""
    if not data.startswith(_ZIP_SIGNATURES):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
    if _WORKBOOK_PART in names:
        return []
    files = [_name_in_zip(name) for name in names if not re.search(r"/$|(^|/)(\.|__MACOSX/)", name)]
    others = [name for name in files if name not in texts]
    if len(others) > MOST_FILES_NAMED:
        return [*others[:MOST_FILES_NAMED], f"and {len(others) - MOST_FILES_NAMED:,} more"]
    return others


def _texts(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], name: str) -> dict[str, str]:
    texts = {}
    size_with_emoji = 0
    for member in members:
        with archive.open(member) as file:
            data = file.read(member.file_size)  # Never more than was declared, and so checked.
        if not data.isascii() and _EMOJI.search(data):
            size_with_emoji += len(data)
        if size_with_emoji > LARGEST_FILE:
            raise FormatError(
                f"{name} unpacks to over {LARGEST_FILE // 1_000_000} MB of text with emoji in it. "
                "Unzip it, and import it in parts."
            )
        member_name = _name_in_zip(member.filename)
        texts[member_name] = decode(data, member_name)
    return texts


def _short_name(name: str) -> str:
    return entries.tidy(name)[-100:]


def _name_in_zip(name: str) -> str:
    """A list's name starts with its folder, however long its path. A checksum keeps long ones apart."""
    path = PurePosixPath(name.replace("\\", "/"))
    if not _is_a_list(PurePosixPath(str(path).lower())):
        return _short_name(name)
    own_name = entries.tidy(path.name)
    if len(own_name) > _LONGEST_LIST_FILE_NAME:
        own_name = f"{own_name[:70]}-{zlib.crc32(own_name.encode()):08x}.csv"
    return f"{letterboxd_lists.FOLDER}/{own_name}"


def _is_a_list(path: PurePosixPath) -> bool:
    return path.match(f"{letterboxd_lists.FOLDER}/*.csv") and not _SKIPPED & set(path.parts)


def _history_files(members: list[zipfile.ZipInfo], name: str) -> list[zipfile.ZipInfo]:
    members = [member for member in members if len(member.filename) <= LONGEST_PATH]
    paths = {PurePosixPath(member.filename.lower().replace("\\", "/")): member for member in members}
    paths = {path: member for path, member in paths.items() if not path.name.startswith(".")}
    tables = [path for path in paths if path.suffix in (".csv", ".tsv") and not _SKIPPED & set(path.parts)]
    tables = [path for path in tables if letterboxd_lists.FOLDER not in path.parts]
    is_netflix = any(path.name == _NETFLIX[0] for path in tables)
    names = _NETFLIX if is_netflix else _LETTERBOXD
    named = [path for known in names for path in tables if path.name == known]
    named += [path for path in paths if named and path.match(LETTERBOXD_HEARTS)]
    trakt = sorted((path for path in paths if is_history_file(str(path))), key=lambda p: (len(str(p)), p))
    ours = [path for path in tables if _OUR_PART.fullmatch(path.name)]
    readable = [path for path in paths if path.suffix == ".json" or path in tables]
    lone = readable if len(readable) == 1 else []
    lists = [] if is_netflix or trakt else [path for path in paths if _is_a_list(path)]
    if wanted := (named or trakt or ours or lone) + lists:
        return [paths[path] for path in wanted]
    raise FormatError(
        f"{name} is not a Letterboxd or Trakt export, nor Netflix's. Unzip it, and import one file at a time."
    )
