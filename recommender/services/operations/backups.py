"""Saving a whole site to one file, and restoring it, on either database."""

import json
import os
import tempfile
import zipfile
import zlib
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

from django.core.management import call_command
from django.core.management.color import no_style
from django.core.serializers.json import DjangoJSONEncoder
from django.db import IntegrityError, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import JSONField, QuerySet, TextField, Value
from django.db.models.functions import Cast, Coalesce, Length
from django.utils import timezone

from recommender.models import Dataset, Film, FormerId, Rating, User
from recommender.services.base import changes
from recommender.services.base.bulk import analyse
from recommender.services.datasets.staging import Progress
from recommender.services.errors import Refusal
from recommender.services.news import subscriptions

FORMAT = 1
MANIFEST = "recsite-backup.json"
ROWS_A_LINE = 5000
CHARACTERS_A_LINE = 1_000_000
# Made afresh, or of use only to the running site.
LEFT_OUT = {
    "django_session",
    "recommender_setuplink",
    "recommender_cataloguechange",
    "recommender_filmvector",
    *(f"recommender_{name}" for name in ("modelbuild", "buildchunk", "change", "sitestate", "stamp")),
    *(f"recommender_{name}" for name in ("snapshot", "snapshotchunk")),
    *(f"recommender_{name}" for name in ("attempts", "notice", "receipt", "upload", "uploadchunk")),
    *(f"recommender_{name}" for name in ("wikidatajob", "wikidatastate", "signout")),
}
__all__ = ["back_up", "restore"]


def models_at(migrations: list[tuple[str, str]]) -> dict[str, Any]:
    """The models as those migrations leave them, by table."""
    apps = MigrationLoader(connection).project_state(migrations).apps
    return {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read(MANIFEST))
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise Refusal(f"{path} is not a whole recsite backup.") from None


def back_up(path: Path, progress: Progress) -> int:
    """Save one moment of a running site, whole or not at all. Returns the number of rows."""
    if path.exists():
        read_manifest(path)  # Only another backup may be replaced.
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".recsite-backup-") as folder:
        draft = Path(folder, "backup")
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            rows = _write(file, progress)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return rows


def _write(file: IO[bytes], progress: Progress) -> int:
    loader = MigrationLoader(connection)
    applied = [name for name in loader.graph.nodes if name in loader.applied_migrations]
    if not any(app == "recommender" for app, _ in applied):
        raise Refusal("There is no site here to back up. Check RECSITE_DATA_DIR or DATABASE_URL.")
    migrations = sorted({app: (app, name) for app, name in sorted(applied)}.values())
    models = {table: model for table, model in models_at(migrations).items() if table not in LEFT_OUT}
    tables: dict[str, dict[str, Any]] = {}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, _one_moment():
        for done, (table, model) in enumerate(models.items()):
            tables[table] = save_table(archive, model, partial(progress, "Saving tables", done / len(models)))
        manifest = {"format": FORMAT, "made_at": timezone.now().isoformat(), "migrations": migrations}
        archive.writestr(MANIFEST, json.dumps(manifest | {"tables": tables}, indent=1))
    return sum(table["rows"] for table in tables.values())


def save_table(archive: zipfile.ZipFile, model: Any, on_batch: Callable[[], None]) -> dict[str, Any]:
    """Returns the table's entry in the manifest."""
    columns = [field.attname for field in model._meta.concrete_fields]
    count = 0
    with archive.open(f"{model._meta.db_table}.jsonl", "w", force_zip64=True) as file:
        for batch in _batches(model, columns):
            on_batch()
            file.write(json.dumps(batch, default=_as_text).encode() + b"\n")
            count += len(batch)
    return {"columns": columns, "rows": count}


def _as_text(value: object) -> str:
    """Django's encoder would cut a time down to milliseconds."""
    return value.isoformat() if isinstance(value, datetime) else DjangoJSONEncoder().default(value)


def _batches(model: Any, columns: list[str]) -> Iterator[list[tuple[Any, ...]]]:
    """A table's rows, a query at a time, so that memory holds only one batch."""
    rows = remaining = model._base_manager.order_by("pk").values_list(*columns)
    key_column = columns.index(model._meta.pk.attname)
    while batch := list(remaining[: _rows_that_fit(remaining)]):
        yield batch
        remaining = rows.filter(pk__gt=batch[-1][key_column])


