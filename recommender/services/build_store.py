"""Moves a model's arrays: into the database as checksummed chunks, and from there to each host's disk."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from django.conf import settings
from filelock import FileLock

from recommender.engine.model import Model
from recommender.models import BuildChunk, ModelBuild

CHUNK_BYTES = 4 << 20
SEAL = "seal"
KEPT_FOLDERS = 3


class DamagedBuild(Exception):
    pass


def store(build: ModelBuild, arrays: Mapping[str, np.ndarray]) -> int:
    """Write the arrays to this host's disk and to the database. Returns their size in bytes."""
    folder, size = _folder(build.key), 0
    with _host_lock():
        _make_room(folder)
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array, allow_pickle=False)
        _seal(folder)
    for path in sorted(folder.glob("*.npy")):
        with path.open("rb") as file:
            while data := file.read(CHUNK_BYTES):
                BuildChunk.objects.create(build=build, name=path.stem, data=data, checksum=_checksum(data))
                size += len(data)
    return size


def is_unpacked(key: str) -> bool:
    """Whether this host has the build's files, untouched since their checksums were verified."""
    folder = _folder(key)
    try:
        return (folder / SEAL).read_bytes() == fingerprint(key)
    except OSError:
        return False


def unpack(key: str) -> None:
    """Copy a build from the database to this host, unless another process has."""
    folder = _folder(key)
    with _host_lock():
        if is_unpacked(key):
            return
        _make_room(folder)
        build, size = ModelBuild.objects.get(key=key), 0
        for chunk_id in build.chunks.order_by("pk").values_list("pk", flat=True):
            chunk = BuildChunk.objects.get(pk=chunk_id)
            if _checksum(chunk.data) != chunk.checksum:
                raise DamagedBuild(f"A stored piece of {chunk.name} does not match its checksum.")
            with (folder / f"{Path(chunk.name).name}.npy").open("ab") as file:
                size += file.write(chunk.data)
        if size != build.size:
            raise DamagedBuild("Some of its stored pieces are missing.")
        _seal(folder)


def open_unpacked(key: str) -> tuple[Model, bytes]:
    """Map the files into memory, where every process on the host shares one copy. With their seal."""
    seal, paths = fingerprint(key), _folder(key).glob("*.npy")
    return Model.from_arrays({path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in paths}), seal


def fingerprint(key: str) -> bytes:
    """The size and date of each of the build's files on this host."""
    try:
        with os.scandir(_folder(key)) as files:
            stats = sorted((file.name, file.stat()) for file in files if file.name != SEAL)
    except OSError:
        return b""
    return "".join(f"{name} {stat.st_size} {stat.st_mtime_ns}\n" for name, stat in stats).encode()


def _folder(key: str) -> Path:
    return settings.DATA_DIR / "builds" / key


def _host_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "unpack.lock")


def _make_room(folder: Path) -> None:
    """Start an empty folder, and drop the oldest. A process that has those mapped keeps its copy."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700, parents=True)
    for old in sorted(folder.parent.iterdir(), key=lambda path: path.stat().st_mtime_ns)[:-KEPT_FOLDERS]:
        shutil.rmtree(old, ignore_errors=True)


def _seal(folder: Path) -> None:
    (folder / SEAL).write_bytes(fingerprint(folder.name))


def _checksum(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()
