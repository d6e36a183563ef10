"""Which query service the site asks, when it moves to another, and whether its answers have grown old."""

import logging
from datetime import date, timedelta
from functools import cache, lru_cache

from django.conf import settings
from django.utils import timezone

from recommender.models import SiteOptions, WikidataJob, WikidataState
from recommender.services.base import clock
from recommender.sources.client import AskedToWait, ServiceError
from recommender.sources.wikidata import SUCCESSORS, Wikidata
from recommender.sources.wikidata_items import Item
from recommender.sources.wikimedia import Client

log = logging.getLogger(__name__)

STALE_AFTER = timedelta(days=7)
WARN_EVERY = timedelta(hours=12)
KNOWN_FILM = "Q83495"  # The Matrix.
_EXPECTED = ("directors", "cast", "countries", "languages", "runtime", "wikipedia", "released")


def in_use() -> Wikidata:
    moved_to = WikidataState.current().endpoint
    return _at(moved_to if moved_to in _choices() else settings.WIKIDATA_SPARQL_URL)


def staleness(data_from: date | None) -> str:
    """What to tell staff, if data of this date is too old."""
    if data_from is None or timezone.now().date() - data_from <= STALE_AFTER:
        return ""
    return (
        f"The catalogue is out of date: it has nothing from Wikidata since {data_from}. "
        "The query service may have closed or stopped updating. "
        "`recsite update_catalogue --check` tests it, and names the setting to change."
    )


def missing_details(known_film: Item) -> list[str]:
    return [name for name in _EXPECTED if not getattr(known_film.film.details, name)]


def warn_if_stale(state: WikidataState) -> None:
    if _is_time_to_warn(state):
        state.warned_at = timezone.now()
        state.save(update_fields=["warned_at"])
        log.error("%s %s", staleness(state.data_from), state.problem)


def leave_if_unfit(state: WikidataState) -> None:
    """Move off a service that keeps failing or has old data. One that refuses this site is not got round."""
    graph = in_use().graph
    keeps_failing = state.failures > 1 and graph.is_failing
    has_old_data = not state.failures and _is_time_to_warn(state)
    if not keeps_failing and not has_old_data:
        return
    current = graph.endpoint
    for other in (_at(endpoint) for endpoint in _choices() if endpoint != current):
        if _is_fit(other):
            if staleness(state.data_from):  # The lists lack what has come out since.
                WikidataJob.objects.filter(kind=WikidataJob.Kind.PERIOD).update(due_at=timezone.now())
            state.endpoint, state.data_from = other.graph.endpoint, other.graph.updated_on
            state.save(update_fields=["endpoint", "data_from"])
            log.warning("%s is failing or out of date, so the site now asks %s.", current, state.endpoint)


def _is_time_to_warn(state: WikidataState) -> bool:
    is_due = state.warned_at is None or clock.has_passed(WARN_EVERY, since=state.warned_at)
    return is_due and bool(staleness(state.data_from))


def _is_fit(wikidata: Wikidata) -> bool:
    """Whether it has current data, and describes a known film in full."""
    try:
        film = wikidata.describe([KNOWN_FILM], timezone.now().date()).get(KNOWN_FILM)
    except AskedToWait:
        raise
    except ServiceError as error:
        log.warning("The other query service is no better. %s", error)
        return False
    return film is not None and not missing_details(film) and not staleness(wikidata.graph.updated_on)


def _choices() -> list[str]:
    """Only Wikimedia's own service has another, so nothing goes to anyone else unasked."""
    chosen = settings.WIKIDATA_SPARQL_URL
    return [chosen, SUCCESSORS[chosen]] if chosen in SUCCESSORS else [chosen]


def _at(endpoint: str) -> Wikidata:
    client = _client_for(SiteOptions.current().wikimedia_contact)
    return _for_a_day(client, endpoint, settings.WIKIDATA_API_URL, timezone.now().date())


@cache
def _client_for(contact: str) -> Client:
    """One for the process, so that its pace holds from one slice of work to the next."""
    return Client(contact)


@lru_cache(maxsize=2)
def _for_a_day(client: Client, endpoint: str, api: str, day: date) -> Wikidata:
    """Kept between slices, since it takes several queries to learn what kinds of film there are."""
    return Wikidata(client, endpoint, api)