def _rows_that_fit(rows: QuerySet[Any]) -> int:
    """Notes can be long, so a batch of them has fewer rows."""
    texts = [own.name for own in rows.model._meta.concrete_fields if isinstance(own, TextField | JSONField)]
    if not texts:
        return ROWS_A_LINE
    length = sum((Coalesce(Length(Cast(name, TextField())), 0) for name in texts), start=Value(0))
    totals = list(accumulate(rows.values_list(length, flat=True)[:ROWS_A_LINE]))
    return max(bisect(totals, CHARACTERS_A_LINE), 1)


@contextmanager
def _one_moment() -> Iterator[None]:
    """A snapshot that holds up no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
        else:
            cursor.execute("BEGIN DEFERRED")  # Django's own transactions take the write lock.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def restore(path: Path, progress: Progress) -> int:
    """Load a backup into an empty site, all or nothing. Returns the number of rows."""
    manifest = read_manifest(path)
    migrations = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] > FORMAT or not set(migrations) <= set(MigrationLoader(None).graph.nodes):
        raise Refusal(f"{path} was made by a later version of recsite. Upgrade, then restore it.")
    _refuse_unless_empty()
    progress("Preparing the tables", 0)
    for app, name in migrations:
        call_command("migrate", app, name, verbosity=0)
    try:
        with zipfile.ZipFile(path) as archive, transaction.atomic():
            _refuse_unless_empty()
            _load(archive, manifest["tables"], models_at(migrations), progress)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, IntegrityError) as error:
        raise Refusal(f"{path} is damaged, so nothing was restored ({error}).") from error
    finally:
        call_command("migrate", verbosity=0)
    subscriptions.skip_this_week()
    analyse(Film, Rating, User)
    with changes.catalogue_write():
        changes.outdate_catalogue()
    changes.request_rebuild(ratings=0, urgent=True)
    return sum(table["rows"] for table in manifest["tables"].values())


def _refuse_unless_empty() -> None:
    tables = connection.introspection.table_names()
    if any(model._meta.db_table in tables and model.objects.exists() for model in (User, Film, Dataset)):
        raise Refusal("This site has data, and restoring would overwrite it. Restore into a new, empty one.")


def _load(
    archive: zipfile.ZipFile, tables: dict[str, Any], models: dict[str, Any], progress: Progress
) -> None:
    total = sum(table["rows"] for table in tables.values())
    done = 0
    with connection.cursor() as cursor:
        for table in models:  # Migrating has filled a few of them, under ids of its own.
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
        for table, about in tables.items():
            for count in load_table(archive, models[table], about["columns"]):
                done += count
                progress("Restoring tables", done / total)
        if done != total:
            raise ValueError(f"it has {done:,} of its {total:,} rows")
        with _former_ids_taken(models):
            for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
                cursor.execute(statement)


def load_table(archive: zipfile.ZipFile, model: Any, columns: list[str]) -> Iterator[int]:
    """Insert a table's rows, and yield the size of each batch."""
    database = connections["default"]
    quote = database.ops.quote_name
    fields = [model._meta.get_field(column) for column in columns]
    target = f"{quote(model._meta.db_table)} ({', '.join(quote(field.column) for field in fields)})"

    def prepared(row: list[Any]) -> list[Any]:
        pairs = zip(fields, row, strict=True)
        return [field.get_db_prep_save(field.to_python(value), database) for field, value in pairs]

    with archive.open(f"{model._meta.db_table}.jsonl") as file, database.cursor() as cursor:
        for line in file:
            rows = [prepared(row) for row in json.loads(line)]
            if database.vendor == "postgresql":
                with database.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in rows:
                        copy.write_row(row)
            else:
                cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(fields))})", rows)
            yield len(rows)


@contextmanager
def _former_ids_taken(models: dict[str, Any]) -> Iterator[None]:
    """Hold the highest id that a merged film had, so that no new film is given it."""
    former_ids = models.get(FormerId._meta.db_table)
    last = former_ids.objects.order_by("pk").last() if former_ids else None
    stand_in = models[Film._meta.db_table].objects.create(pk=last.pk) if last else None
    yield
    if stand_in:
        stand_in.delete()
