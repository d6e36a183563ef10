"""Data sets that staff upload or ask to have downloaded, imported in the background."""

import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import Error, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from recommender.formats.errors import FormatError
from recommender.models import Upload, UploadChunk
from recommender.services.base import background, locks
from recommender.services.datasets.sources import import_movielens
from recommender.services.datasets.staging import Progress
from recommender.services.errors import Refusal
from recommender.sources import grouplens

LARGEST_UPLOAD = 1_000_000_000
CHUNK_BYTES = 4 << 20
MOST_TRIES = 3


def receive_upload(name: str, chunks: Iterable[bytes], *, max_ratings: int | None = None) -> Upload:
    """Chunk by chunk, so that SQLite's other writers get their turns."""
    Upload.objects.filter(is_whole=False, created_at__lt=timezone.now() - timedelta(hours=1)).delete()
    stem = slugify(Path(name).stem)[:36] or "upload"
    upload = Upload.objects.create(name=f"{stem}.zip", max_ratings=max_ratings)
    for data in chunks:
        UploadChunk.objects.create(upload=upload, data=data)
    Upload.objects.filter(pk=upload.pk).update(is_whole=True)
    background.send("import_uploads")
    return upload


def request_download(name: str, *, max_ratings: int) -> None:
    Upload.objects.create(name=name, is_download=True, is_whole=True, max_ratings=max_ratings)
    background.send("import_uploads")


@transaction.atomic
def stop_uploads(uploads: QuerySet[Upload]) -> None:
    for upload in uploads.filter(result="").select_for_update():
        if not upload.can_be_stopped:
            raise Refusal("It has arrived and is loading. Afterwards you can delete it in the admin.")
        upload.delete()


def waiting_uploads() -> QuerySet[Upload]:
    return Upload.objects.filter(is_whole=True, result="").order_by("pk")


def note_clean_stop() -> None:
    """Tries are counted to give up on a set that kills its worker. Being told to stop is no such case."""
    with suppress(Error):  # Stopping matters more.
        waiting_uploads().update(tries=0)


def import_uploads() -> None:
    with locks.exclusive("uploads") as taken:
        while taken and (upload := waiting_uploads().first()):
            this = Upload.objects.filter(pk=upload.pk)
            this.update(tries=F("tries") + 1)
            try:
                if upload.tries >= MOST_TRIES:
                    raise Refusal(
                        "The import stopped again and again. See the last error, and the worker's memory."
                    )
                this.update(result=_import(upload))
            except grouplens.DownloadError as error:
                this.update(result=error.problem, failed=True)
            except (FormatError, Refusal) as error:
                this.update(result=str(error), failed=True)
            upload.chunks.all().delete()


def _import(upload: Upload) -> str:
    folder = settings.DATA_DIR / "upload"
    progress = _progress_of(upload)
    shutil.rmtree(folder, ignore_errors=True)  # Left by a worker that was killed.
    folder.mkdir()
    try:
        if upload.is_download:
            archive = grouplens.download(upload.name, folder, progress=progress)
        else:
            archive = _join_chunks(upload, folder)
        return str(import_movielens(str(archive), max_ratings=upload.max_ratings, progress=progress))
    except grouplens.DownloadError:
        raise
    except FormatError as error:
        raise FormatError(str(error).replace(f"{folder}/", "")) from error
    finally:
        shutil.rmtree(folder)


def _join_chunks(upload: Upload, folder: Path) -> Path:
    archive = folder / upload.name
    with archive.open("wb") as file:
        for pk in upload.chunks.order_by("pk").values_list("pk", flat=True):
            file.write(UploadChunk.objects.get(pk=pk).data)
    return archive


def _progress_of(upload: Upload) -> Progress:
    """A function that saves progress for pages to show, and ends the work if staff have stopped it."""
    noted_step, noted_at = "", 0.0

    def progress(step: str, share: float) -> None:
        nonlocal noted_step, noted_at
        if step != noted_step or time.monotonic() - noted_at > 0.5:
            if not Upload.objects.filter(pk=upload.pk).update(step=step, progress=share):
                raise Refusal("It was stopped.")
            noted_step, noted_at = step, time.monotonic()

    return progress
