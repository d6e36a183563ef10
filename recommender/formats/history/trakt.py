"""Trakt's JSON. An entry's line is its place in the list."""

import json
from dataclasses import replace
from typing import Any

from recommender.formats.errors import FormatError
from recommender.formats.history import entries
from recommender.formats.history.dates import read_date
from recommender.formats.history.entries import Entry, History, tidy
from recommender.formats.records import FilmRecord
from recommender.formats.scales import Scale
from recommender.formats.tables import to_number

KINDS = ("episode", "season", "show", "movie")
DATES = {"rated_at": "rated", "last_watched_at": "seen", "watched_at": "seen", "listed_at": "watchlist"}


def read_trakt(text: str, name: str) -> History:
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{name} is not valid JSON ({error}). Export it again.") from None
    if not isinstance(items, list) or (items and not any(map(_kind, items))):
        raise FormatError(f"{name} is JSON, but not a list of films as Trakt exports them.")
    entries.check_length(len(items))
    return History("Trakt", [_entry(item, name, line) for line, item in enumerate(items, 1)])


def _kind(item: Any) -> str | None:
    return next((kind for kind in KINDS if isinstance(item, dict) and isinstance(item.get(kind), dict)), None)


def _entry(item: Any, name: str, line: int) -> Entry:
    kind = _kind(item)
    film = _film(item[kind] if kind else {})
    entry = Entry(name, line, film, "invalid", note="It has neither a title nor an id.")
    if kind and kind != "movie":
        return replace(entry, status="not_a_film", note=f"It is listed as {kind!r}.")
    if not (film.title or film.imdb_id or film.tmdb_id):
        return entry
    field = next((field for field in DATES if field in item), "")
    when, rating = read_date(_text(item.get(field))), item.get("rating")
    if rating is None and field not in ("", "rated_at"):
        return replace(entry, status=DATES[field], when=when, note="")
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
