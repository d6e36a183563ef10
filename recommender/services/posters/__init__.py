"""Films' posters, which each host fetches and keeps for itself, so that browsers talk only to this site."""

from recommender.models import Film, SiteOptions
from recommender.services.posters.downloads import fetch_soon
from recommender.services.posters.store import digest, read


def source_of(film: Film, options: SiteOptions, from_library: str = "") -> str:
    """The address that the film's poster comes from, if it has one. `from_library` is the viewer's own."""
    if film.poster_url or from_library:
        return film.poster_url or from_library
    return film.wikipedia_poster if film.wikipedia_poster and options.shows_wikipedia_posters else ""
