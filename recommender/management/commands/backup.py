from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.management.base import BriefCommand
from recommender.management.output import progress_bar
from recommender.services.operations import backups


class Command(BriefCommand):
    help = "Write everything to one file, while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with progress_bar() as progress:
            rows = backups.back_up(file, progress)
        self.stdout.write(f"Saved {rows:,} rows to {file}. Keep it private: it holds everyone's ratings.")
