"""A history as CSV: our own layout, which holds everything, or the one that Letterboxd imports."""

import csv
import io
import re
from collections.abc import Iterable

from recommender.formats.history.entries import Entry

LAYOUTS = ("recsite", "letterboxd")
# A spreadsheet runs a cell that starts so as a formula, unless an apostrophe comes first. In many countries
# it also starts a new cell at each semicolon.
_FORMULA = r"(?='*[\s\"]*[=+\-@])"


def guarded(title: str) -> str:
    return re.sub(rf"(^|;){_FORMULA}", r"\1'", title)


def unguarded(cell: str) -> str:
    return re.sub(rf"(^|;)'{_FORMULA}", r"\1", cell)


def write_history(entries: Iterable[Entry], layout: str = "recsite") -> str:
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    is_ours = layout == "recsite"
    rows.writerow(
        ["imdb_id", "tmdb_id", "title", "year", "rating", "status", "rated_at"]
        if is_ours
        else ["imdbID", "tmdbID", "Title", "Year", "Rating"]
    )
    for entry in entries:
        film = entry.film
        cells = [
            film.imdb_id,
            film.tmdb_id,
            guarded(film.title),
            film.year,
            entry.stars and f"{entry.stars:g}",
        ]
        if is_ours:
            rows.writerow([*cells, entry.status, entry.when and entry.when.isoformat()])
        elif entry.status in ("rated", "seen"):  # Letterboxd takes every row for a film that was watched.
            rows.writerow(cells)
    return text.getvalue()
