"""PostgreSQL, PgBouncer and Redis on a free loopback port, each behind a generated password."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import psycopg
import redis
from psycopg import sql

from devtools.processes import Process, free_port

EMPTY_TEMPLATE = "template1"


class Server:
    """Without a folder, it works in a temporary one, which `close` (or the end of a `with`) removes."""

    name: str
    program: str
    stop_signal = signal.SIGTERM
    process: Process

    def __init__(self, folder: Path | None = None) -> None:
        self.is_throwaway = folder is None
        self.folder = folder or Path(tempfile.mkdtemp(prefix=f"recsite-{self.program}-"))
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.port = free_port()
        self.password_file = self.folder / "password"
        if not self.password_file.exists():
            self.password_file.write_text(secrets.token_hex(16))
        self.password = self.password_file.read_text()

    @classmethod
    def find(cls) -> Path | None:
        """The server's program, if it is installed."""
        found = shutil.which(cls.program)
        return Path(found).resolve() if found else None

    def launch(self, program: Path) -> Process:
        raise NotImplementedError

    def answers(self) -> bool:
        raise NotImplementedError

    def start(self) -> None:
        """Start, or start again on the same port, and wait until it answers."""
        if not (program := self.find()):
            raise FileNotFoundError(f"{self.name} is not installed: {self.program} was not found.")
        self.process = self.launch(program)
        self.process.wait_for(self.answers, f"{self.name} to answer")

    def stop(self) -> None:
        self.process.stop(self.stop_signal)

    def kill(self) -> None:
        self.process.kill()

    def pause(self) -> None:
        self.process.pause()

    def resume(self) -> None:
        self.process.resume()

    def close(self) -> None:
        if hasattr(self, "process"):
            self.stop()
        if self.is_throwaway:
            shutil.rmtree(self.folder)

    def _unprivileged_owner(self) -> dict[str, Any]:
        """PostgreSQL and PgBouncer refuse to run as root, so root hands the folder to `nobody`."""
        if os.geteuid():
            return {}
        nobody = pwd.getpwnam("nobody")
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Postgres(Server):
    name = "PostgreSQL"
    program = "postgres"
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.

    @classmethod
    def find(cls) -> Path | None:
        debian = Path("/usr/lib/postgresql").glob("*/bin/postgres")
        return super().find() or max(debian, key=lambda path: float(path.parts[-3]), default=None)

    def url(self, database: str = "postgres") -> str:
        return f"postgres://recsite:{self.password}@127.0.0.1:{self.port}/{database}"

    def connect(self, database: str = "postgres") -> psycopg.Connection:
        return psycopg.connect(self.url(database), autocommit=True, connect_timeout=2)

    def create_database(self, name: str = "", *, template: str = EMPTY_TEMPLATE) -> str:
        """Return the URL of the named database, created if need be, or of a new one."""
        name = name or f"site_{secrets.token_hex(4)}"
        with self.connect() as connection:
            if not connection.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
                create = sql.SQL("CREATE DATABASE {} TEMPLATE {}")
                connection.execute(create.format(sql.Identifier(name), sql.Identifier(template)))
        return self.url(name)

    def answers(self) -> bool:
        return _accepts_connections(self.url())

    def launch(self, program: Path) -> Process:
        options = {"cwd": self.folder, **self._unprivileged_owner()}
        data = self.folder / "data"
        if not data.exists():
            initdb = [program.with_name("initdb"), "-D", data, "-U", "recsite", "-E", "UTF8", "--no-locale"]
            initdb += ["--auth=scram-sha-256", "--pwfile", self.password_file]
            initdb += ["--no-sync"] if self.is_throwaway else []
            result = subprocess.run(list(map(str, initdb)), capture_output=True, text=True, **options)
            if result.returncode:
                raise ChildProcessError(f"PostgreSQL could not be set up: {result.stderr.strip()}")
        command = [program, "-D", data, "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        command += ["-c", "fsync=off"] if self.is_throwaway else []
        return Process(command, self.folder / "log", **options)


class PgBouncer(Server):
    """In transaction mode, in front of a `Postgres`. It takes its connections in turn, to show up state."""

    name = "PgBouncer"
    program = "pgbouncer"

    def __init__(self, postgres: Postgres) -> None:
        super().__init__()
        self.postgres = postgres

    @classmethod
    def find(cls) -> Path | None:
        found = shutil.which(cls.program, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
        return Path(found) if found else None

    def url(self, database: str = "postgres") -> str:
        return f"postgres://recsite:{self.postgres.password}@127.0.0.1:{self.port}/{database}"

    def create_database(self, *, template: str = EMPTY_TEMPLATE) -> str:
        return self.url(self.postgres.create_database(template=template).rpartition("/")[2])

    def answers(self) -> bool:
        return _accepts_connections(self.url())

    def launch(self, program: Path) -> Process:
        users, configuration = self.folder / "users", self.folder / "pgbouncer.ini"
        users.write_text(f'"recsite" "{self.postgres.password}"\n')
        configuration.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {users}\n"
            "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3\n"
        )
        options = {"cwd": self.folder, **self._unprivileged_owner()}
        return Process([program, configuration], self.folder / "log", **options)


def _accepts_connections(url: str) -> bool:
    try:
        psycopg.connect(url, connect_timeout=2).close()
    except psycopg.OperationalError:
        return False
    return True


class Redis(Server):
    name = "Redis"
    program = "redis-server"
    more_configuration = ""

    @classmethod
    def find(cls) -> Path | None:
        found = shutil.which(cls.program)
        return Path(found) if found else None  # Not resolved: Redis acts on the name that it is run by.

    def url(self, database: int = 0) -> str:
        return f"redis://:{quote(self.password, safe='')}@127.0.0.1:{self.port}/{database}"

    def connect(self, database: int = 0) -> redis.Redis:
        return redis.Redis.from_url(self.url(database), socket_timeout=2)

    def answers(self) -> bool:
        try:
            with self.connect() as client:
                return bool(client.ping())
        except redis.RedisError:
            return False

    def launch(self, program: Path) -> Process:
        configuration = self.folder / "redis.conf"
        configuration.write_text(
            f'bind 127.0.0.1\nport {self.port}\nrequirepass "{self.password}"\nsave ""\n'
            f"maxmemory 256mb\nmaxmemory-policy volatile-lru\n{self.more_configuration}"
        )
        return Process([program, configuration], self.folder / "log", cwd=self.folder)
