import os
from argparse import ArgumentParser
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.http.request import validate_host
from threadpoolctl import threadpool_limits

from recommender.embedded import BackgroundProcess
from recommender.management import running
from recommender.management.base import BriefCommand, require_migrated, whole_number
from recommender.services import health, serving
from recsite import environment, server

# Each worker holds a database connection for each thread, and PostgreSQL allows 100 by default.
MOST_DEFAULT_WORKERS = 4


class Command(BriefCommand):
    help = "Serve the site. Without DATABASE_URL, also migrate and do the background work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        running.add_address_arguments(parser)
        parser.add_argument(
            "--workers",
            type=whole_number(1, 256),
            help=f"Web processes (default: 1 on SQLite, else one a core, up to {MOST_DEFAULT_WORKERS}).",
        )

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        address = server.Address(host, port)
        if settings.EMBEDDED:
            self.migrate()
        require_migrated()
        self.serve(address, options["workers"])

    def migrate(self) -> None:
        if not health.is_migrated():
            call_command("migrate", interactive=False, verbosity=0)

    def serve(self, address: server.Address, workers: int | None = None) -> None:
        if not environment.text("ALLOWED_HOSTS"):
            settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, address.name]
        application = get_wsgi_application()
        import_module(settings.ROOT_URLCONF)
        import_module("scipy.linalg")  # The limit reaches only the libraries that are loaded.
        threadpool_limits(1)
        serving.warm_up()
        connections.close_all()  # The workers inherit the model, but must not share a connection.
        caches.close_all()
        default_workers = 1 if settings.EMBEDDED else min(os.cpu_count() or 1, MOST_DEFAULT_WORKERS)
        server.serve(
            application,
            address,
            workers=workers or default_workers,
            companion=BackgroundProcess() if settings.EMBEDDED else None,
            when_ready=lambda: self.announce(address),
        )

    def announce(self, address: server.Address) -> None:
        self.stdout.write(f"recsite is serving at {address.url} (Ctrl-C stops it)")
        allowed = settings.ALLOWED_HOSTS
        if "*" not in allowed and (address.ip.is_unspecified or not validate_host(address.name, allowed)):
            self.stdout.write(f"It answers only to {', '.join(dict.fromkeys(allowed))}: see ALLOWED_HOSTS.")
        self.stdout.flush()
