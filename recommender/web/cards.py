"""The template tags that draw films' cards, from `templates/cards/`. They are loaded for every template."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import quote

from django import template
from django.template import Context, Engine, RequestContext
from django.template.defaultfilters import floatformat
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from recommender.formats.records import HALF_STARS
from recommender.models import SiteOptions
from recommender.services import posters
from recommender.web.blurbs import blurb_of
from recommender.web.context import site_options
from recommender.web.tags import film_url, with_links
from recommender.web.tiles import Tile

HUES = 12
# How far back a card's neighbours are: the one beside it, and the one above it in five or six columns.
NEIGHBOURS = (1, 2, 5, 6)
MARK_LABELS = {"watchlist": "Watchlist", "seen": "Seen it", "dismissed": "Not interested", "liked": "Like"}
register = template.Library()


@dataclass
class Card:
    """What `cards/grid.html` shows of one film. `slot` is the id of its place on the page."""

    tile: Tile
    slot: str
    film_id: str
    title: SafeString
    label: str
    face: SafeString
    remarks: list[str]
    place: str
    comment: str
    predicted: str = ""
    why_address: str = ""
    availability: str = ""
    controls: str = ""
    ending_address: str = ""


@register.simple_tag(takes_context=True)
def grid(
    context: RequestContext, tiles: list[Tile], name: str = "slot", ending: str = "", style: str = ""
) -> SafeString:
    """`name` starts the id of each place, so that focus and scroll stay put when its film changes.

    `ending` names a last button on each card. "skip", "rest" and "end-rest" are routes. A list's "add"
    and "remove" are drawn for the tiles that have an `ending_address`.
    """
    request = context.request
    options = site_options(request)
    cards = [
        Card(
            tile=tile,
            slot=f"{name}-{place}",
            film_id=str(tile.film.pk),
            title=escape(tile.film.title),
            label=tile.label,
            face=_face(tile, hue, options),
            remarks=_remarks(tile),
            place=str(tile.place or ""),
            comment=tile.comment,
        )
        for place, (tile, hue) in enumerate(with_hues(tiles), start=1)
    ]
    if request.user.is_authenticated:
        _add_members_parts(context, cards, ending)
    with context.push(cards=cards, ending=ending, style=style):
        return Engine.get_default().get_template("cards/grid.html").render(context)


@register.simple_tag(takes_context=True)
def poster(context: RequestContext, tile: Tile) -> SafeString:
    return posters_of(context, [tile])


@register.simple_tag(takes_context=True, name="posters")
def posters_of(context: RequestContext, tiles: list[Tile]) -> SafeString:
    """Posters side by side, without their cards."""
    options = site_options(context.request)
    drawn = [
        _drawn_once(
            "cards/poster.html", title=tile.film.title, hue=str(hue), picture=_poster_address(tile, options)
        )
        for tile, hue in with_hues(tiles)
    ]
    return SafeString("".join(drawn))


@register.simple_tag(takes_context=True)
def controls(context: RequestContext, tile: Tile, slot: str) -> SafeString:
    """A film's stars and marks, without its card."""
    return _controls(tile, slot, _here(context), str(context["csrf_token"]), with_marks=True)


@register.simple_tag(takes_context=True)
def availability(context: RequestContext, tile: Tile, slot: str) -> str:
    """Where a member can play or request a film, without its card."""
    if not context.request.user.is_authenticated:
        return ""
    return _availability(tile, slot, _here(context), str(context["csrf_token"]))


def with_hues(tiles: list[Tile]) -> list[tuple[Tile, int]]:
    """Each tile of a grid, with its film's own hue unless that is too like a neighbour's."""
    hues: list[int] = []
    for tile in tiles:
        taken = {hues[-back] for back in NEIGHBOURS if back <= len(hues)}
        taken |= {(hue + step) % HUES for hue in hues[-1:] for step in (-1, 1)}
        seed = zlib.crc32(tile.film.title.encode())
        hues.append(next(hue for step in range(HUES) if (hue := (seed + step) % HUES) not in taken))
    return list(zip(tiles, hues, strict=True))


def _face(tile: Tile, hue: int, options: SiteOptions) -> SafeString:
    """Numbers are passed as text, because Django takes long to localise them."""
    film = tile.film
    return _drawn_once(
        "cards/face.html",
        hue=str(hue),
        picture=_poster_address(tile, options),
        genres=" · ".join(film.genres[:3]),
        address=film_url("film", film.pk),
        title=film.title,
        year=str(film.year or ""),
        runtime=str(film.runtime or ""),
        blurb=blurb_of(film).text or ", ".join(film.tags[:8]).capitalize(),
        directors=tuple(film.directors[:2]),
        has_more_directors=len(film.directors) > 2,
        cast=", ".join(film.cast[:3]),
    )


