"""A member's lists on a home server: each page and call, beside My films for as many ratings."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, cycle
from typing import Any

import numpy as np

from benchmarks import sites
from benchmarks.report import at_most, race, table

LISTS, FILMS = 200, 5000
TARGET = 2
ROUNDS = 21
MY_FILMS = "/my/ratings/"
LAST_PAGE = f"/my/lists/{{list}}/?page={FILMS}"  # It has the suggestions.

OF_MANY_LISTS = [
    "/my/lists/",
    "/films/{film}/lists/",
    "/tonight/?list={list}",
    "/api/v1/me/lists/",
]
OF_A_LONG_LIST = [
    "/my/lists/",
    *(f"/my/lists/{{list}}/?sort={order}" for order in ("list", "best", "us", "acclaim", "fame", "newest")),
    "/my/lists/{list}/?unseen=on",
    LAST_PAGE,
    "/my/lists/{list}/order/",
    "/my/lists/{list}/add/",
    "/films/{film}/lists/",
    "/tonight/?list={list}",
    "/tonight/?list={list}&companion=friend",
    "/api/v1/me/lists/{list}/",
    *(f"/api/v1/me/lists/{{list}}/movies/?order={order}" for order in ("list", "best", "us")),
    "/api/v1/me/lists/{list}/suggestions/",
    "/api/v1/me/tonight/?list={list}",
    "{feed}?list={list}",
]
# After a rating these must rank films afresh, which alone takes as long as My films. They miss the target.
HELD_UNCACHED = {
    "/my/lists/{list}/?sort=best": 2.4,
    "/my/lists/{list}/?sort=us": 2.8,
    LAST_PAGE: 2.8,
    "/my/lists/{list}/add/": 2.3,
}

# A fifth of the listed films are among those that the member has rated.
_FILL = """
from recommender.services import groups
from recommender.services.accounts import feeds, tokens
user, friend = User.objects.get(username="reader{ratings}"), User.objects.get(username="friend")
group = groups.start_group(user, leave_out_seen=True)
groups.join(friend, group.link, leave_out_seen=True)
rated = list(user.ratings.values_list("film", flat=True))[: {films} // 5]
others = Film.objects.listed().exclude(ratings__user=user).order_by("-rating_count")
films = sorted([*rated, *others.values_list("pk", flat=True)[: {films} - len(rated)]])
for number in range({lists}):
    film_list = user.film_lists.create(name=f"Crime, part {{number}}", group=group)
    ListEntry.objects.bulk_create(
        ListEntry(film_list=film_list, film_id=film, position=place, added_by=user)
        for place, film in enumerate(films[number :: {lists}])
    )
print(film_list.pk, films[-1], feeds.renew_feed(user), tokens.create_token(user))
"""


class Reader:
    """A member with so many ratings, and `FILMS` films spread over so many shared lists."""

    def __init__(self, site: Any, ratings: int, lists: int) -> None:
        self.site, self.headers = site, sites.signed_in(site, ratings)
        *names, token = site.python(_FILL.format(ratings=ratings, lists=lists, films=FILMS)).split()
        self.names = dict(zip(("list", "film", "feed"), names, strict=True))
        self.api, self.stars = site.api(token), cycle([3, 4])

    def rows(self, paths: list[str], label: str) -> Iterator[list[str]]:
        for path in paths:
            own, my_films, uncached = np.median([self._round(path) for _ in range(ROUNDS)], axis=0)
            verdict = at_most(uncached / my_films, TARGET, held=HELD_UNCACHED.get(path))
            yield [f"`{path}`", label, *_beside(own, my_films), verdict]

    def write_rows(self, label: str) -> Iterator[list[str]]:
        path = "me/lists/{list}/movies/{film}/".format(**self.names)
        writes = {
            "Removing a film": partial(self.api.delete, path),
            "Adding a film": partial(self.api.put, path, None),
            "Moving it from last to first": partial(self.api.put, path, {"position": 1}),
        }
        *times, my_films = race(*writes.values(), partial(self._visit, MY_FILMS), rounds=ROUNDS)
        for name, own in zip(writes, times, strict=True):
            yield [name, label, *_beside(1000 * own, 1000 * my_films), ""]

    def _round(self, path: str) -> tuple[float, float, float]:
        """A rating outdates all that is cached for the member, so the first visit after it is uncached."""
        self.api.rate(self.names["film"], next(self.stars))
        uncached = self._visit(path)
        return self._visit(path), self._visit(MY_FILMS), uncached

    def _visit(self, path: str) -> float:
        return sites.visit(self.site, path.format(**self.names), self.headers)


def _beside(own: float, my_films: float) -> list[str]:
    return [f"{own:.0f} ms", f"{my_films:.0f} ms", at_most(own / my_films, TARGET)]


def measure(site: Any) -> None:
    sites.signed_in(site, 100)
    site.python('User.objects.filter(username="reader100").update(username="friend")')
    # A reader is named after their count of ratings, so the two differ by one.
    many, long = Reader(site, FILMS + 1, LISTS), Reader(site, FILMS, 1)
    site.run("rebuild")
    site.serve()
    rows = chain(
        many.rows(OF_MANY_LISTS, f"{LISTS} lists"),
        long.rows(OF_A_LONG_LIST, f"{FILMS:,} films"),
        long.write_rows(f"{FILMS:,} films"),
    )
    table(["Page or call", "With", "Time", "My films", "Ratio", "Uncached"], rows)


def run() -> None:
    with sites.running_site(embedded=True) as site:
        sites.load_large_catalogue(site)
        measure(site)
