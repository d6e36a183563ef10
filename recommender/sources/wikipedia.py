"""The opening paragraphs and the posters of Wikipedia's articles."""

import re
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from recommender.sources.wikimedia import Client

ARTICLES_A_CALL = 20
LONGEST_SUMMARY = 1500
# Wikimedia keeps thumbnails at standard widths. Asking for a file's own width or more gives the original,
# which is throttled hard, and most posters are small.
POSTER_WIDTHS = (250, 120)
_PARAMETERS = {
    "prop": "extracts|pageimages",
    "redirects": 1,
    "exintro": 1,
    "explaintext": 1,
    "exlimit": ARTICLES_A_CALL,
    "piprop": "thumbnail|original",
    "pithumbsize": min(POSTER_WIDTHS),
    "pilicense": "any",
}


class Article(NamedTuple):
    summary: str = ""
    poster: str = ""


def read_articles(client: Client, api: str, titles: Sequence[str]) -> dict[str, Article]:
    """The articles, by the titles given. A missing one is empty."""
    articles: dict[str, Article] = {}
    for start in range(0, len(titles), ARTICLES_A_CALL):
        articles |= _read_some(client, api, titles[start : start + ARTICLES_A_CALL])
    return articles


def _read_some(client: Client, api: str, titles: Sequence[str]) -> dict[str, Article]:
    pages: dict[str, dict[str, Any]] = {}
    normalised: dict[str, str] = {}
    redirected: dict[str, str] = {}
    position: dict[str, Any] = {}
    for _ in range(ARTICLES_A_CALL):  # Each reply brings at least one more.
        reply = client.query(api, titles="|".join(titles), **_PARAMETERS, **position)
        found = reply["query"]
        normalised |= {step["from"]: step["to"] for step in found.get("normalized", ())}
        # A redirect to a section leads to an article about something else, such as the novel.
        redirected |= {
            step["from"]: step["to"] for step in found.get("redirects", ()) if "tofragment" not in step
        }
        for page in found.get("pages", ()):
            pages.setdefault(page.get("title"), {}).update(page)
        if not (position := reply.get("continue", {})):
            break
    names = {title: normalised.get(title, title) for title in titles}
    return {title: _article(pages.get(redirected.get(name, name), {})) for title, name in names.items()}


def _article(page: dict[str, Any]) -> Article:
    paragraph = page.get("extract", "").replace("\0", "").strip().partition("\n")[0]
    return Article(textwrap.shorten(paragraph, LONGEST_SUMMARY, placeholder="…"), _poster(page))


def _poster(page: dict[str, Any]) -> str:
    """The address of the widest standard thumbnail. The API's own size bounds the height too."""
    width = next((width for width in POSTER_WIDTHS if width < page.get("original", {}).get("width", 0)), None)
    thumbnail = re.fullmatch(
        r"(.+/thumb/.+/[\w-]*?)[0-9]+(px-[^/]+)", page.get("thumbnail", {}).get("source", "")
    )
    address = f"{thumbnail[1]}{width}{thumbnail[2]}" if thumbnail and width else ""
    return address if len(address) <= 500 else ""
