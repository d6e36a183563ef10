"""What the templates need to draw a grid of films."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.http import HttpRequest

from recommender.models import Film
from recommender.services import standings
from recommender.services.cards import Recommendation
from recommender.services.standings import Standing
from recommender.web.requests import here, viewer


@dataclass
class Tile:
    film: Film
    standing: Standing
    pick: Recommendation | None = None


def tiles_of(request: HttpRequest, films: Iterable[Film]) -> list[Tile]:
    films, user = list(films), viewer(request)
    said = standings.standings_of(user, (film.pk for film in films)) if user else defaultdict(standings.blank)
    return [Tile(film, said[film.pk]) for film in films]


def tiles_by_id(request: HttpRequest, film_ids: list[int]) -> list[Tile]:
    films = Film.objects.in_bulk(film_ids)
    return tiles_of(request, (films[film_id] for film_id in film_ids if film_id in films))


def recommended_tiles(request: HttpRequest, picks: list[Recommendation]) -> list[Tile]:
    pick_of = {pick["movie"]["id"]: pick for pick in picks}
    tiles = tiles_by_id(request, hold_places(request, list(pick_of)))
    return [Tile(tile.film, tile.standing, pick_of[tile.film.pk]) for tile in tiles]


def hold_places(request: HttpRequest, film_ids: list[int]) -> list[int]:
    """Films that the reader was just looking at stay where they were, and new ones fill the gaps."""
    wanted = {str(film_id): film_id for film_id in film_ids}
    shown = request.GET.get("shown", "").split(",")[: len(film_ids)]
    places = [wanted.pop(film_id, None) for film_id in shown]
    newcomers = iter(wanted.values())
    return [*(place or next(newcomers) for place in places), *newcomers]


def here_holding(request: HttpRequest, tiles: list[Tile]) -> str:
    """The address to come back to after a change, so that `hold_places` knows what was shown."""
    return here(request, shown=places_of(tiles))


def places_of(tiles: list[Tile]) -> str:
    return ",".join(str(tile.film.pk) for tile in tiles)
