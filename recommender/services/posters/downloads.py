"""Fetches posters on threads of the web process, since a Celery worker may not share its disk.

Each outside host has two lanes, and a lane fetches one poster at a time. So no host is sent many requests
at once, and a slow one holds up only its own posters.
"""

import logging
import threading
import time
import zlib
from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from django.conf import settings

from recommender.formats.errors import FormatError
from recommender.formats.posters import shrink
from recommender.services.posters import store
from recommender.sources.client import AskedToWait, ServiceError, Unusable, user_agent
from recommender.sources.web import Fetcher

log = logging.getLogger(__name__)

MOST_BYTES = 10_000_000
MOST_SECONDS = 15
LANES_PER_HOST = 2
MOST_LANES = 8
LONGEST_LANE = 100
RETRY_SECONDS = 600
RETRY_UNUSABLE_SECONDS = 86400
WIKIMEDIA_GAP_SECONDS = LANES_PER_HOST * 60 / 200  # It allows 200 requests a minute.

Download = Callable[[], bytes]

_lanes: dict[str, dict[str, Download]] = {}
_changing_lanes = threading.Lock()
_shrinking = threading.Lock()  # One large picture in memory at a time.


def fetch_soon(source: str, *, contact: str = "", download: Download | None = None) -> bool:
    """Ask for a poster, without waiting. Returns whether it is worth looking for again shortly.

    It comes from the public web, unless a media server's own `download` is given.
    """
    host = _host_of(source)
    if not host or _is_paused(source) or not store.has_room():
        return False
    lane = f"{host} {zlib.crc32(source.encode()) % LANES_PER_HOST} {download is None}"
    download = download or partial(from_the_web, source, contact=contact)
    # What does not fit is dropped: a browser that still wants it asks again.
    with _changing_lanes:
        if lane in _lanes:
            if len(_lanes[lane]) < LONGEST_LANE:
                _lanes[lane].setdefault(source, download)
        elif len(_lanes) < MOST_LANES:
            threading.Thread(target=_work_through, args=[lane], name="posters", daemon=True).start()
            _lanes[lane] = {source: download}
    return True


def _host_of(source: str) -> str:
    try:
        return urlsplit(source).hostname or ""
    except ValueError:
        return ""


def _is_paused(source: str) -> bool:
    return store.is_paused(source) or store.is_paused(_host_of(source))


def _work_through(lane: str) -> None:
    while job := _next_in(lane):
        source, download = job
        try:
            with store.lock(lane):
                if not store.read(source) and not _is_paused(source):
                    _fetch(source, download)
        except Exception:
            log.exception("Could not keep a poster.")


def _next_in(lane: str) -> tuple[str, Download] | None:
    with _changing_lanes:
        if _lanes[lane]:
            source = next(iter(_lanes[lane]))
            return source, _lanes[lane].pop(source)
        del _lanes[lane]
        return None


def from_the_web(source: str, *, contact: str) -> bytes:
    return Fetcher(user_agent(contact), settings.POSTER_HOSTS, MOST_BYTES, MOST_SECONDS).get(source)


def _fetch(source: str, download: Download) -> None:
    host, started = _host_of(source), time.monotonic()
    try:
        picture = download()
        with _shrinking:
            store.save(source, shrink(picture))
    except (ServiceError, FormatError) as error:
        log.warning("No poster from %s: %s", source.partition("?")[0], error)
        if isinstance(error, AskedToWait):
            store.pause(host, error.seconds)
        elif isinstance(error, Unusable | FormatError):
            store.pause(source, RETRY_UNUSABLE_SECONDS)
        else:
            store.pause(source, RETRY_SECONDS)
    if host.endswith((".wikimedia.org", ".wikipedia.org")):
        time.sleep(max(0, started + WIKIMEDIA_GAP_SECONDS - time.monotonic()))
