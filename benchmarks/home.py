"""A home server with ML-32M's films, their details and their vectors, beside the last release."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks import movielens, sites
from benchmarks.catalogue import PAGES
from benchmarks.report import at_most, seconds, table
from devtools.processes import CHECKOUT, Process

RELEASE, NAME = "4fa0781", "0.3.0"
# For targets that have not been met: the ratios beyond which a run fails.
HELD = {
    "The slowest page while details are imported": 0.3,
    "A web process's private memory, after wishes": 0.56,
    "A search with a slip, or for a person": 0.8,
    "A wish": 0.7,
    "An uncached For you": 0.9,
    "All processes at their peak, with a rebuild": 0.72,
}
SEARCHES = ["forest gump", "the godfater", "pulp ficton", "john", "meryl streep", "kubrick"]
WISHES = ["slow-burn heist", "sad films about dogs", "something like Heat but lighter", "korean thriller"]

Rows = Iterator[list[str]]


class Home:
    """An embedded site, with a member who has rated a hundred films."""

    def __init__(self, site: Any) -> None:
        self.site = site
        sites.load_large_catalogue(site)
        self.others = [sites.signed_in(site, ratings) for ratings in (20, 50, 80, 150, 300)]
        self.headers = sites.signed_in(site, 100)
        self.film = site.python("print(Film.objects.get(imdb_id='tt0133093').pk)")

    def visit(self, path: str) -> float:
        return sites.visit(self.site, path, self.headers)

    def search(self, text: str) -> float:
        return self.visit(f"/films/?{urlencode({'q': text})}")

    def uncached_for_you(self) -> float:
        """The median of some members' first visits since the start, shelves and all."""
        return float(np.median([sites.visit(self.site, "/for-you/", own) for own in self.others]))

    @contextmanager
    def serving(self) -> Iterator[Process]:
        server = self.site.serve()
        try:
            yield server
        finally:
            server.stop()

    def slowest_page_during_import(self) -> float:
        with self.serving():
            importing = self.site.start("import_details", movielens.DETAILS)
            paths, slowest = cycle(path.format(film=self.film) for path in PAGES.values()), 0.0
            while importing.running:
                slowest = max(slowest, self.visit(next(paths)))
            if importing.popen.returncode:
                raise RuntimeError(importing.log)
            return max(slowest, *(self.visit(next(paths)) for _ in PAGES))

    def take_vectors(self, other: "Home | None") -> None:
        """Both sites have the same films under the same ids, so one copies the other's vectors."""
        hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
        if other:
            shutil.copytree(other.data / "sentence-model", self.data / "sentence-model")
            self.site.python(
                _COPY_VECTORS.format(
                    source=str(other.data / "recsite.sqlite3"), table="recommender_filmvector"
                )
            )
        self.site.run("embed_films", HF_ENDPOINT=hub)
        self.site.run("rebuild")

    @property
    def data(self) -> Path:
        return self.site.folder / "data"

    def after_a_start(self) -> dict[str, float]:
        started = time.perf_counter()
        with self.serving() as server:
            self.visit("/for-you/")
            first_wish = self.search(WISHES[0])
            ready = time.perf_counter() - started
            first_search = self.search(SEARCHES[0])
            wish, search = (np.median([self.search(own[0]) for _ in range(5)]) for own in (WISHES, SEARCHES))
            for text in WISHES:
                self.search(text)
            return {
                "ready": ready,
                "first search": first_search / search,
                "first wish": first_wish / wish,
                "search": float(np.median([self.search(text) for text in SEARCHES * 4])),
                "wish": float(np.mean([np.median([self.search(own) for _ in range(5)]) for own in WISHES])),
                "For you": self.uncached_for_you(),
                "memory": sites.web_megabytes(server),
            }

    def peak_with_a_rebuild(self) -> float:
        """In megabytes, with shared pages counted once. A film is edited, embedded and asked about."""
        peak, is_done = 0.0, threading.Event()
        with self.serving() as server:

            def watch() -> None:
                nonlocal peak
                while not is_done.wait(0.1):
                    with suppress(psutil.Error):
                        peak = max(peak, 1000 * sites.shared_out_gigabytes(server))

            threading.Thread(target=watch, daemon=True).start()
            for text in WISHES:
                self.search(text)
            self.site.python(_EDIT_AND_REBUILD)
            self.visit("/for-you/")
            self.search(WISHES[0])
            time.sleep(0.3)
            is_done.set()
        return peak


_COPY_VECTORS = """
from django.db import connection
from recommender.services.base import changes
connection.cursor().execute("ATTACH %s AS other", [{source!r}])
with changes.catalogue_write():
    connection.cursor().execute("INSERT INTO {table} SELECT * FROM other.{table}")
    changes.outdate_catalogue()
"""
_EDIT_AND_REBUILD = """
import time
from recommender.services.base import changes
from recommender.services.catalogue import claims
claims.save_edits(Film.objects.first().pk, {"summary": f"Edited at {time.time()}.", "cast": ["A New Name"]})
changes.request_rebuild(urgent=True)
while Change.objects.exists():
    time.sleep(0.5)
"""


def run() -> None:
    with sites.checked_out(RELEASE) as release, ExitStack() as stack:
        both = [
            Home(stack.enter_context(sites.running_site(embedded=True, checkout=own)))
            for own in (release, CHECKOUT)
        ]
        table(["With 88,000 films, on SQLite", NAME, "Now", "Ratio"], _compared(*both))


def _compared(then: Home, now: Home) -> Rows:
    def in_turns(measure: Callable[[Home], Any], rounds: int = 1) -> list[list[Any]]:
        return [
            list(own) for own in zip(*([measure(then), measure(now)] for _ in range(rounds)), strict=True)
        ]

    def row(name: str, figures: list[list[float]], style: str, target: float) -> list[str]:
        before, after = np.median(figures, axis=1)
        return [
            name,
            style.format(before),
            style.format(after),
            at_most(after / before, target, held=HELD.get(name)),
        ]

    yield row(
        "The slowest page while details are imported",
        in_turns(Home.slowest_page_during_import),
        "{:.0f} ms",
        0.2,
    )
    then.take_vectors(None)
    now.take_vectors(then)
    starts = in_turns(Home.after_a_start, 3)
    of_starts = {name: [[own[name] for own in side] for side in starts] for name in starts[0][0]}
    yield row("From start to the first list and wish", of_starts["ready"], "{:.1f} s", 0.3)
    yield row("A web process's private memory, after wishes", of_starts["memory"], "{:.0f} MB", 0.5)
    yield row("A search with a slip, or for a person", of_starts["search"], "{:.0f} ms", 0.5)
    yield row("A wish", of_starts["wish"], "{:.0f} ms", 0.5)
    yield row("An uncached For you", of_starts["For you"], "{:.0f} ms", 0.5)
    for name in ("first search", "first wish"):
        before, after = np.median(of_starts[name], axis=1)
        yield [f"The {name}, against later ones", f"{before:.1f}×", at_most(after, 3, "{:.1f}×"), ""]
    commands = in_turns(lambda home: seconds(lambda: home.site.run("recommend", "reader100")), 5)
    yield row("`recsite recommend`", commands, "{:.2f} s", 0.6)
    yield row(
        "All processes at their peak, with a rebuild", in_turns(Home.peak_with_a_rebuild), "{:.0f} MB", 0.6
    )
