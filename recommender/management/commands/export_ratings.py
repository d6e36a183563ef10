from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.formats.history.writer import LAYOUTS, write_files
from recommender.management.base import SiteCommand
from recommender.services import imports
from recommender.services.accounts import members
from recommender.services.errors import Refusal


class Command(SiteCommand):
    help = "Print a member's ratings and marks as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--layout", choices=LAYOUTS, default=LAYOUTS[0])
        parser.add_argument("--folder", type=Path, help="Save it here, in as many files as Letterboxd needs.")

    def handle(self, *args: Any, username: str, layout: str, folder: Path | None, **options: Any) -> None:
        files = write_files(imports.entries_of(members.find_user(username)), layout)
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                (folder / name).write_bytes(text.encode())
                self.stdout.write(str(folder / name))
        elif len(files) == 1:
            self.stdout.write("".join(files.values()))
        else:
            raise Refusal(
                f"Letterboxd takes 1 MB at a time, so this needs {len(files)} files. Say --folder DIR."
            )
