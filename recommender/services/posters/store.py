"""This host's posters, and its notes of what to leave alone for now. Any file may be deleted at any time."""

import hashlib
import os
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from filelock import FileLock

from recommender.sources.client import LONGEST_PAUSE_SECONDS

# A folder for each first digit of a digest, with its share of the limit, so that making room reads few names.
FOLDERS = 16
BLOCK_BYTES = 4096
SPARE_DISK_BYTES = 100_000_000


def digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:32]


def read(source: str) -> bytes | None:
    path = _path(source, ".webp")
    try:
        os.utime(path)  # Those shown longest ago are the first to go.
        return path.read_bytes() or None
    except OSError:
        return None


def save(source: str, poster: bytes) -> None:
    _write(_path(source, ".webp"), poster)


def has_room() -> bool:
    """Posters leave the last of the disk to the database and the model."""
    return shutil.disk_usage(settings.DATA_DIR).free > SPARE_DISK_BYTES


def pause(source_or_host: str, seconds: float) -> None:
    until = time.time() + min(seconds, LONGEST_PAUSE_SECONDS)
    _write(_path(source_or_host, ".pause"), str(until).encode())


def is_paused(source_or_host: str) -> bool:
    try:
        until = float(_path(source_or_host, ".pause").read_bytes())
    except (OSError, ValueError):
        return False
    return 0 < until - time.time() <= LONGEST_PAUSE_SECONDS


def lock(name: str) -> FileLock:
    """Shared by this host's processes."""
    return FileLock(settings.DATA_DIR / "posters" / "locks" / digest(name))


def _path(name: str, suffix: str) -> Path:
    key = digest(name)
    return settings.DATA_DIR / "posters" / key[0] / f"{key}{suffix}"


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f"{uuid.uuid4().hex}.part")
    unfinished.write_bytes(content)
    unfinished.replace(path)
    _trim(path.parent)


def _trim(folder: Path) -> None:
    files = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_mtime_ns, max(status.st_size, BLOCK_BYTES), path))
    room = settings.POSTER_CACHE_MB * 1_000_000 / FOLDERS
    for _, size, path in sorted(files, reverse=True):
        room -= size
        if room < 0:
            path.unlink(missing_ok=True)
