"""A film's poster, from this site's own copy."""

from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from recommender.formats.posters import CONTENT_TYPE
from recommender.http.requests import film_for, viewer
from recommender.models import SiteOptions
from recommender.services.catalogue import posters
from recommender.services.library.connections.availability import copies_of

KEPT_SECONDS = 30 * 86400
# One clear pixel, through which the typographic card shows. posters.js knows it by its width.
BLANK = '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


@require_safe
def poster(request: HttpRequest, film_id: int) -> HttpResponse:
    """Answers at once: with the poster, or with a blank whose status is 202 if the poster is on its way."""
    film, options = film_for(request, film_id), SiteOptions.current()
    from_library = copies_of(viewer(request), [film], options)[film.pk].poster
    source = posters.source_of(film, options, from_library)
    if source and (picture := posters.read(source)):
        response = HttpResponse(picture, content_type=CONTENT_TYPE)
        patch_cache_control(response, private=True, max_age=KEPT_SECONDS, immutable=True)
        return response
    is_coming = posters.fetch_soon(
        source, contact=options.wikimedia_contact, is_library=source == from_library
    )
    return HttpResponse(BLANK, content_type="image/svg+xml", status=202 if is_coming else 200)
