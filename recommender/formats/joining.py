"""Recognise the same film twice in one catalogue, or once in each of two."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from recommender.formats.matching import FilmIndex, ids_conflict
from recommender.formats.records import FilmRecord


def find_twins(films: Sequence[FilmRecord]) -> dict[str, str]:
    """Map the outside id of each repeated listing to that of the film's first listing."""
    twins = {}
    by_imdb_id: dict[str, FilmRecord] = {}
    by_name: dict[object, list[FilmRecord]] = defaultdict(list)
    for film in films:
        namesakes = by_name[film.title.casefold(), film.year, film.other_titles]
        same = [first for first in namesakes if film.year and not ids_conflict(film, first)]
        if first := by_imdb_id.get(film.imdb_id, same[0] if len(same) == 1 else None):
            twins[film.outside_id] = first.outside_id
        else:
            namesakes.append(film)
        if film.imdb_id:
            by_imdb_id[film.imdb_id] = first or film
    return twins


def join_films(known: Sequence[FilmRecord], incoming: Sequence[FilmRecord]) -> dict[str, str]:
    """Map incoming outside ids to known ones, where each film is the other's only match.

    Take twins out first: a title that fits two films on either side joins neither.
    """
    if not known:
        return {}
    known_index, incoming_index = FilmIndex(known), FilmIndex(incoming)
    return {
        film.outside_id: partner.outside_id
        for film in incoming
        if (partner := known_index.match(film).found) and incoming_index.match(partner).found is film
    }


def filled_in(film: FilmRecord, other: FilmRecord) -> FilmRecord:
    """`film`, with whatever only `other` knows about it."""
    names = {name.casefold(): name for name in (other.title, *other.other_titles)}
    for name in (film.title, *film.other_titles):
        names.pop(name.casefold(), None)
    return replace(
        film,
        year=film.year or other.year,
        other_titles=(*film.other_titles, *names.values()),
        genres=tuple(dict.fromkeys((*film.genres, *other.genres))),
        imdb_id=film.imdb_id or other.imdb_id,
        tmdb_id=film.tmdb_id or other.tmdb_id,
        poster_url=film.poster_url or other.poster_url,
    )
