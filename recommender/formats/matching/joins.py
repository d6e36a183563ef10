"""Recognise the same film twice in one catalogue, or once in each of two."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from recommender.formats.matching.index import FilmIndex, ids_conflict
from recommender.formats.records import FACTS, FilmRecord

_SINGLE_FACTS = [name for name in FACTS if name not in ("title", "other_titles", "genres")]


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
    joined = {}
    for film in incoming:
        # That neither catalogue has a closer film makes up for a common title.
        partner = known_index.match(film, trust_common_titles=True).found
        if partner and incoming_index.match(partner, trust_common_titles=True).found is film:
            joined[film.outside_id] = partner.outside_id
    return joined


def filled_in(film: FilmRecord, other: FilmRecord) -> FilmRecord:
    """`film`, with whatever only `other` knows about it."""
    gaps = {field: getattr(other, field) for field in _SINGLE_FACTS if not getattr(film, field)}
    new_names = not_among((film.title, *film.other_titles), (other.title, *other.other_titles))
    genres = not_among((), (*film.genres, *other.genres))
    return replace(film, other_titles=(*film.other_titles, *new_names), genres=genres, **gaps)


def not_among(known: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    """The first spelling of each name that is not known, whatever its case."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name.casefold(), name)
    for name in known:
        spellings.pop(name.casefold(), None)
    return tuple(spellings.values())
