"""Data sets that staff upload, imported in the background."""

import shutil
import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.text import slugify

from recommender.formats.errors import FormatError
from recommender.models import Upload, UploadChunk
from recommender.services import background, locks
from recommender.services.datasets.sources import import_movielens
from recommender.services.errors import Refusal

LARGEST_UPLOAD = 1_000_000_000
MOST_TRIES = 3


def receive_upload(name: str, chunks: Iterable[bytes]) -> Upload:
    """Chunk by chunk, so that SQLite's other writers get their turns."""
    Upload.objects.filter(is_whole=False, created_at__lt=timezone.now() - timedelta(hours=1)).delete()
    upload = Upload.objects.create(name=f"{slugify(Path(name).stem)[:36] or 'upload'}.zip")
    for data in chunks:
        UploadChunk.objects.create(upload=upload, data=data)
    Upload.objects.filter(pk=upload.pk).update(is_whole=True)
    background.send("import_uploads")
    return upload


def waiting_uploads() -> QuerySet[Upload]:
    return Upload.objects.filter(is_whole=True, result="").order_by("pk")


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
            except (FormatError, Refusal) as error:
                this.update(result=str(error), failed=True)
            upload.chunks.all().delete()


def _import(upload: Upload) -> str:
    folder, noted_at = settings.DATA_DIR / "upload", 0.0

    def progress(step: str, share: float) -> None:
        nonlocal noted_at
        if time.monotonic() - noted_at > 0.5:
            Upload.objects.filter(pk=upload.pk).update(step=step, progress=share)
            noted_at = time.monotonic()

    shutil.rmtree(folder, ignore_errors=True)  # Left by a worker that was killed.
    folder.mkdir()
    try:
        with (folder / upload.name).open("wb") as file:
            for pk in upload.chunks.order_by("pk").values_list("pk", flat=True):
                file.write(UploadChunk.objects.get(pk=pk).data)
        return str(import_movielens(str(folder / upload.name), progress=progress))
    except FormatError as error:
        raise FormatError(str(error).replace(f"{folder}/", "")) from error
    finally:
        shutil.rmtree(folder)
