from typing import Any

from recommender.management import running
from recommender.management.base import BriefCommand
from recsite.celery import SWEEP_SECONDS, app


class Command(BriefCommand):
    help = "Run Celery beat, which has the workers look for pending work."

    def handle(self, *args: Any, **options: Any) -> None:
        running.refuse_if_embedded("scheduler")
        self.stdout.write(f"The scheduler is asking for a sweep every {SWEEP_SECONDS} seconds")
        self.stdout.flush()
        # The default scheduler keeps a state file, which a schedule this frequent has no use for.
        app.start(["--quiet", "beat", "--scheduler=celery.beat:Scheduler"])
