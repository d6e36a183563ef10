from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from recommender.formats.history.letterboxd_lists import is_from_a_zip
from recommender.formats.history.writer import LAYOUTS, write_files
from recommender.management.base import SiteCommand
from recommender.services import imports
from recommender.services.accounts import members
from recommender.services.errors import Refusal


class Command(SiteCommand):
    help = "Print a member's history and lists as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--layout", choices=LAYOUTS, default=LAYOUTS[0])
        parser.add_argument("--folder", type=Path, help="Save it here, in as many files as Letterboxd needs.")

    def handle(self, *args: Any, username: str, layout: str, folder: Path | None, **options: Any) -> None:
        files = write_files(imports.entries_of(members.find_user(username)), layout)
        if folder:
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(text.encode())
                self.stdout.write(str(folder / name))
            return
        history = [text for name, text in files.items() if not is_from_a_zip(name)]
        if len(history) > 1:
            raise Refusal(
                f"Letterboxd takes 1 MB at a time, so this needs {len(files)} files. Say --folder DIR."
            )
        self.stdout.write(history[0])
        if len(files) > 1:
            self.stderr.write("The lists are left out, as each needs a file. For them, say --folder DIR.")