def _poster_address(tile: Tile, options: SiteOptions) -> str:
    """Where this site serves the film's poster. It changes with the source, so browsers can keep a copy."""
    source = posters.source_of(tile.film, options, tile.availability.poster)
    return f"{film_url('poster', tile.film.pk)}?v={posters.digest(source)[:8]}" if source else ""


def _remarks(tile: Tile) -> list[str]:
    """The lines under the face. A recommendation always has one for its reason, even if that is empty."""
    remarks: list[str] = []
    if reason := tile.pick["reason"] if tile.pick else tile.reason:
        remarks.append(with_links(reason))
    elif tile.pick:
        remarks.append("")
    if tile.note:
        remarks.append(tile.note)
    return remarks


def _add_members_parts(context: RequestContext, cards: list[Card], ending: str) -> None:
    here = _here(context)
    escaped_here, quoted_here = escape(here), quote(here)
    csrf_token = escape(context["csrf_token"])
    is_skippable = ending == "skip"
    for card in cards:
        tile = card.tile
        back = f"?next={quoted_here}%23{card.slot}"
        chooser = film_url("choose-lists", tile.film.pk) + back
        card.controls = _controls(tile, card.slot, escaped_here, csrf_token, not is_skippable, chooser)
        card.availability = _availability(tile, card.slot, escaped_here, csrf_token)
        if tile.pick:
            card.predicted = "" if tile.pick["is_guess"] else floatformat(tile.pick["predicted_rating"], 1)
            card.why_address = film_url("why", tile.film.pk) + back
        if ending in ("add", "remove"):
            card.ending_address = tile.ending_address
        elif ending and not (is_skippable and tile.standing.stars):
            card.ending_address = film_url(ending, tile.film.pk)


def _here(context: RequestContext) -> str:
    """The address to come back to after a tap."""
    return context.get("here") or context.request.get_full_path()


def _availability(tile: Tile, slot: str, here: str, csrf_token: str) -> str:
    found = tile.availability
    if not (found.play_url or found.is_with_companion or found.request or found.can_request):
        return ""
    blank = _drawn_once(
        "cards/availability.html",
        can_play=bool(found.play_url),
        is_with_companion=found.is_with_companion,
        request_state=found.request.state if found.request else "",
        can_request=found.can_request,
    )
    return format_html(
        blank,
        slot=slot,
        title=tile.film.title,
        play_address=found.play_url,
        request_address=film_url("request-film", tile.film.pk),
        connections_address=reverse("connections") if found.request else "",
        here=here,
        csrf_token=csrf_token,
    )


def _controls(
    tile: Tile, slot: str, here: str, csrf_token: str, with_marks: bool, chooser: str = ""
) -> SafeString:
    return format_html(
        _blank_controls(tile.standing.stars, frozenset(tile.standing.marks), with_marks, bool(chooser)),
        slot=slot,
        title=tile.film.title,
        rate_address=film_url("rate", tile.film.pk),
        mark_address=film_url("mark", tile.film.pk),
        chooser_address=chooser,
        here=here,
        csrf_token=csrf_token,
    )


@lru_cache(500)
def _blank_controls(stars: float | None, marks: frozenset[str], with_marks: bool, with_lists: bool) -> str:
    """The form for any film with these stars and marks. Its braces are blanks, so no user's text goes in."""
    if stars:  # A rated film is out of every list, so it offers only what can still matter.
        kinds = {"watchlist", "liked"}
    else:
        kinds = {"watchlist", "seen", "liked" if "seen" in marks else "dismissed"}
    offered = [(kind, label) for kind, label in MARK_LABELS.items() if kind in kinds | marks]
    return _drawn(
        "cards/controls.html",
        is_watched=bool(stars) or "seen" in marks or not with_marks,
        offered=offered if with_marks else [],
        marks=marks,
        stars=stars,
        half_stars=HALF_STARS,
        with_lists=with_lists,
    )


def _drawn(template_name: str, **values: object) -> SafeString:
    return Engine.get_default().get_template(template_name).render(Context(values))


# The template sees only the values that the result is kept under, so an edited film is never shown stale.
_drawn_once = lru_cache(1000)(_drawn)
