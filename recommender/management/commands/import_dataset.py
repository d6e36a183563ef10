from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from recommender.formats.scales import Scale
from recommender.management.base import SiteCommand
from recommender.management.output import progress_bar
from recommender.services import clients


def scale(text: str) -> Scale:
    try:
        return Scale.parse(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


class Command(SiteCommand):
    help = "Load your own catalogue and ratings from CSV, with your own ids. Run it again to add more."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("films", type=Path, help="Columns: id, title, and perhaps year and genres.")
        parser.add_argument(
            "ratings", type=Path, nargs="?", help="Columns: user, film, rating, perhaps time."
        )
        parser.add_argument("--name", default="client", help="The data set's name (default: %(default)s).")
        parser.add_argument(
            "--scale", type=scale, help="A top mark (default: 5), a range such as 1-7, or `likes`."
        )

    def handle(self, *args: Any, name: str, films: Path, ratings: Path | None, **given: Any) -> None:
        with progress_bar() as progress:
            summary = clients.import_client_files(name, films, ratings, given["scale"], progress)
        self.stdout.write(summary)
