import os
import sys
import textwrap
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any, NoReturn

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connections
from rich.prompt import Confirm, Prompt

from recommender.management import options
from recommender.management.commands import serve
from recommender.management.output import progress_bar
from recommender.services import datasets
from recommender.services.errors import Refusal
from recommender.services.operations import first_run
from recommender.services.recommending import builds
from recsite import environment, server


class Command(serve.Command):
    help = "Migrate, load data if there is none, build a model and serve."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--data", metavar="PATH", help="A MovieLens folder or zip, or a set's name.")
        options.add_address_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        address = server.Address(host, port)
        defaults = self.defaults_for_visitors(address)
        self.stdout.write(f"The site's files are in {settings.DATA_DIR}")
        self.migrate()
        if options["data"]:
            self.load_movielens(options["data"])
        elif self.load_sample_if_empty() and sys.stdin.isatty() and sys.stdout.isatty():
            self.offer_recommended_data()
        with progress_bar() as progress:
            progress("Preparing the model", 0)
            builds.rebuild(only_if_changed=True)
        if defaults.get("RECSITE_SIGNUP", settings.SIGNUP) == "invite":
            self.stdout.write("Sign-up is by invitation. RECSITE_SIGNUP=open lets anyone join.")
        self.become_server(address, defaults)

    def defaults_for_visitors(self, address: server.Address) -> dict[str, str]:
        """Values for the two settings that would stand in a visitor's way, unless they were given."""
        defaults: dict[str, str] = {}
        if settings.PUBLIC_URL:  # The site has a name, and loopback does not mean that visitors are local.
            return defaults
        if address.ip.is_loopback and not environment.text("RECSITE_SIGNUP"):
            defaults["RECSITE_SIGNUP"] = "open"
        if address.ip.is_unspecified and not environment.text("ALLOWED_HOSTS"):
            if settings.SENDS_EMAIL:  # A caller could choose the host in somebody else's reset link.
                raise Refusal(f"with EMAIL_URL and --host {address.host}, ALLOWED_HOSTS must name the site.")
            defaults["ALLOWED_HOSTS"] = "*"
        return defaults

    def become_server(self, address: server.Address, defaults: dict[str, str]) -> NoReturn:
        """Start `serve` afresh in this process: it forks, which is unsafe on macOS once BLAS has run."""
        connections.close_all()
        self.stdout.flush()
        arguments = ["serve", "--host", address.host, "--port", str(address.port)]
        os.execve(sys.executable, [sys.executable, sys.argv[0], *arguments], os.environ | defaults)

    def offer_recommended_data(self) -> None:
        """Ask what the set-up page asks. The server's background work does the fetching."""
        chosen = []
        with suppress(EOFError):
            for offer in first_run.OFFERS:
                if offer == first_run.POSTERS and first_run.WIKIDATA not in chosen:
                    continue
                self.stdout.write(f"\n{offer.title}")
                self.explain(offer.gives, offer.size, offer.terms)
                if Confirm.ask("Fetch this?", default=offer.is_preselected):
                    chosen.append(offer)
                    if offer == first_run.WIKIDATA and first_run.needs_contact():
                        first_run.set_contact(self.ask_for_contact())
        first_run.accept(chosen)
        if chosen:
            self.stdout.write("\nThat will arrive while the site runs. The set-up page shows its progress.")

    def ask_for_contact(self) -> str:
        self.explain(str(first_run.CONTACT.help_text))
        while True:
            answer = Prompt.ask("Your email or web address (Enter for none)")
            try:
                return str(first_run.CONTACT.clean(answer, None))
            except ValidationError as error:
                self.explain(*error.messages)

    def explain(self, *paragraphs: str) -> None:
        for paragraph in paragraphs:
            self.stdout.write(textwrap.indent(textwrap.fill(paragraph, 78), "  "))

    def load_movielens(self, path_or_name: str) -> None:
        with progress_bar() as progress:
            datasets.import_movielens(path_or_name, progress=progress)
