"""What the templates need to draw a grid of films."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import HttpRequest

from recommender.http.requests import here, viewer
from recommender.models import Film, User
from recommender.services.catalogue.films import by_id
from recommender.services.connections.availability import Availability, availability_of
from recommender.services.histories import standings
from recommender.services.histories.rulebook import Standing
from recommender.services.recommending.cards import ReasonCard, Recommendation
from recommender.web.context import site_options

PAGE_SIZE = 30


@dataclass
class Tile:
    film: Film
    standing: Standing
    availability: Availability
    pick: Recommendation | None = None
    reason: ReasonCard | None = None
    note: str = ""
    label: str = ""
    # On a member's list: its place, what was written about it, and where its last button posts.
    place: int | None = None
    comment: str = ""
    ending_address: str = ""


def tiles_of(request: HttpRequest, films: Iterable[Film]) -> list[Tile]:
    films = list(films)
    user = viewer(request)
    said = standings.standings_of(user, (film.pk for film in films)) if user else defaultdict(Standing)
    available = availability_of(user, films, site_options(request))
    return [Tile(film, said[film.pk], available[film.pk]) for film in films]


def shared_by(members: Iterable[User], tiles: list[Tile]) -> list[Tile]:
    """The tiles for members who watch together, so that a film in any of their libraries is available."""
    member_ids = {member.pk for member in members}
    for tile in tiles:
        tile.availability.count_libraries_of(member_ids)
    return tiles


def tiles_by_id(request: HttpRequest, film_ids: list[int]) -> list[Tile]:
    user = viewer(request)
    found = by_id(film_ids)
    films = (found[film_id] for film_id in film_ids if film_id in found)
    return tiles_of(request, (film for film in films if user is None or user.is_old_enough_for(film.age)))


def tiles_in_place(request: HttpRequest, film_ids: list[int]) -> list[Tile]:
    return tiles_by_id(request, in_place(film_ids, request.GET.get("shown", "")))


def in_place(film_ids: list[int], shown: str) -> list[int]:
    """Films that the reader was just looking at stay where they were, and new ones fill the gaps."""
    wanted = {str(film_id): film_id for film_id in film_ids}
    places = [wanted.pop(film_id, None) for film_id in shown.split(",")[: len(film_ids)]]
    newcomers = iter(wanted.values())
    filled = [place or next(newcomers) for place in places]
    return [*filled, *newcomers]


def recommended_tiles(request: HttpRequest, picks: list[Recommendation]) -> list[Tile]:
    pick_of = {pick["movie"]["id"]: pick for pick in picks}
    tiles = tiles_in_place(request, list(pick_of))
    for tile in tiles:
        tile.pick = pick_of[tile.film.pk]
    return tiles


def grid_context(request: HttpRequest, tiles: list[Tile]) -> dict[str, Any]:
    """The tiles, and the address to come back to after a change, which keeps them in place."""
    return {"tiles": tiles, "here": here(request, shown=places_of(tiles))}


def places_of(tiles: list[Tile]) -> str:
    return ",".join(str(tile.film.pk) for tile in tiles)


class Page(NamedTuple):
    """`links` has each nearby page's number and address. A gap has no address."""

    rows: list[Any]
    number: int
    previous: str | None
    next: str | None
    links: list[tuple[object, str]]


def page_of(request: HttpRequest, rows: Any, total: int | None = None, size: int = PAGE_SIZE) -> Page:
    """Pages are numbered if the `total` is known. Counting would run a search twice."""
    given = request.GET.get("page", "")
    number = max(int(given), 1) if given.isdecimal() and len(given) < 7 else 1
    links: list[tuple[object, str]] = []
    if total is not None:
        pages = Paginator(range(total), size)
        number = min(number, pages.num_pages)
        nearby = pages.get_elided_page_range(number, on_each_side=1, on_ends=1)
        links = [
            (own, "" if own == pages.ELLIPSIS else here(request, page=own, shown=None)) for own in nearby
        ]
    found = list(rows[(number - 1) * size : number * size + 1])
    previous = here(request, page=number - 1, shown=None) if number > 1 else None
    following = here(request, page=number + 1, shown=None) if len(found) > size else None
    return Page(found[:size], number, previous, following, links)
