"""The background work on connections, as two tasks, so that a slow service ties up two workers at most.

Each holds a lock that dies with its worker. Short calls have their own task, so no library delays a link.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import QuerySet

from recommender.services.base import locks
from recommender.services.catalogue import identity
from recommender.services.connections import film_requests, linking, playlists, syncs

SLICE_SECONDS = 20  # After this, no more is begun until the next sweep.

# What is due, and the step to take with each. A step postpones its row first, in case it crashes.
Job = tuple[Callable[[], QuerySet[Any]], Callable[[Any], None]]

_CALLS: Sequence[Job] = (
    (linking.due_links, linking.advance),
    (film_requests.due_requests, film_requests.send),
    (linking.due_sign_outs, linking.sign_out),
)
_SYNCS: Sequence[Job] = ((syncs.due_syncs, syncs.sync), (playlists.due_playlists, playlists.fill_playlist))


def has_calls() -> bool:
    return any(due().exists() for due, _ in _CALLS)


def has_syncs() -> bool:
    return syncs.running_syncs().exists() or any(due().exists() for due, _ in _SYNCS)


def make_calls() -> None:
    with locks.exclusive("service-calls") as taken:
        if taken:
            _work_through(_CALLS)


def run_syncs() -> None:
    with locks.exclusive("syncs") as taken:
        if taken:
            syncs.note_interrupted()
            _work_through(_SYNCS)
            identity.forget_index()  # It is large, and an idle worker has no use for it.


def _work_through(jobs: Sequence[Job]) -> None:
    """The jobs take turns, and each takes the row that has waited longest."""
    deadline = time.monotonic() + SLICE_SECONDS
    has_worked = True
    while has_worked and time.monotonic() < deadline:
        has_worked = False
        for due, step in jobs:
            if row := due().order_by("due_at", "pk").first():
                step(row)
                has_worked = True
