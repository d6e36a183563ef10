from typing import Any

from django.conf import settings

from recommender.formats.errors import FormatError
from recommender.http import provider_calls
from recommender.management.base import SiteCommand
from recommender.services.errors import Refusal
from recommender.services.operations import outside_checks
from recommender.sources.client import ServiceError


class Command(SiteCommand):
    help = "Try each outside service that is turned on, by reading only, and say what to change."

    def handle(self, *args: Any, **options: Any) -> None:
        checks, failed = outside_checks.turned_on(), []
        if settings.OIDC:
            checks[f"Sign-in with {settings.OIDC.name}"] = provider_calls.check
        if not checks:
            self.stdout.write(
                "No outside service is turned on. Staff choose them in the admin, under Outside services."
            )
        for name, check in checks.items():
            self.stdout.write(name)
            try:
                for finding in check():
                    self.stdout.write(f"  {finding}")
            except (ServiceError, Refusal, FormatError) as problem:
                self.stdout.write(f"  FAILED: {problem}")
                failed.append(name)
        if failed:
            raise Refusal(f"These need attention: {', '.join(failed)}.")
