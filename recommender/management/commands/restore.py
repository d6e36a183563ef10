from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.management.base import BriefCommand
from recommender.management.output import progress_bar
from recommender.services.operations import backups
from recommender.services.recommending import builds


class Command(BriefCommand):
    help = "Load a backup into a new, empty site, on either database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with progress_bar() as progress:
            rows = backups.restore(file, progress)
            progress("Building the model", 0)
            builds.rebuild()
        self.stdout.write(f"Restored {rows:,} rows.")
