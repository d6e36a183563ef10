import json
from argparse import ArgumentParser
from typing import Any

from recommender.engine.methods import DEFAULT, METHODS
from recommender.management.base import SiteCommand, positive
from recommender.services import accounts, builds, recommendations, serving


class Command(SiteCommand):
    help = "Print a user's top films."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", help="a username, or a data set's user id (196, or ml-100k:196)")
        parser.add_argument("-n", type=positive, default=10, help="how many films")
        parser.add_argument("--algorithm", choices=METHODS, default=DEFAULT)
        parser.add_argument("--json", action="store_true", help="print the API's JSON")

    def handle(self, **options: Any) -> None:
        user = accounts.find_user(options["user"])
        if not builds.published():
            builds.rebuild()
        serving.warm_up()
        top = recommendations.top_list(user, options["n"], algorithm=options["algorithm"])
        self.stdout.write(json.dumps(top))
