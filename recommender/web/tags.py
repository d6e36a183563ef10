"""Template tags and filters, loaded for every template."""

import zlib
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote

from django import template
from django.http import HttpRequest
from django.template import engines
from django.template.defaultfilters import floatformat
from django.urls import get_script_prefix, reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.http import urlencode
from django.utils.safestring import SafeString, mark_safe
from jinja2 import Environment

from recommender.formats.records import HALF_STARS
from recommender.http.requests import viewer
from recommender.models import Film, SiteOptions
from recommender.services import posters
from recommender.services.recommending.cards import ReasonCard
from recommender.services.wikidata import planning
from recommender.web.blurbs import blurb
from recommender.web.context import site_options
from recommender.web.tiles import Tile

HUES = 12
# How far back a card's neighbours are: the one beside it, and the one above it in five or six columns.
NEIGHBOURS = (1, 2, 5, 6)
register = template.Library()

_ANY_ID = 987654321
MARK_LABELS = {"watchlist": "Watchlist", "seen": "Seen it", "dismissed": "Not interested", "liked": "Like"}


def with_hues(tiles: list[Tile]) -> list[tuple[Tile, int]]:
    """Each tile of a grid, with its film's own hue unless that is too like a neighbour's."""
    hues: list[int] = []
    for tile in tiles:
        taken = {hues[-back] for back in NEIGHBOURS if back <= len(hues)}
        taken |= {(hue + step) % HUES for hue in hues[-1:] for step in (-1, 1)}
        seed = zlib.crc32(tile.film.title.encode())
        hues.append(next(hue for step in range(HUES) if (hue := (seed + step) % HUES) not in taken))
    return list(zip(tiles, hues, strict=True))


def poster_address(tile: Tile, options: SiteOptions) -> str:
    """Where this site serves the film's poster. It changes with the source, so browsers can keep a copy."""
    source = posters.source_of(tile.film, options, tile.availability.poster)
    return f"{url('poster', tile.film.pk)}?v={posters.digest(source)[:8]}" if source else ""


@register.filter
def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    return " ".join(f"{amount}{unit}" for amount, unit in [(hours, "h"), (rest, "m")] if amount)


@register.filter
def wikipedia_title(film: Film) -> str:
    return film.wikipedia.replace("_", " ")


@register.filter
def wikipedia_address(film: Film) -> str:
    return "https://en.wikipedia.org/wiki/" + quote(film.wikipedia.replace(" ", "_"))


@register.simple_tag
def name_links(names: list[str], route: str, parameter: str) -> SafeString:
    """The names with commas between, each a link to a page that takes it in its query."""
    address = url(route)
    links = ((address, urlencode({parameter: name}), name) for name in names)
    return format_html_join(", ", '<a href="{}?{}">{}</a>', links)


@register.filter
def with_links(reason: ReasonCard) -> SafeString:
    """A reason's text, in which the titles that end it are links."""
    films = [(url("film", film["id"]), film["title"]) for film in reason["movies"]]
    opening = reason["text"].removesuffix(" and ".join(title for _, title in films))
    return format_html("{}{}", opening, format_html_join(" and ", '<a href="{}">{}</a>', films))


@lru_cache(1000)
def star_buttons(slot: str, stars: float | None) -> SafeString:
    """Ten half stars, which are the same for every film in a place."""
    prefix = escape(slot)
    buttons = (
        f'<button id="{prefix}-{value * 2:.0f}" name="rating" value="{value:g}" '
        f'class="{"lit" if stars and value <= stars else ""}" aria-pressed="{str(value == stars).lower()}" '
        f'aria-label="{value:g} star{"" if value == 1 else "s"}"></button>'
        for value in HALF_STARS
    )
    return mark_safe("".join(buttons))


@register.simple_tag(takes_context=True)
def draw(context: template.RequestContext, macro: str, *arguments: object, **options: object) -> SafeString:
    """Call one of the macros in `jinja2/cards.html`."""
    request = context.request
    if "card_macros" not in vars(request):
        here = context.get("here") or request.get_full_path()
        is_member = request.user.is_authenticated
        page = {
            "is_member": is_member,
            "csrf_token": str(context["csrf_token"]) if is_member else "",
            "here": escape(here),
            "quoted_here": quote(here),
            "options": site_options(request),
            "is_chart": context.get("is_chart") and request.GET.get("gems", "0") in ("", "0"),
        }
        vars(request)["card_macros"] = engines["jinja2"].env.get_template("cards.html").make_module(page)  # type: ignore[attr-defined]
    return mark_safe(getattr(vars(request)["card_macros"], macro)(*arguments, **options))


def jinja_environment(**options: Any) -> Environment:
    environment = Environment(**options, trim_blocks=True, lstrip_blocks=True)
    helpers = (url, poster_address, with_hues, blurb, with_links, name_links, duration, star_buttons)
    environment.globals |= {helper.__name__: helper for helper in helpers} | {"MARK_LABELS": MARK_LABELS}
    environment.filters |= {"floatformat": floatformat}
    return environment


def url(route: str, film_id: int | None = None) -> str:
    address = _address(route, film_id is not None, get_script_prefix())
    return address.replace(str(_ANY_ID), str(film_id))


@cache
def _address(route: str, takes_an_id: bool, prefix: str) -> str:
    """Reversing a route for each link would take longer than drawing its card."""
    return reverse(route, args=[_ANY_ID] if takes_an_id else [])


@register.simple_tag(takes_context=True)
def nav_link(
    context: template.RequestContext, name: str, label: str, under: str = "", then: str = ""
) -> SafeString:
    address = reverse(name)
    request = context.request
    is_current = request.path == address or (under and request.path_info.startswith(under))
    current = "page" if is_current else "false"
    if then:
        address += "?" + urlencode({"next": then})
    return format_html('<a href="{}" aria-current="{}">{}</a>', address, current, label)


@register.inclusion_tag("parts/look_up.html")
def look_up_title(request: HttpRequest, title: str) -> dict[str, object]:
    """Have a member's fruitless search looked up in the background, and say how that stands."""
    user = viewer(request)
    return {"request": request, "what": "it", "state": planning.look_up_title(user, title) if user else ""}


@register.inclusion_tag("parts/look_up.html")
def import_look_ups(request: HttpRequest) -> dict[str, object]:
    return {"request": request, "what": "the missing films", "state": planning.state_of_imports()}
