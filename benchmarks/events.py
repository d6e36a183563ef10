"""How fast a client's events go in, against a raw COPY of the same rows. It needs PostgreSQL and Redis."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks import movielens, sites
from benchmarks.report import at_least, at_most, seconds, table
from recommender.api.clients.base import MOST_ROWS
from recommender.services.base.turns import batches
from tests.support.site import fetch

TARGET = "recommender_event (user_id, film_id, type, time, count)"

# A user's id, a film's id and a time.
Rows = list[tuple[str, str, str]]


def run() -> None:
    table(["Events", "A second", "Raw `COPY`", "Ratio"], _rates())
    table(["A cached list", "With 10 events", "With 100,000", "Ratio"], [_busy_user()])


def _rates() -> Iterator[list[str]]:
    ratings = movielens.hashed_split("ml-1m", salt=0).train
    # Shuffled, so that each call has thousands of users, as a log's would.
    ratings = np.random.default_rng(0).permutation(ratings)
    times = np.datetime_as_string(
        np.datetime64("2024-01-01T00:00:00") + np.arange(len(ratings)), timezone="UTC"
    )
    rows = list(
        zip(
            map(str, ratings["user"].tolist()),
            map(str, ratings["film"].tolist()),
            times.tolist(),
            strict=True,
        )
    )
    for name, prepare in [("By the API, 10,000 a call", _by_api), ("By `import_events`", _from_a_file)]:
        with sites.running_site() as site:
            films = "".join(f"{film},Film {film}\n" for film in {film for _, film, _ in rows})
            (site.folder / "films.csv").write_text(f"id,title\n{films}")
            site.run("import_dataset", "films.csv", "--name", "shop")
            ours, raw = seconds(prepare(site, rows)), _raw_copy_seconds(site, len(rows))
        yield [
            name,
            f"{len(rows) / ours:,.0f}",
            f"{len(rows) / raw:,.0f}",
            at_least(raw / ours, 0.5, held=0.42),
        ]


def _busy_user() -> list[str]:
    with sites.running_site() as site:
        (site.folder / "films.csv").write_text("id,title\n" + "".join(f"{n},Film {n}\n" for n in range(5000)))
        site.run("import_dataset", "films.csv", "--name", "shop")
        counts = {"quiet": 10, "busy": 100_000}
        rows = [(user, str(n % 4000), str(10**9 + n)) for user in counts for n in range(counts[user])]
        _from_a_file(site, rows)()
        site.run("rebuild")
        key = {"Authorization": f"Token {site.run('create_key', 'shop').stdout.strip()}"}
        site.serve("--workers", 1)
        quiet, busy = sites.page_times(
            *((site, f"/api/v1/datasets/shop/users/{user}/recommendations/", key) for user in counts)
        )
    return ["A client's user", f"{quiet:.1f} ms", f"{busy:.1f} ms", at_most(busy / quiet, 1.25)]


def _by_api(site: Any, rows: Rows) -> Callable[[], None]:
    key = site.run("create_key", "shop").stdout.strip()
    headers = {"Authorization": f"Token {key}", "Content-Type": "application/json"}
    events = [{"user": user, "movie": film, "type": "like", "at": at} for user, film, at in rows]
    bodies = [json.dumps({"events": some}).encode() for some in batches(events, MOST_ROWS)]
    site.serve("--workers", 1)

    def send() -> None:
        for body in bodies:
            if (
                reply := fetch(site.port, "/api/v1/datasets/shop/events/", "POST", body, headers)
            ).status != 200:
                raise RuntimeError(reply.json)

    return send


def _from_a_file(site: Any, rows: Rows) -> Callable[[], None]:
    (site.folder / "events.csv").write_text(
        "user,item,time\n" + "".join(",".join(row) + "\n" for row in rows)
    )
    return lambda: site.run("import_events", "events.csv", "--name", "shop", "--type", "like")


def _raw_copy_seconds(site: Any, sent: int) -> float:
    """The median of three, into the same table, with its indexes and foreign keys, and known users."""
    with sites.connect(site) as database:
        with database.cursor().copy(f"COPY {TARGET} TO STDOUT") as out:
            rows = b"".join(out)
        if rows.count(b"\n") != sent:
            raise RuntimeError("Some events were not stored.")

        def copy() -> None:
            with database.cursor().copy(f"COPY {TARGET} FROM STDIN") as into:
                into.write(rows)

        times = []
        for _ in range(3):
            database.execute("TRUNCATE recommender_event")
            times.append(seconds(copy))
        return float(np.median(times))
