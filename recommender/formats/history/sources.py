"""Which site a table came from, by its headings, and what its columns then mean."""

import re
from dataclasses import replace
from typing import NamedTuple

from anyascii import anyascii

from recommender.formats.errors import FormatError
from recommender.formats.tables import Columns, Layout, find_layout, heading_key

_OWN_RATING = ("yourrating", "yourated", "myrating", "myscore", "yourscore", "mystars", "userrating")
_ANY_RATING = (
    "rating",
    "stars",
    "score",
    "starrating",
    "ratings",
    "grade",
    "mark",
    "bewertung",
    "voto",
    "nota",
)
_SCALED_RATING = {
    f"{word}{link}{scale}": scale
    for word in (*_OWN_RATING, *_ANY_RATING, "")
    for link in ("", "outof", "of", "0", "1", "0to", "1to")
    for scale in (5, 10, 100)
    if word or link == "outof"
}
_COLUMNS = Columns(
    headings={
        "title": (
            *(
                "title",
                "name",
                "filmname",
                "filmtitle",
                "movietitle",
                "moviename",
                "film",
                "movie",
                "films",
                "movies",
            ),
            *("titel", "titre", "titolo", "título", "titulo"),
        ),
        "original": ("originaltitle",),
        "year": (
            "year",
            "releaseyear",
            "yearreleased",
            "jahr",
            "année",
            "año",
            "anno",
            "released",
            "releasedate",
        ),
        "imdb": ("imdbid", "const", "tconst", "imdbconst", "imdburl", "imdblink"),
        "tmdb": ("tmdbid",),
        "link": ("letterboxduri", "imdb", "id", "url", "link"),
        "rating": (*_OWN_RATING, *_SCALED_RATING, *_ANY_RATING),
        "average": ("averagerating",),
        "date": (
            "ratedat",
            "watcheddate",
            "daterated",
            "datewatched",
            "ratedon",
            "watchedon",
            "date",
            "watched",
            "datum",
            "timestamp",
        ),
        "logged": ("created", "date"),
        "type": ("titletype", "type", "mediatype"),
        "genres": ("genres", "genre"),
        "status": ("status",),
    },
    required=(),
)
_ENOUGH = [
    *(("title", "rating"), ("imdb", "rating"), ("tmdb", "rating"), ("link", "rating")),
    *(("title", "average"), ("title", "link", "date"), ("title", "imdb", "logged")),
]
# Series, episodes, games and the like, in the languages that IMDb exports.
_NOT_A_FILM = re.compile(
    r"seri|siri|episod|folge|capitulo|season|^(tv|tv ?shows?|shows?)$|podcast|music ?video|clip|musikvideo"
    r"|video ?musical|game|jeu|juego|gioco|jogo|videospiel"
)


class Source(NamedTuple):
    """`unrated` is the status of a row without a rating, or "ask". A `scale` of None is unknown."""

    name: str
    scale: int | None
    unrated: str = "invalid"


def find_columns(text: str, name: str) -> Layout:
    for required in _ENOUGH:
        try:
            layout = find_layout(text, name, replace(_COLUMNS, required=required))
        except FormatError:
            continue
        return replace(layout, columns=_COLUMNS)
    raise FormatError(
        f"{name} is not an export that we know. A spreadsheet needs a header row, with a Rating column and "
        "one for the Title, IMDb ID or TMDB ID."
    )


def recognise(layout: Layout) -> Source:
    keys = [heading_key(cell) for cell in layout.header]
    rating = keys[layout.positions["rating"]] if "rating" in layout.positions else ""
    by_name = (
        "watchlist"
        if "watchlist" in layout.name.lower()
        else "seen"
        if "watched" in layout.name.lower()
        else "ask"
    )
    if {"imdbid", "status", "ratedat"} <= set(keys):
        return Source("recsite", 5)
    if "letterboxduri" in keys or keys == ["imdbid", "tmdbid", "title", "year", "rating"]:
        return Source("Letterboxd", _SCALED_RATING.get(rating, 5), "seen" if rating else by_name)
    if "const" in keys:
        return Source("IMDb", 10, "watchlist" if "position" in keys else "invalid")
    if {"movieid", "averagerating"} <= set(keys):
        return Source("movielens.org", 5, "invalid" if rating else "watchlist")
    if {"tmdbid", "type", "seasonnumber"} <= set(keys) and rating == "yourrating":
        return Source("TMDB", 10, by_name)
    if {"score", "filmname", "daterated"} <= set(keys):
        return Source("Criticker", 100)
    if not rating or (rating == "rating" and {"tmdbid", "seasonnumber"} <= set(keys)):
        raise FormatError(f"{layout.name} has no column of your own ratings. Head one with “Your Rating”.")
    return Source("a spreadsheet", _SCALED_RATING.get(rating))


def is_not_a_film(kind: str) -> bool:
    return bool(_NOT_A_FILM.search(anyascii(kind).lower()))
