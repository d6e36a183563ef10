"""Template tags and filters, loaded for every template."""

import zlib

from django import template
from django.urls import reverse
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe

from recommender.formats.records import HALF_STARS
from recommender.models import Film
from recommender.web.tiles import Tile

register = template.Library()

MARK_LABELS = {"seen": "Seen it", "watchlist": "Watchlist", "dismissed": "Not interested"}
HUES = 12
# The first of a film's genres in this order chooses its motif, so telling genres come before broad ones.
MOTIFS = {
    "Animation": "dots",
    "Horror": "moon",
    "Film-Noir": "blinds",
    "Western": "sun",
    "Sci-Fi": "orbit",
    "Musical": "rays",
    "Documentary": "grid",
    "War": "peaks",
    "Fantasy": "moon",
    "Crime": "blinds",
    "Romance": "pair",
    "Adventure": "peaks",
    "Action": "rays",
    "Thriller": "orbit",
    "Comedy": "dots",
}


@register.filter
def poster_classes(film: Film) -> str:
    """A colour, motif and layout of the film's own. As classes, since the CSP forbids inline styles."""
    seed = zlib.crc32(str(film).encode())
    motif = next((motif for genre, motif in MOTIFS.items() if genre in film.genres), "sun")
    longest_word = max(map(len, film.title.split()), default=0)
    size = (
        "long" if len(film.title) > 30 or longest_word > 11 else "short" if len(film.title) < 8 else "usual"
    )
    return f"hue-{seed % HUES} motif-{motif} place-{seed // HUES % 3} title-{size}"


@register.simple_tag
def star_buttons(slot: str, stars: float | None) -> SafeString:
    """Ten half stars. Built here because a template loop over them is most of a page's rendering time."""
    prefix = escape(slot)
    buttons = (
        f'<button id="{prefix}-{value * 2:.0f}" name="rating" value="{value:g}" '
        f'class="{"lit" if stars and value <= stars else ""}" aria-pressed="{str(value == stars).lower()}" '
        f'aria-label="{value:g} star{"" if value == 1 else "s"}"></button>'
        for value in HALF_STARS
    )
    return mark_safe("".join(buttons))


@register.simple_tag
def mark_buttons(slot: str, tile: Tile) -> SafeString:
    """A rated film is seen already, and out of every list, so it offers only what can still matter."""
    address, marks = reverse("mark", args=[tile.film.pk]), tile.standing["marks"]
    return format_html_join(
        "",
        '<button id="{}-{}" name="{}" value="{}" formaction="{}" hx-post="{}" aria-pressed="{}" '
        'aria-label="{}: {}">{}</button>',
        (
            (
                slot,
                kind,
                "un" * (kind in marks) + "mark",
                kind,
                address,
                address,
                str(kind in marks).lower(),
                label,
                tile.film.title,
                label,
            )
            for kind, label in MARK_LABELS.items()
            if kind in marks or kind == "watchlist" or not tile.standing["stars"]
        ),
    )


@register.simple_tag
def slot_name(grid: str, place: int) -> str:
    """Ids name a place in a grid, not a film, so that focus and scroll stay put when the film changes."""
    return f"{grid or 'slot'}-{place}"


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, name: str, label: str, under: str = "") -> SafeString:
    address, path = reverse(name), context.request.path
    current = "page" if path == address or (under and path.startswith(under)) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', address, current, label)
