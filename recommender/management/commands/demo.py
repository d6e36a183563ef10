import shlex
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from rich.prompt import Confirm

from recommender.formats import downloads
from recommender.formats.errors import FormatError
from recommender.management import running
from recommender.management.commands import serve
from recommender.management.progress import progress_bar
from recommender.models import Film, User
from recommender.services import builds, datasets
from recommender.services.errors import Refusal
from recsite import environment, server

OFFERED_SET = "ml-latest-small"


class Command(serve.Command):
    help = "Migrate, load data if there is none, build a model and serve."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--data", metavar="PATH", help="A MovieLens folder or zip, or a set's name.")
        running.add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        address = server.Address(host, port)
        self.open_to_visitors(address)
        self.stdout.write(f"The site's files are in {settings.DATA_DIR}")
        self.migrate()
        if options["data"]:
            self.load_movielens(options["data"])
        elif not Film.objects.loaded().exists() and not self.offer_download():
            self.stdout.write("Loading the bundled sample: real films, simulated raters.")
            self.stdout.write(f"For real ratings, run: {command_line('import_movielens', OFFERED_SET)}")
            with progress_bar() as progress:
                datasets.load_sample(progress=progress)
        with progress_bar() as progress:
            progress("Preparing the model", 0)
            builds.rebuild(only_if_changed=True)
        if not User.objects.filter(is_superuser=True).exists():
            self.stdout.write(f"To create an administrator, run: {command_line('createsuperuser')}")
        if settings.SIGNUP == "invite":
            self.stdout.write("Sign-up is by invitation. RECSITE_SIGNUP=open lets anyone join.")
        self.serve(address)

    def open_to_visitors(self, address: server.Address) -> None:
        """Fill in the two settings that would stand in a visitor's way, unless they were given."""
        if address.ip.is_loopback and not environment.text("RECSITE_SIGNUP"):
            settings.SIGNUP = "open"
        if address.ip.is_unspecified and not environment.text("ALLOWED_HOSTS"):
            if settings.SENDS_EMAIL:  # A caller could choose the host in somebody else's reset link.
                raise Refusal(f"with EMAIL_URL and --host {address.host}, ALLOWED_HOSTS must name the site.")
            settings.ALLOWED_HOSTS = ["*"]

    def offer_download(self) -> bool:
        """Returns whether real ratings were loaded."""
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            return False
        self.stdout.write(f"There are no films yet. {downloads.terms(OFFERED_SET)}")
        try:
            if not Confirm.ask(f"Download {OFFERED_SET} (1 MB, 100,000 ratings)?", default=True):
                return False
            self.load_movielens(OFFERED_SET)
        except EOFError:
            return False
        except (FormatError, Refusal) as error:
            self.stderr.write(str(error))
            return False
        return True

    def load_movielens(self, path_or_name: str) -> None:
        with progress_bar() as progress:
            datasets.import_movielens(path_or_name, progress=progress)


def command_line(*arguments: str) -> str:
    """What to type to run another command on this site."""
    folder = [f"RECSITE_DATA_DIR={shlex.quote(str(settings.DATA_DIR))}"]
    program = [sys.executable, sys.argv[0]] if sys.argv[0].endswith(".py") else [sys.argv[0]]
    is_chosen = settings.EMBEDDED and environment.text("RECSITE_DATA_DIR")
    return " ".join([*(folder if is_chosen else []), shlex.join([*program, *arguments])])
