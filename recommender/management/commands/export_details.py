from typing import Any

from recommender.formats.details import DETAILS, as_line
from recommender.formats.records import FACTS
from recommender.management.base import SiteCommand
from recommender.models import Film
from recommender.services.base.turns import id_batches


class Command(SiteCommand):
    help = "Print the catalogue with its details, as the JSON Lines that import_details reads."

    def handle(self, *args: Any, **options: Any) -> None:
        listed = Film.objects.listed().order_by("pk")
        for some in id_batches(listed):
            for values in listed.filter(pk__in=some).values(*FACTS, *DETAILS):
                self.stdout.write(as_line(values))
