"""Which site a table came from, by its headings, and what its columns then mean."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from recommender.formats.errors import FormatError
from recommender.formats.history import statuses
from recommender.formats.history.entries import listed_as, tidy
from recommender.formats.history.ratings import is_rating_heading
from recommender.formats.history.statuses import TRACKERS_STATUSES, own_name
from recommender.formats.history.writer import LETTERBOXD_HEADER
from recommender.formats.tables import (
    Columns,
    Layout,
    Row,
    heading_key,
    possible_headers,
    to_number,
)

NETFLIX, SPREADSHEET = "Netflix", "a spreadsheet"
LETTERBOXD_HEARTS = "likes/films.csv"

_HEADINGS = {
    "title": "title name filmname filmtitle movietitle moviename film movie films movies "
    "titel titre titolo título titulo titlename",
    "original": "originaltitle",
    "year": "year releaseyear yearreleased jahr année año anno released releasedate",
    "imdb": "imdbid const tconst imdbconst imdburl imdblink",
    "episode_imdb": "episodeimdbid",
    "tmdb": "tmdbid",
    "link": "letterboxduri imdb id url link",
    "date": "ratedat watcheddate daterated datewatched ratedon watchedon watchedat lastwatchedat listedat "
    "dateseen date watched datum timestamp enddate",
    "logged": "created date",
    "type": "titletype mediatype type kind medium category",
    "genres": "genres genre",
    "status": "status watchstatus watchedstatus viewingstatus mystatus state",
    "ticked": "watched seen viewed checked",
    "wished": "watchlist onwatchlist towatch wanttowatch wanttosee wishlist",
    "profile": "profilename",
    "site_id": "siteid",
    "other_titles": "othertitles",
    "not_these": "notthese",
    "note": "review myreview minireview note notes memo comment comments",
    "rewatch": "rewatch rewatched",
    "rating_then": "ratingthen",
    "tags": "tags mytags",
}
_COLUMNS = Columns({column: tuple(words.split()) for column, words in _HEADINGS.items()}, required=())
_LETTERBOXD_KEYS = [heading_key(heading) for heading in LETTERBOXD_HEADER]
# Its shorter forms, which earlier releases wrote. Their WatchedDate is the day of the rating.
_WITH_DATES, _WITHOUT_DATES = _LETTERBOXD_KEYS[:7], _LETTERBOXD_KEYS[:5]
_WITH_VIEWINGS = (_LETTERBOXD_KEYS, [*_LETTERBOXD_KEYS, "tags"])
_OUR_COLUMNS = {"list": "list", "list_number": "listnumber", "position": "position"}
_NETFLIX_COLUMNS = {
    "date": "starttime eventutcts utctitleadddate date",
    "duration": "duration",
    "extra": "supplementalvideotype",
    "stars": "starvalue",
    "thumbs": "thumbsvalue",
}
_SIMKL_COLUMNS = {"status": "watchlist", "imdb": "imdb imdbid", "tmdb": "tmdb tmdbid"}
_YAMTRACK_COLUMNS = {
    "tmdb": "mediaid",
    "id_site": "source",
    "viewed": "enddate",
    "logged": "progressedat progresschanged createdat",
}
_ICHECKMOVIES_COLUMNS = {
    "original": "akatitle",
    "date": "checked",
    "viewed": "checked",
    "disliked": "disliked",
}


class NoHeader(FormatError):
    """No line of the text names a column of films."""


class Source(NamedTuple):
    """What a site's table means. Where a field is None, the table itself or its owner must say."""

    name: str
    scale: int | None = None
    # The heading of the member's rating, or "" if there is none.
    rating: str | None = None
    # The status of a row without a rating.
    unrated: str | None = None
    # Whether we wrote it, so that its titles stand as they are.
    is_ours: bool = False
    # Whether its Letterboxd addresses are films', rather than diary entries' or reviews'.
    links_films: bool = False
    # What "★★★★" is out of.
    stars_out_of: int = 5
    # Columns that only this site has, or heads in its own way, each with its possible headings.
    columns: Mapping[str, str] = {}
    # The site's own statuses, besides those that everyone uses.
    statuses: Mapping[str, str] = {}
    # Whether a row of any type but "movie" is not a film. Its "anime" is mostly series.
    has_fixed_types: bool = False
    has_viewings: bool = True


def find_columns(text: str, name: str) -> Layout:
    """The layout by the line that is most like a header. Its rating column is yet to be chosen."""
    layouts = [layout for layout in possible_headers(text, name, _COLUMNS) if _could_be_header(layout)]
    if not layouts:
        raise NoHeader(
            f"{name} is not an export that we know. A spreadsheet needs a header row, with a column for the "
            "Title, IMDb ID or TMDB ID."
        )
    layout = max(layouts, key=_likeness_to_header)
    if _keys(layout) in (*_WITH_VIEWINGS, _WITH_DATES):
        return replace(layout, escape="\\")
    return layout


