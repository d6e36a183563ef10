"""Trakt's JSON. An entry's line is its place in the list."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from recommender.formats.errors import FormatError
from recommender.formats.history import entries, lists
from recommender.formats.history.dates import read_date
from recommender.formats.history.entries import LIST, LISTED, Entry, ImportFile, heading_for, tidy
from recommender.formats.history.questions import Answers
from recommender.formats.history.statuses import status_of_list
from recommender.formats.history.viewings import with_viewing
from recommender.formats.history.writer import film_key
from recommender.formats.records import FilmRecord
from recommender.formats.scales import Scale
from recommender.formats.tables import to_number

# Counted before parsing, which can take 25 times the memory of the text.
MOST_BRACKETS, MOST_COMMAS = 500_000, 1_500_000
KINDS = ("episode", "season", "show", "movie")
DATES = ("rated_at", "last_watched_at", "watched_at", "listed_at")
# Lists that the member made are named `lists-list-…`, and may be called anything, "watchlist" included.
_WATCHLIST = r"watchlist[^a-z]*(movies|shows)?[^a-z]*\.json"
_CUSTOM_LIST = re.compile(rf"(^|[/-])lists[/-](?!{_WATCHLIST})")
_HISTORY = re.compile(
    rf"(^|[/-])({_WATCHLIST}|(ratings([/-].*)?|watched([/-](movies|shows|history).*|[-_ ]?[0-9]*))\.json)$"
)
_ONE_SHOWING = timedelta(hours=3)


def is_history_file(path: str) -> bool:
    """Whether a file in Trakt's zip holds ratings, watched films, plays or the watchlist."""
    return bool(_HISTORY.search(path.lower())) and not _CUSTOM_LIST.search(path.lower())


def read_trakt(text: str, name: str, answers: Answers, *, is_alone: bool) -> ImportFile:
    """A zip lists its series in another file, so their episodes' plays are not listed again."""
    if text.count("{") + text.count("[") > MOST_BRACKETS or text.count(",") > MOST_COMMAS:
        raise FormatError(f"{name} holds too many values. Split the file, and import each part.")
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{name} is not valid JSON ({error}). Export it again.") from None
    if not isinstance(items, list) or (items and not any(map(_kind, items))):
        raise FormatError(f"{name} is JSON, but not a list of films as Trakt exports them.")
    entries.check_length(len(items))
    listed = "watchlist"
    is_list = any(_kind(item) and "listed_at" in item and item.get("rating") is None for item in items)
    if is_list and not is_history_file(name):
        listed = status_of_list(None, answers)
    if listed == LIST:
        return ImportFile("Trakt", _as_a_list(items, name))
    numbered = [(line, item) for line, item in enumerate(items, 1) if is_alone or not _is_episodes_play(item)]
    return ImportFile("Trakt", [_entry(item, name, line, listed) for line, item in numbered])


def without_repeated_plays(read: Sequence[Entry]) -> list[Entry]:
    """Players often report one viewing twice, and the list of watched films repeats each film's last play."""
    # Of two at one moment, the one with an id comes first, and is kept.
    plays = sorted(
        (own.when, not own.viewing_uri, n) for n, own in enumerate(read) if own.viewing and own.when
    )
    last_kept: dict[object, datetime] = {}
    repeats = set()
    for when, _, number in plays:
        entry = read[number]
        occasion = (film_key(entry), entry.viewing and entry.viewing.day)
        if occasion in last_kept and when - last_kept[occasion] < _ONE_SHOWING:
            repeats.add(number)
        else:
            last_kept[occasion] = when
    return [replace(own, viewing=None, viewing_uri="") if n in repeats else own for n, own in enumerate(read)]


def _as_a_list(items: list[Any], name: str) -> list[Entry]:
    details = lists.details_for(name)
    read = [heading_for(details, name)]
    for line, item in enumerate(items, 1):
        note = item.get("notes") if _kind(item) else None
        entry = _entry(item, name, line, LISTED)
        read += lists.on_list(entry, details, line, note if isinstance(note, str) else "")
    return read


def _is_episodes_play(item: Any) -> bool:
    return _kind(item) == "episode" and "watched_at" in item


def _kind(item: Any) -> str | None:
    return next((kind for kind in KINDS if isinstance(item, dict) and isinstance(item.get(kind), dict)), None)


def _entry(item: Any, name: str, line: int, listed: str) -> Entry:
    kind = _kind(item)
    film = _film(item[kind] if kind else {})
    entry = Entry(name, line, film, "invalid", note="It has neither a title nor an id.")
    if film.title or film.imdb_id or film.tmdb_id:
        entry = _with_status(entry, item, listed)
    if kind in ("movie", None):
        return entry
    return entries.as_not_a_film(entry, entries.listed_as(str(kind)))


def _with_status(entry: Entry, item: dict[str, Any], listed: str) -> Entry:
    field = next((field for field in DATES if field in item), "")
    when = read_date(_text(item.get(field)))
    rating = item.get("rating")
    if rating is None and field not in ("", "rated_at"):
        entry = replace(entry, status=listed if field == "listed_at" else "seen", when=when, note="")
        play_id = _text(item.get("id"))[:40] if field == "watched_at" else ""
        return (
            entry if field == "listed_at" else with_viewing(entry, when, uri=play_id and f"trakt:{play_id}")
        )
    if stars := Scale(10).stars_for(to_number(_text(rating))):
        return replace(entry, status="rated", stars=stars, when=when, note="")
    return replace(entry, note="It has no rating." if rating is None else entries.off_the_scale(rating, 10))


def _film(facts: dict[str, Any]) -> FilmRecord:
    ids = facts["ids"] if isinstance(facts.get("ids"), dict) else {}
    return FilmRecord(
        outside_id="",
        title=_text(facts.get("title")),
        year=entries.year_in(_text(facts.get("year"))),
        imdb_id=entries.imdb_id(_text(ids.get("imdb"))),
        tmdb_id=entries.tmdb_id(_text(ids.get("tmdb"))),
    )


def _text(value: Any) -> str:
    return tidy(str(value)) if isinstance(value, str | int | float) else ""
