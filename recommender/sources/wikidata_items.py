"""Makes a film of what Wikidata says about an item. Odd values are left out."""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from recommender.formats.details import MOST_NAMES, DescribedFilm, Details
from recommender.formats.history.entries import tidy
from recommender.formats.records import FilmRecord
from recommender.sources import wikidata_terms as terms

Row = dict[str, str]

MOST_PEOPLE = 12
_YEAR, _MONTH, _DAY = 9, 10, 11  # Wikidata's precisions.


class Item(NamedTuple):
    film: DescribedFilm
    is_released: bool


def item_from(item_id: str, rows: Iterable[Row], today: date) -> Item | None:
    """None if it has no title."""
    fields: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["value"]):
        fields[row["field"]].append(row)
    values = defaultdict(list, {name: _texts(some) for name, some in fields.items()})
    names = defaultdict(list, {name: _best_known_first(some) for name, some in fields.items()})
    labels = {row.get("language"): tidy(row["value"]) for row in fields["label"]}
    titles = [labels.get("en"), labels.get("mul"), *values["title"], *values["label"]]
    if not (title := next(filter(None, titles), None)):
        return None

    year, released, is_released = _release(fields["date"], today)
    tmdb_id = _first_like(r"[1-9][0-9]{0,8}", values["tmdb"])
    record = FilmRecord(
        "",
        title,
        year,
        other_titles=tuple(name for name in values["title"] if name != title)[:MOST_NAMES],
        genres=terms.genres_from([*names["genre"], *names["kind"]]),
        imdb_id=_first_like(r"tt[0-9]{7,10}", values["imdb"]),
        tmdb_id=int(tmdb_id) if tmdb_id else None,
        wikidata_id=item_id,
    )
    known_titles = {title, *record.other_titles}
    sitelinks = _first_like(r"[0-9]{1,6}", values["sitelinks"])
    details = Details(
        directors=tuple(names["director"][:MOST_PEOPLE]),
        writers=tuple(names["writer"][:MOST_PEOPLE]),
        cast=tuple(names["cast"] or names["voice"])[:MOST_NAMES],
        countries=terms.countries_from(names["country"]),
        languages=terms.languages_from(names["language"]),
        series=terms.series_from(names["series"]),
        runtime=_runtime(values["seconds"]),
        age=terms.age_from(names),
        wikipedia=next(iter(values["article"]), ""),
        translations=tuple(name for name in values["label"] if name not in known_titles)[:MOST_NAMES],
        released=released,
        sitelinks=int(sitelinks) if sitelinks else None,
    )
    return Item(DescribedFilm(record, details), is_released)


def leads_first(cast: Iterable[str], summary: str) -> tuple[str, ...]:
    """Wikidata's cast has no order, but an article's opening names the leads in theirs."""
    return tuple(sorted(cast, key=lambda name: (name not in summary, summary.find(name)))[:MOST_PEOPLE])


def _texts(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(filter(None, (tidy(row["value"]) for row in rows))))


def _best_known_first(rows: Iterable[Row]) -> list[str]:
    return _texts(sorted(rows, key=lambda row: (-int(row.get("links", 0)), row["value"])))


def _first_like(pattern: str, values: Iterable[str]) -> str:
    return next((value for value in values if re.fullmatch(pattern, value)), "")


def _runtime(durations: Iterable[str]) -> int | None:
    minutes = []
    for seconds in durations:
        with suppress(ValueError, OverflowError):
            minutes.append(round(float(seconds) / 60))
    plausible = [length for length in minutes if 1 <= length <= 100_000]
    return statistics.median_low(plausible) if plausible else None


def _release(rows: Iterable[Row], today: date) -> tuple[int | None, date | None, bool]:
    """The first year, the first day if it is known, and whether the film is surely out."""
    dates = []
    for row in rows:
        with suppress(ValueError):
            dates.append((date.fromisoformat(row["value"][:10]), int(row.get("precision", _DAY))))
    dates = [(day, precision) for day, precision in dates if precision >= _YEAR and 1870 <= day.year <= 2100]
    if not dates:
        return None, None, False
    year = min(day.year for day, _ in dates)
    first_day = min((day for day, precision in dates if precision >= _DAY and day.year == year), default=None)
    # A bare year or month is written as its first day, which may pass long before the film is out.
    is_over = {_YEAR: today.replace(month=1, day=1), _MONTH: today.replace(day=1)}
    is_out = any(
        day < is_over[precision] if precision in is_over else day <= today for day, precision in dates
    )
    return year, first_day, is_out
