from argparse import ArgumentParser
from typing import Any

from recommender.formats.downloads import SET_NAMES, terms
from recommender.management.base import SiteCommand
from recommender.management.progress import progress_bar
from recommender.services import datasets


class Command(SiteCommand):
    help = "Load a MovieLens set from a folder or a zip, or download one by name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "source", metavar="PATH_OR_NAME", help=f"A folder, a zip, or one of {', '.join(SET_NAMES)}."
        )

    def handle(self, *args: Any, source: str, **options: Any) -> None:
        if datasets.needs_download(source):
            self.stdout.write(terms(source))
        with progress_bar() as progress:
            result = datasets.import_movielens(source, progress=progress)
        self.stdout.write(str(result))
