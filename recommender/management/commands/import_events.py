from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from recommender.engine.events import TYPES_BY_NAME
from recommender.management.base import SiteCommand
from recommender.management.output import progress_bar
from recommender.services import clients
from recommender.services.clients.files import Counts


class Command(SiteCommand):
    help = "Load views, purchases and other events from CSV into your data set. Running it twice is harmless."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="Columns: user, item, and perhaps type, time and count.")
        parser.add_argument("--name", default="client", help="The data set's name (default: %(default)s).")
        parser.add_argument(
            "--type", type=str.lower, choices=list(TYPES_BY_NAME), help="For a file that has no type column."
        )
        parser.add_argument(
            "--counts",
            choices=get_args(Counts),
            help="Whether rows with no exact time add to the stored counts, or are totals that replace them.",
        )

    def handle(self, *args: Any, name: str, file: Path, **given: Any) -> None:
        with progress_bar() as progress:
            summary = clients.import_event_file(name, file, given["type"], progress, given["counts"])
        self.stdout.write(summary)