def recognise(layout: Layout, rows: Sequence[Row]) -> Source:
    """The site that wrote this table. A new site's export is added here."""
    keys = _keys(layout)
    present = set(keys)

    def first_of(*headings: str) -> str:
        return next((heading for heading in headings if heading in present), "")

    has_our_statuses = any(row["status"] == "rated" for row in rows)
    if {"imdbid", "status", "ratedat"} <= present or (
        {"imdbid", "tmdbid", "rating"} <= present and has_our_statuses
    ):
        return Source("recsite", 5, "rating", "invalid", is_ours=True, columns=_OUR_COLUMNS)
    if keys in (*_WITH_VIEWINGS, _WITH_DATES, _WITHOUT_DATES):
        ours = Source("Letterboxd", 5, "rating", "seen", is_ours=True, links_films=True)
        return ours._replace(columns={"hearted": "liked"}, has_viewings=keys in _WITH_VIEWINGS)
    if "letterboxduri" in present and layout.name.lower().replace("\\", "/").endswith(LETTERBOXD_HEARTS):
        return Source("Letterboxd", 5, "", "liked", links_films=True)
    if "letterboxduri" in present:
        rating = first_of("yourrating", "myrating", "rating", "rating10")
        is_diary = first_of("watcheddate", "rewatch", "review") or re.search("diary|reviews", layout.name)
        unrated = "seen" if rating or is_diary else None
        scale = 10 if rating == "rating10" else 5
        return Source("Letterboxd", scale, rating or None, unrated, links_films=not is_diary)
    if {"position", "name", "year", "url"} <= present:
        return Source("Letterboxd", links_films=True)
    if "const" in present:
        unrated = None if "position" in present else "invalid"
        return Source("IMDb", 10, first_of("yourrating", "yourated") or None, unrated)
    if {"movieid", "averagerating"} <= present:
        return Source("movielens.org", 5, "rating", "invalid" if "rating" in present else "watchlist")
    if {"traktid", "traktrating"} <= present:
        if first_of("watchedat", "lastwatchedat"):
            return Source("Trakt", 10, "rating", "seen")
        return Source("Trakt", 10, "rating", "invalid" if "ratedat" in present else None)
    if {"tmdbid", "type", "seasonnumber"} <= present:
        return Source("TMDB", 10, "yourrating")  # Its "Rating" is everyone's average.
    if {"score", "filmname", "daterated"} <= present:
        return Source("Criticker", None, "score", "invalid")
    tracker = Source("", 10, unrated="invalid", statuses=TRACKERS_STATUSES, has_fixed_types=True)
    if {"simklid", "watchlist"} <= present:
        return tracker._replace(name="Simkl", rating="rating", columns=_SIMKL_COLUMNS)
    if {"mediaid", "mediatype", "score", "status"} <= present:
        return tracker._replace(name="Yamtrack", rating="score", columns=_YAMTRACK_COLUMNS)
    if {"checkedcount", "checked"} <= present:
        return Source("iCheckMovies", 5, "", "invalid", columns=_ICHECKMOVIES_COLUMNS)
    if "profilename" in present and first_of("starttime", "thumbsvalue", "starvalue", "utctitleadddate"):
        unrated = "watchlist" if "utctitleadddate" in present else "seen"
        return Source(NETFLIX, 5, "", unrated, columns=_NETFLIX_COLUMNS)
    if keys == ["title", "date"]:  # As a profile's Viewing activity page gives it.
        if "netflixviewing" in heading_key(layout.name):
            return Source(NETFLIX, 5, "", "seen")
        if any(statuses.is_episode_title(tidy(row["title"])) for row in rows):
            return Source(NETFLIX, 5, "")
    return Source(SPREADSHEET)


def with_own_columns(layout: Layout, source: Source) -> Layout:
    keys = [heading_key(heading) for heading in layout.header]
    positions = dict(layout.positions)
    for column, headings in source.columns.items():
        if found := [heading for heading in headings.split() if heading in keys]:
            positions[column] = keys.index(found[0])
    return replace(layout, positions=positions)


def why_not_a_film(row: Row, source: Source) -> str:
    """What shows that the row is a series, a book or the like, if anything does."""
    if kind := row["type"]:
        is_imdbs = heading_key(row.layout.header[row.layout.positions["type"]]) == "titletype"
        is_unlisted = source.has_fixed_types and not statuses.is_film_kind(kind)
        if is_unlisted or statuses.is_other_kind(kind, is_imdbs=is_imdbs):
            return listed_as(kind)
    if "themoviedb.org/tv/" in row["link"] + row["tmdb"]:
        return listed_as("series")
    return ""


def why_no_films(layout: Layout, source: Source) -> str:
    """What shows that a whole table is about something else, if anything does."""
    if _lists_books(layout):
        return listed_as("book")
    if source.name == SPREADSHEET and statuses.other_kind_in_name(layout.name):
        return f"It is in a list called {own_name(layout.name)[:40]!r}."
    return ""


def _lists_books(layout: Layout) -> bool:
    present = set(_keys(layout))
    has_film_columns = layout.positions.keys() & {"type", "imdb", "tmdb"} or "director" in present
    return bool(present & {"isbn", "isbn13", "isbnuid", "author", "authors"}) and not has_film_columns


def _keys(layout: Layout) -> list[str]:
    return [key for key in map(heading_key, layout.header) if key]


def _could_be_header(layout: Layout) -> bool:
    if layout.separator == " " or (layout.separator == "::" and layout.width == 1):
        return False
    if len(layout.positions) == 1 and any(to_number(cell) is not None for cell in layout.header):
        return False  # A row whose type is "Movie".
    has_rated_links = "link" in layout.positions and any(map(is_rating_heading, layout.header))
    return bool(layout.positions.keys() & {"title", "imdb", "tmdb"}) or has_rated_links


def _likeness_to_header(layout: Layout) -> tuple[int, int]:
    known = len(set(layout.positions.values()))
    if any(map(is_rating_heading, layout.header)):
        known += 1
    return known, len(_keys(layout)) if known == 1 else 0
