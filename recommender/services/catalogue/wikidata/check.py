"""Tries each kind of call on one known film, and stores no film."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import TypeVar

from django.conf import settings

from recommender.models import SiteOptions
from recommender.services.catalogue.wikidata import endpoints, updates
from recommender.services.errors import Refusal
from recommender.sources.wikimedia import AskedToWait, ServiceError
from recommender.sources.wikipedia import read_articles

Answer = TypeVar("Answer")

ITEM, IMDB_ID, TITLE = endpoints.KNOWN_FILM, "tt0133093", "The Matrix"


def check_services() -> Iterator[str]:
    """Yields a line for each step that works. The first that does not raises `Refusal`."""
    updates.require_no_pause()
    wikidata = endpoints.in_use()
    yield f"Query service: {wikidata.graph.endpoint}"

    def step(name: str, setting: str, call: Callable[[], Answer | None]) -> Answer:
        try:
            if answer := call():
                return answer
            problem = f"The reply had nothing about {TITLE}."
        except ServiceError as error:
            if isinstance(error, AskedToWait):
                updates.note_pause(error)
            problem = str(error)
        raise Refusal(f"{name} failed. {problem} RECSITE_{setting} is {getattr(settings, setting)}")

    sparql = "WIKIDATA_SPARQL_URL"
    item = step("Fetching details", sparql, lambda: wikidata.describe([ITEM], date.today()).get(ITEM))
    record, details = item.film
    if missing := endpoints.missing_details(item):
        raise Refusal(f"The query service gave {TITLE} without: {', '.join(missing)}. See RECSITE_{sparql}.")
    if endpoints.staleness(wikidata.graph.updated_on):
        raise Refusal(f"The query service's data is from {wikidata.graph.updated_on}. See RECSITE_{sparql}.")
    directors = " and ".join(details.directors)
    yield f"Details: {record.title} ({record.year}), by {directors}, {details.runtime} minutes."

    step("Finding by IMDb id", sparql, lambda: ITEM in wikidata.with_ids("imdb", [IMDB_ID]).get(IMDB_ID, ()))
    yield "Finding by IMDb id: works."
    day = details.released or date.today()
    week = (day, day + timedelta(days=7))
    step("Listing by date", sparql, lambda: ITEM in wikidata.released(*week, details.sitelinks or 0))
    yield "Listing by date: works."
    step("Finding by title", "WIKIDATA_API_URL", lambda: ITEM in wikidata.called(TITLE, record.year))
    yield "Finding by title: works."

    def summary() -> str:
        articles = read_articles(wikidata.client, settings.WIKIPEDIA_API_URL, [details.wikipedia])
        return articles[details.wikipedia].summary

    yield f"Summary: {step('Reading Wikipedia', 'WIKIPEDIA_API_URL', summary)[:70]}…"
    if not SiteOptions.current().wikimedia_contact:
        yield "Give a contact under Outside services or in RECSITE_CONTACT, and updates run much faster."
