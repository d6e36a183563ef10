"""A Letterboxd member's public feed, which holds about their last 50 diary entries."""

import re

from recommender.formats.errors import FormatError
from recommender.formats.history import Entry
from recommender.formats.history.letterboxd_feed import read_feed
from recommender.sources.calls import Service
from recommender.sources.client import Refused, unreadable

USERNAME = re.compile(r"\A[A-Za-z0-9_]{2,30}\Z")

_PROFILE = re.compile(r"(?:https?://)?(?:www\.)?letterboxd\.com/([^/?#]+)(?:[/?#].*)?")
_NOT_PROFILES = {"film", "films", "lists", "members", "journal", "search", "settings", "activity", "director"}


def username_in(text: str) -> str:
    """The username, in lower case, from a name, an @name or the address of a profile or feed, if any."""
    text = text.strip().lower()
    profile = _PROFILE.fullmatch(text)
    name = profile[1] if profile else text.removeprefix("@").strip("/")
    return name if USERNAME.match(name) and name not in _NOT_PROFILES else ""


def diary(address: str, username: str, user_agent: str) -> list[Entry]:
    """The films in the member's feed, most recently logged first."""
    if not USERNAME.match(username):
        raise Refused("That is not a Letterboxd username.")
    service = Service("Letterboxd", address)
    # Letterboxd's own addresses are in lower case, and a redirect would not be followed.
    reply = service.call("GET", service.url(f"/{username.lower()}/rss/"), {"User-Agent": user_agent})
    if reply.status == 404:
        raise Refused(f"Letterboxd has no member called {username}.")
    reply.check()
    try:
        return read_feed(reply.body)
    except FormatError as error:
        raise unreadable(service.name) from error
