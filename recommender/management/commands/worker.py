import os
import sys
import time
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from celery.signals import worker_ready
from celery.worker import state

from recommender.management import running
from recommender.management.base import BriefCommand, whole_number
from recommender.services import notices
from recommender.services.errors import Refusal
from recsite.celery import QUEUES, app

RESTART_SECONDS = 3


class Command(BriefCommand):
    help = "Run a Celery worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queues", default=",".join(QUEUES), help="Default: %(default)s.")
        parser.add_argument(
            "--concurrency",
            type=whole_number(1, 256),
            default=len(QUEUES),
            help="Processes (default: %(default)s, which leaves one free during an import and a rebuild).",
        )

    def handle(self, *args: Any, queues: str, concurrency: int, **options: Any) -> None:
        running.refuse_if_embedded("worker")
        names = [name.strip() for name in queues.split(",")]
        if unknown := [name for name in names if name not in QUEUES]:
            raise Refusal(f"--queues takes {', '.join(QUEUES)}, not {unknown[0]!r}.")
        self.stdout.write(f"The worker is taking tasks from: {', '.join(names)}")
        self.stdout.flush()
        work = ["--pool=prefork", f"--concurrency={concurrency}", f"--queues={','.join(names)}"]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        worker_ready.connect(_start_heartbeat)
        with suppress(SystemExit):
            app.start(["--quiet", "worker", *work, *alone])
        # Celery gives up on some of Redis's answers, such as being full while the worker connects.
        if not _was_told_to_stop():
            time.sleep(RESTART_SECONDS)
        if not _was_told_to_stop():
            os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def _was_told_to_stop() -> bool:
    return state.should_stop is not None or state.should_terminate is not None


def _start_heartbeat(sender: Any, **details: Any) -> None:
    notices.beat("worker")
    sender.timer.call_repeatedly(notices.HEARTBEAT_SECONDS, notices.beat, ["worker"])
