"""Bytes into text."""

import io
from typing import IO, TYPE_CHECKING

from recommender.formats.errors import FormatError

if TYPE_CHECKING:
    from bs4 import UnicodeDammit

_SAMPLE_BYTES = 1 << 20
# Each encoding that we take, and the codec that reads it from the start, byte-order mark and all.
_CODECS = {"utf-8": "utf_8_sig", "windows-1252": "cp1252", "utf-16le": "utf_16", "utf-16be": "utf_16"}


def decode(data: bytes, name: str = "The file") -> str:
    return _recognise(data, name).unicode_markup or ""


def open_text(stream: IO[bytes], name: str) -> io.TextIOWrapper:
    """For a file too large to hold. Every line end is read as a line feed."""
    sample = stream.read(_SAMPLE_BYTES)
    while not sample[-2:].isascii() and (more := stream.read(2)):  # Never stop within a character.
        sample += more
    stream.seek(0)
    return io.TextIOWrapper(
        stream, _CODECS.get(_recognise(sample, name).original_encoding or "", "utf_8_sig")
    )


def _recognise(data: bytes, name: str) -> "UnicodeDammit":
    from bs4 import UnicodeDammit  # It is slow to import, and most commands read no file.

    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    is_readable = text.original_encoding in _CODECS and not text.contains_replacement_characters
    if text.unicode_markup and not is_readable:
        raise FormatError(f"{name} is not text that can be read. Save it as UTF-8.")
    return text
