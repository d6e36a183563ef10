from typing import Any

from celery.beat import Scheduler

from recommender.management import running
from recommender.management.base import BriefCommand
from recommender.services import notices
from recsite.celery import SWEEP_SECONDS, app


class BeatingScheduler(Scheduler):
    """Unlike the default one it keeps no state file, which a schedule this frequent has no use for."""

    def apply_entry(self, entry: Any, producer: Any = None) -> None:
        notices.beat("scheduler")
        super().apply_entry(entry, producer)


class Command(BriefCommand):
    help = "Run Celery beat, which has the workers look for pending work."

    def handle(self, *args: Any, **options: Any) -> None:
        running.refuse_if_embedded("scheduler")
        self.stdout.write(f"The scheduler is asking for a sweep every {SWEEP_SECONDS} seconds")
        self.stdout.flush()
        app.start(["--quiet", "beat", f"--scheduler={__name__}:BeatingScheduler"])
