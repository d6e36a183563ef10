"""Keeps a model's arrays as files on each host. In production they reach other hosts through the database."""

import errno
import hashlib
import io
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from django.conf import settings
from filelock import FileLock

from recommender.engine.model import Model
from recommender.models import BuildChunk, ModelBuild

CHUNK_BYTES = 4 << 20
# Disk space that builds leave alone, so that members can go on rating.
RESERVED_BYTES = 16_000_000


class DamagedBuild(Exception):
    pass


def store(build: ModelBuild, arrays: Mapping[str, np.ndarray]) -> None:
    """Write the arrays, and set the build's size and checksum. An embedded site needs only the files."""
    with _host_lock(), _new_folder(build.key, sum(array.nbytes for array in arrays.values())) as folder:
        for name, array in arrays.items():
            # Written by numpy itself, a file that does not fit raises an error with no cause.
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            with (folder / f"{name}.npy").open("wb") as file:
                file.write(content.getbuffer())
                file.flush()
                os.fsync(file.fileno())
    paths = sorted(_folder(build.key).glob("*.npy"))
    build.size = sum(path.stat().st_size for path in paths)
    build.checksum = _folder_checksum(_folder(build.key))
    if not settings.EMBEDDED:
        for path in paths:
            _store_chunks(build, path)


def discard(build: ModelBuild) -> None:
    """Give back an unpublished build's space. Files go first, as a full database cannot even delete."""
    shutil.rmtree(_folder(build.key), ignore_errors=True)
    build.chunks.all().delete()


def spare_bytes() -> int:
    """How much of this host's disk a build may take."""
    return shutil.disk_usage(settings.DATA_DIR).free - RESERVED_BYTES


def is_unpacked(key: str) -> bool:
    """Whether this host has all of the build's files, as they were written. It reads them through."""
    return ModelBuild.objects.filter(key=key, checksum=_folder_checksum(_folder(key))).exists()


def unpack(key: str) -> None:
    """Make a build ready on this host, by copying it from the database if need be."""
    with _host_lock():
        if is_unpacked(key):
            return
        build = ModelBuild.objects.get(key=key)
        if not build.chunks.exists():
            raise DamagedBuild("Its files are missing, or have been altered.")
        _copy_from_database(build)


def read_array(build: ModelBuild, name: str) -> np.ndarray:
    """One small array, without fetching the whole build."""
    if pieces := [_verified(chunk) for chunk in build.chunks.filter(name=name).order_by("pk")]:
        return np.load(io.BytesIO(b"".join(pieces)))
    if not is_unpacked(build.key):
        raise DamagedBuild(f"The stored pieces of {name} are missing.")
    return np.load(_folder(build.key) / f"{name}.npy")


def outdated_folders() -> list[Path]:
    """This host's copies of builds that the database no longer keeps."""
    # Folders first: a build is in the database before it has one, so a new one cannot seem outdated.
    folders = list((settings.DATA_DIR / "builds").glob("*"))
    kept = set(ModelBuild.objects.filter(is_pruned=False).values_list("key", flat=True))
    return [folder for folder in folders if folder.name not in kept]


def drop_outdated() -> None:
    with _host_lock():
        for folder in outdated_folders():
            shutil.rmtree(folder, ignore_errors=True)


def open_unpacked(key: str) -> Model:
    """The files are mapped into memory, where every process on the host shares one copy."""
    paths = _folder(key).glob("*.npy")
    return Model.from_arrays({path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in paths})


def _folder(key: str) -> Path:
    return settings.DATA_DIR / "builds" / key


def _host_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "unpack.lock")


@contextmanager
def _new_folder(key: str, size: int) -> Iterator[Path]:
    """An empty folder with room for `size` bytes. It becomes the build's, read-only, once it is written."""
    draft = _folder("draft")
    for folder in (draft, _folder(key)):
        shutil.rmtree(folder, ignore_errors=True)
    if (lacking := size - spare_bytes()) > 0:
        raise OSError(errno.ENOSPC, f"No space for a build: it needs {lacking / 1e6:,.1f} MB more")
    try:
        draft.mkdir(mode=0o700, parents=True)
        yield draft
        for path in draft.iterdir():
            path.chmod(0o400)
        draft.rename(_folder(key))
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _store_chunks(build: ModelBuild, path: Path) -> None:
    with path.open("rb") as file:
        while data := file.read(CHUNK_BYTES):
            BuildChunk.objects.create(build=build, name=path.stem, data=data, checksum=_checksum(data))


def _copy_from_database(build: ModelBuild) -> None:
    size = 0
    with _new_folder(build.key, build.size) as folder:
        for chunk_id in build.chunks.order_by("pk").values_list("pk", flat=True):
            chunk = BuildChunk.objects.get(pk=chunk_id)
            with (folder / f"{Path(chunk.name).name}.npy").open("ab") as file:
                size += file.write(_verified(chunk))
        if size != build.size:
            raise DamagedBuild("Some of its stored pieces are missing.")


def _folder_checksum(folder: Path) -> str:
    lines = []
    for path in sorted(folder.glob("*.npy")):
        with suppress(FileNotFoundError), path.open("rb") as file:
            lines.append(f"{path.name} {hashlib.file_digest(file, 'sha256').hexdigest()}\n")
    return _checksum("".join(lines).encode())


def _verified(chunk: BuildChunk) -> bytes | memoryview:
    if _checksum(chunk.data) != chunk.checksum:
        raise DamagedBuild(f"A stored piece of {chunk.name} does not match its checksum.")
    return chunk.data


def _checksum(data: bytes | memoryview) -> str:
    return hashlib.sha256(data).hexdigest()
