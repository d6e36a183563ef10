"""`make stack`: the production arrangement, as local processes."""

import argparse
import secrets
import signal
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from devtools.processes import CHECKOUT, Process, is_alive
from devtools.servers import Postgres, Redis

LAUNCHER = """#!{python}
# `recsite`, with the settings of the running stack.
import os, sys
sys.path.insert(0, {checkout!r})
os.environ.update({settings!r})
from recsite.cli import main
main()
"""


def write_launcher(state: Path, postgres: Postgres, redis: Redis) -> Path:
    secret = state / "secret-key"
    if not secret.exists():
        secret.touch(mode=0o600)
        secret.write_text(secrets.token_hex(32))
    settings = {
        "DATABASE_URL": postgres.create_database("recsite"),
        "REDIS_URL": redis.url(),
        "SECRET_KEY": secret.read_text(),
        "RECSITE_DATA_DIR": str(state / "data"),
    }
    launcher = state / "manage"
    launcher.touch(mode=0o700)
    launcher.write_text(LAUNCHER.format(python=sys.executable, checkout=str(CHECKOUT), settings=settings))
    return launcher


def is_listening(process: Process) -> bool:
    parent = psutil.Process(process.pid)
    return is_alive(parent) and any(port.status == psutil.CONN_LISTEN for port in parent.net_connections())


def run(state: Path, demo_options: list[str]) -> None:
    state.mkdir(mode=0o711, exist_ok=True)  # Under root, PostgreSQL's user has to pass through.
    with FileLock(state / "lock", blocking=False), ExitStack() as started:
        postgres = started.enter_context(Postgres(state / "postgres"))
        redis = started.enter_context(Redis(state / "redis"))
        launcher = write_launcher(state, postgres, redis)
        parts = {postgres.name: postgres.process, redis.name: redis.process}

        def start(name: str, *arguments: str, log: Path | None = None) -> Process:
            parts[name] = Process([sys.executable, launcher, *arguments], log, stdin=None)
            started.callback(parts[name].stop, timeout=10)
            return parts[name]

        print(f"PostgreSQL and Redis are running. State and logs are in {state}", flush=True)
        web = start("The web server", "demo", *demo_options)
        while web.running and not is_listening(web):  # It migrates and loads the data first.
            time.sleep(0.2)
        if web.running:
            for name in ("worker", "scheduler"):
                start(f"The {name}", name, log=state / f"{name}.log")
        while not (ended := [name for name, part in parts.items() if not part.running]):
            time.sleep(0.5)
        sys.exit(f"{ended[0]} ended, so the stack has stopped.\n{parts[ended[0]].log[-2000:]}".strip())


def stop(*signal_details: object) -> None:
    handle_signals(signal.SIG_IGN)  # A second Ctrl-C must not cut the clean-up short.
    sys.exit(0)


def handle_signals(handler: "signal._HANDLER") -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `recsite demo`.")
    parser.add_argument("--state", type=Path, default=Path(".stack"), help="Where to keep data and logs.")
    parser.add_argument("--check", action="store_true", help="Only check that the servers are installed.")
    options, demo_options = parser.parse_known_args()
    if missing := [server.name for server in (Postgres, Redis) if not server.find()]:
        sys.exit(f"Not installed: {' and '.join(missing)}. On Debian: apt install postgresql redis-server")
    if options.check:
        return
    handle_signals(stop)
    try:
        run(options.state.resolve(), demo_options)
    except Timeout:
        sys.exit(f"Error: a stack is already running in {options.state}.")
    except OSError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
