from argparse import ArgumentParser
from typing import Any

from recommender.management.base import SiteCommand
from recommender.models import DatasetKey
from recommender.services import clients


class Command(SiteCommand):
    help = "Print a new API token that opens only one data set. The set is created if it is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", help="The data set's name.")
        parser.add_argument(
            "--read-only", action="store_true", help="It can read the set, and not change it."
        )

    def handle(self, *args: Any, dataset: str, read_only: bool, **given: Any) -> None:
        self.stdout.write(clients.create_key(dataset, DatasetKey(is_read_only=read_only)))
