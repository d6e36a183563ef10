import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

Result = TypeVar("Result")

CHECKOUT = Path(__file__).resolve().parents[1]
SETTING_PREFIXES = (
    "ALLOWED_HOSTS",
    "CELERY_",
    "DATABASE_URL",
    "EMAIL_URL",
    "RECSITE_",
    "REDIS_URL",
    "SECRET_KEY",
)
# A test that starts no stand-in for an outside service finds a closed port on this machine.
NO_OUTSIDE = {
    f"RECSITE_{service}_URL": "http://127.0.0.1:1"
    for service in ("MOVIELENS", "WIKIDATA_SPARQL", "WIKIDATA_API", "WIKIPEDIA_API", "LETTERBOXD", "PLEX_TV")
} | {"HF_ENDPOINT": "http://127.0.0.1:1"}


def clean_environment() -> dict[str, str]:
    """This process's environment, less whatever could lead to somebody's real site."""
    unwanted = (*SETTING_PREFIXES, "DJANGO_")
    is_wanted = {name: name == "RECSITE_TEST_DATA" or not name.startswith(unwanted) for name in os.environ}
    return {name: value for name, value in os.environ.items() if is_wanted[name]}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition: Callable[[], Result], what: str = "", *, timeout: float = 60) -> Result:
    """Return the condition's first true result."""
    deadline = time.monotonic() + timeout
    while True:
        asked_at = time.monotonic()
        if result := condition():
            return result
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up after {timeout} s waiting for {what or condition.__name__}.")
        # A costly question is asked less often, or it would slow the work that it waits for.
        time.sleep(min(0.05 + 5 * (time.monotonic() - asked_at), 1))


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    """A program and its children. They have a session of their own, so Ctrl-C does not reach them."""

    def __init__(self, command: Sequence[Any], log_file: Path | None = None, **options: Any) -> None:
        self.log_file = log_file
        options = {"stdin": subprocess.DEVNULL, "start_new_session": True, **options}
        arguments = [str(part) for part in command]
        if log_file:
            with log_file.open("ab") as log:
                self.popen = subprocess.Popen(arguments, stdout=log, stderr=log, **options)
        else:
            self.popen = subprocess.Popen(arguments, **options)
        self.pid = self.popen.pid

    @property
    def running(self) -> bool:
        return self.popen.poll() is None

    @property
    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file else ""

    def family(self) -> list[psutil.Process]:
        if not self.running:
            return []
        parent = psutil.Process(self.pid)
        return [parent, *parent.children(recursive=True)]

    def wait_for(self, condition: Callable[[], Any], what: str, *, timeout: float = 60) -> None:
        """Like `wait_until`, but give up as soon as the program ends."""
        wait_until(lambda: not self.running or condition(), what, timeout=timeout)
        if not self.running:
            raise ChildProcessError(f"The program ended while waiting for {what}.\n{self.log[-3000:]}")

    def pause(self) -> None:
        _signal(self.family(), signal.SIGSTOP)

    def resume(self) -> None:
        _signal(self.family(), signal.SIGCONT)

    def kill(self) -> None:
        self.pause()  # So that no child is born between the listing and the signal.
        self._end(self.family())

    def stop(self, signal_number: int = signal.SIGTERM, *, timeout: float = 40) -> int:
        """Ask the program to end, kill whatever is left of it, and return its exit status."""
        family = self.family()
        self.resume()
        self.popen.send_signal(signal_number)
        with suppress(subprocess.TimeoutExpired):
            self.popen.wait(timeout)
        self._end(family)
        return self.popen.returncode

    def _end(self, family: list[psutil.Process]) -> None:
        _signal(family, signal.SIGKILL)
        self.popen.wait()
        wait_until(lambda: not any(map(is_alive, family)), "killed processes to end")


def _signal(processes: list[psutil.Process], signal_number: int) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal_number)
