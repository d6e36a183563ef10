"""Bytes into text."""

import io
from typing import IO

from charset_normalizer import CharsetMatch, from_bytes

from recommender.formats.errors import FormatError

_SAMPLE_BYTES = 1 << 20


def decode(data: bytes, name: str = "The file") -> str:
    return str(_recognise(data, name))


def open_text(stream: IO[bytes], name: str) -> io.TextIOWrapper:
    """For a file too large to hold. Every line end is read as a line feed."""
    sample = stream.read(_SAMPLE_BYTES)
    while not sample[-2:].isascii() and (more := stream.read(2)):  # Never stop within a character.
        sample += more
    stream.seek(0)
    encoding = _recognise(sample, name).encoding
    return io.TextIOWrapper(stream, "utf_8_sig" if encoding == "utf_8" else encoding)


def _recognise(data: bytes, name: str) -> CharsetMatch:
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise FormatError(f"{name} is not text that can be read. Save it as UTF-8.")
    return match
