"""Migrated databases, made once for a whole run. Every test database starts as a copy of one."""

import shutil
from contextlib import closing
from sqlite3 import connect

from django.conf import settings
from filelock import FileLock

from devtools import servers
from tests.support.site import Site

POSTGRES_TEMPLATE = "migrated"
SQLITE_FILE = "data/recsite.sqlite3"


def made_once(name, make):
    """The folder that `make` filled, in whichever of the run's workers first needed it."""
    folder, is_made = settings.TEST_TEMPLATES / name, settings.TEST_TEMPLATES / f"{name}.made"
    with FileLock(settings.TEST_TEMPLATES / f"{name}.lock"):
        if not is_made.exists():
            shutil.rmtree(folder, ignore_errors=True)  # What a failed try left.
            make(folder)
            is_made.touch()
    return folder


def copy_sqlite_database(target):
    source = made_once("sqlite", lambda folder: Site(folder).run("migrate")) / SQLITE_FILE
    with closing(connect(source)) as template, closing(connect(target)) as copy:
        template.backup(copy)
    target.chmod(0o600)


def copy_postgres_server(target):
    """The files of a stopped server that has the database `POSTGRES_TEMPLATE`."""

    def make(folder):
        with servers.Postgres() as postgres:
            production = {"DATABASE_URL": postgres.create_database(POSTGRES_TEMPLATE), "SECRET_KEY": "a" * 64}
            Site(folder).run("migrate", REDIS_URL=f"unix://{folder}/unused", **production)
            postgres.stop()
            shutil.copytree(postgres.folder, folder / "server")

    shutil.copytree(made_once("postgres", make) / "server", target, dirs_exist_ok=True)


class MigratedSite(Site):
    """A site that has its tables already."""

    template = POSTGRES_TEMPLATE

    def __init__(self, folder, postgres=None, redis=None, **settings):
        super().__init__(folder, postgres, redis, **settings)
        if not postgres:
            (folder / SQLITE_FILE).parent.mkdir(mode=0o700)
            copy_sqlite_database(folder / SQLITE_FILE)
