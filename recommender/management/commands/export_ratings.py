from argparse import ArgumentParser
from typing import Any

from recommender.formats.history.writing import LAYOUTS
from recommender.management.base import SiteCommand
from recommender.services import accounts, histories


class Command(SiteCommand):
    help = "Print a member's ratings and marks as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--layout", choices=LAYOUTS, default=LAYOUTS[0])

    def handle(self, *args: Any, username: str, layout: str, **options: Any) -> None:
        self.stdout.write(histories.export(accounts.find_user(username), layout))
