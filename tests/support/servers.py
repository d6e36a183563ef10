"""What tests need from the machine. A lack of it skips them, except in CI, where it fails them."""

import os

import pytest

from devtools import servers
from tests.support.templates import copy_postgres_server


def require(found, reason):
    __tracebackhide__ = True
    if not found:
        if os.environ.get("CI"):
            pytest.fail(f"{reason}, and CI skips nothing", pytrace=False)
        pytest.skip(reason)
    return found


class Postgres(servers.Postgres):
    def __init__(self):
        require(self.find(), "PostgreSQL is not installed")
        super().__init__()
        copy_postgres_server(self.folder)
        self.password = self.password_file.read_text()


class PgBouncer(servers.PgBouncer):
    def __init__(self, postgres):
        require(self.find(), "PgBouncer is not installed")
        super().__init__(postgres)


class Redis(servers.Redis):
    def __init__(self):
        require(self.find(), "Redis is not installed")
        super().__init__()
