"""Members who keep rating and reading while something goes wrong, and check what they are told."""

import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from threading import Event

from devtools.processes import wait_until

# Between one member's rounds. Brisk traffic would take most of a core from whatever else a test waits for.
USUAL_PAUSE, BRISK_PAUSE = 1, 0.2


class Traffic:
    """`replies` holds (status, seconds) for each call, with a status of 0 if the server was not there."""

    def __init__(self, members):
        self.members, self.pause = members, USUAL_PAUSE
        self.replies = []
        self.acknowledged = [{} for _ in members]
        self.stopping = Event()

    def __enter__(self):
        self.pool = ThreadPoolExecutor(len(self.members))
        self.runs = [
            self.pool.submit(self.run, *pair) for pair in zip(self.members, self.acknowledged, strict=True)
        ]
        self.let_pass(10)
        return self

    def __exit__(self, *exception):
        self.stopping.set()
        self.pool.shutdown()
        for run in self.runs:
            run.result()

    def let_pass(self, calls):
        """Go briskly until this many more calls have been made."""
        goal, self.pause = len(self.replies) + calls, BRISK_PAUSE
        wait_until(
            lambda: len(self.replies) >= goal or any(run.done() for run in self.runs), "calls", timeout=120
        )
        self.pause = USUAL_PAUSE

    def run(self, member, acknowledged):
        while not self.stopping.wait(self.pause):
            if top := self.call(member, "GET", "me/recommendations/"):
                films = [pick["movie"]["id"] for pick in top["results"]]
                assert len(set(films) - set(acknowledged)) == 10
                stars = 1 + len(acknowledged) % 5
                if self.call(member, "PUT", f"me/ratings/{films[0]}/", {"rating": stars}):
                    acknowledged[films[0]] = stars

    def call(self, member, *request):
        started = time.monotonic()
        try:
            reply = member.request(*request)
        except (OSError, HTTPException):
            reply = None
        self.replies.append((reply.status if reply else 0, time.monotonic() - started))
        return reply.json if reply and reply.status == 200 else None

    @property
    def statuses(self):
        return {status for status, _ in self.replies}

    @property
    def slowest(self):
        return max(seconds for _, seconds in self.replies)

    def check_nothing_was_lost(self):
        for member, acknowledged in zip(self.members, self.acknowledged, strict=True):
            rows = member.get("me/ratings/?page_size=1000")["results"]
            assert acknowledged
            assert acknowledged.items() <= {row["movie"]["id"]: row["rating"] for row in rows}.items()
