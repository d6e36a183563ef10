"""The shelves under the top 10."""

from typing import NamedTuple

from django.http import HttpRequest

from recommender.http.requests import member
from recommender.services.recommending import shelves
from recommender.web import tiles
from recommender.web.tiles import Tile


class Shelf(NamedTuple):
    """`kind` also names the part of the address that keeps its films in place."""

    kind: str
    title: str
    tiles: list[Tile]
    subject: str


def shelves_under(request: HttpRequest, top: list[Tile]) -> list[Shelf]:
    loved = request.GET.get("shelf-like", "")[:18]
    shown = shelves.Subjects(int(loved) if loved.isdecimal() else None, request.GET.get("shelf-director", ""))
    filled = shelves.shelves_for(member(request), [tile.film.pk for tile in top], shown)
    every_id = [film_id for shelf in filled for film_id in shelf["film_ids"]]
    tile_of = {tile.film.pk: tile for tile in tiles.tiles_by_id(request, every_id)}

    def tiles_on(shelf: shelves.TitledShelf) -> list[Tile]:
        film_ids = tiles.in_place(shelf["film_ids"], request.GET.get(f"shown-{shelf['kind']}", ""))
        return [tile_of[film_id] for film_id in film_ids if film_id in tile_of]

    return [Shelf(shelf["kind"], shelf["title"], tiles_on(shelf), shelf["subject"]) for shelf in filled]


def places_on(shown: list[Shelf]) -> dict[str, str]:
    places = {f"shown-{shelf.kind}": tiles.places_of(shelf.tiles) for shelf in shown}
    return places | {f"shelf-{shelf.kind}": shelf.subject for shelf in shown if shelf.subject}
