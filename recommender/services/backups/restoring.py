import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import IntegrityError, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader

from recommender.models import Dataset, Film, Rating, User
from recommender.services import changes
from recommender.services.backups import layout
from recommender.services.datasets.bulk import analyse
from recommender.services.datasets.staging import Progress
from recommender.services.errors import Refusal


def restore(path: Path, progress: Progress) -> int:
    """Into an empty site, all or nothing. Returns the number of rows."""
    manifest = layout.read_manifest(path)
    migrations = [(app, name) for app, name in manifest["migrations"]]
    if manifest["format"] > layout.FORMAT or not set(migrations) <= set(MigrationLoader(None).graph.nodes):
        raise Refusal(f"{path} was made by a later version of recsite. Upgrade, then restore it.")
    _refuse_unless_empty()
    progress("Preparing the tables", 0)
    for app, name in migrations:
        call_command("migrate", app, name, verbosity=0)
    try:
        with zipfile.ZipFile(path) as archive, transaction.atomic():
            _refuse_unless_empty()
            _load(archive, manifest["tables"], layout.models_at(migrations), progress)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, IntegrityError) as error:
        raise Refusal(f"{path} is damaged, so nothing was restored ({error}).") from error
    finally:
        call_command("migrate", verbosity=0)
    analyse(Film, Rating, User)
    changes.touch_catalogue()
    changes.request_rebuild(ratings=0, urgent=True)
    return sum(table["rows"] for table in manifest["tables"].values())


def _refuse_unless_empty() -> None:
    tables = connection.introspection.table_names()
    if any(model._meta.db_table in tables and model.objects.exists() for model in (User, Film, Dataset)):
        raise Refusal("This site has data, and restoring would overwrite it. Restore into a new, empty one.")


def _load(
    archive: zipfile.ZipFile, tables: dict[str, Any], models: dict[str, Any], progress: Progress
) -> None:
    database, quote = connections["default"], connection.ops.quote_name
    total, done = sum(table["rows"] for table in tables.values()), 0
    with database.cursor() as cursor:
        for table in models:  # Migrating has filled a few of them, under ids of its own.
            cursor.execute(f"DELETE FROM {quote(table)}")
        for table, about in tables.items():
            fields = [models[table]._meta.get_field(column) for column in about["columns"]]
            target = f"{quote(table)} ({', '.join(quote(field.column) for field in fields)})"
            for line in _lines(archive, table):
                rows = [
                    [
                        field.get_db_prep_save(field.to_python(value), database)
                        for field, value in zip(fields, row, strict=True)
                    ]
                    for row in line
                ]
                if database.vendor == "postgresql":
                    with database.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                        for row in rows:
                            copy.write_row(row)
                else:
                    cursor.executemany(
                        f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(fields))})", rows
                    )
                done += len(rows)
                progress("Restoring tables", done / total)
        if done != total:
            raise ValueError(f"it has {done:,} of its {total:,} rows")
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _lines(archive: zipfile.ZipFile, table: str) -> Iterator[list[list[Any]]]:
    with archive.open(f"{table}.jsonl") as member:
        yield from map(json.loads, member)
