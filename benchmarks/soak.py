"""Ten minutes of mixed reads and writes on a production site."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from benchmarks import sites
from benchmarks.report import at_most, table
from recommender.engine.methods import SERVED

MINUTES = 10


def run() -> None:
    with sites.running_site() as site:
        sites.load_latest_small(site)
        processes = {"Web": site.serve(), "Worker": site.worker()}
        site.scheduler()
        members, reader = site.members(*(f"member{n}" for n in range(6))), sites.signed_in(site, 100)
        deadline, sizes = time.monotonic() + 60 * MINUTES, []
        with ThreadPoolExecutor(len(members)) as pool:
            runs = [
                pool.submit(_use, site, member, reader, seed, deadline) for seed, member in enumerate(members)
            ]
            while time.monotonic() < deadline:
                sizes.append([sum(sites.private_megabytes(process)) for process in processes.values()])
                time.sleep(2)
        statuses = sum((run.result() for run in runs), Counter[int]())
        builds = members[0].recommendations()["model_version"]
    errors = sum(count for status, count in statuses.items() if status >= 300)
    rows = [[f"Errors in {statuses.total():,} calls, over {builds} builds", at_most(errors, 0, "{}")]]
    _, middle, last = (np.median(third, axis=0) for third in np.array_split(np.array(sizes), 3))
    for name, before, after in zip(processes, middle, last, strict=True):
        rows.append(
            [
                f"{name} memory: {before:.0f} MB in the middle third, {after:.0f} MB in the last",
                at_most(after / before, 1.1),
            ]
        )
    table([f"{MINUTES} minutes", "Result"], rows)


def _use(site: Any, member: Any, reader: dict[str, str], seed: int, deadline: float) -> Counter[int]:
    chance, statuses = random.Random(seed), Counter[int]()
    while time.monotonic() < deadline:
        film = chance.randint(1, 400)
        replies = [
            member.request("PUT", f"me/ratings/{film}/", {"rating": chance.randint(1, 10) / 2}),
            member.request("GET", f"me/recommendations/?algorithm={chance.choice(list(SERVED))}"),
            member.request("GET", "me/recommendations/"),
            member.request("DELETE", f"me/ratings/{chance.randint(1, 400)}/"),
            site.get(
                chance.choice(["/for-you/", f"/films/{film}/", "/films/?q=star", "/how-it-works/"]), **reader
            ),
        ]
        statuses.update(reply.status for reply in replies)
        time.sleep(0.3)
    return statuses
