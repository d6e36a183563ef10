"""What the media server says of a film: its age rating and its runtime."""

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import Max

from recommender.formats.details import known_values
from recommender.models import FilmClaim, LibraryItem, Source
from recommender.services.catalogue import claims
from recommender.services.operations import changes
from recommender.services.operations.turns import Turns, batches


def describe(film_ids: Collection[int]) -> None:
    """Bring these films into line with members' libraries, and any that no library has any more."""
    unowned = FilmClaim.objects.filter(source=Source.LIBRARY, film__library_items=None)
    turns = Turns()
    for some in batches(sorted({*film_ids, *unowned.values_list("film", flat=True)})):
        if _outdated(some):  # Looking first spares the catalogue's lock.
            with turns.take(), changes.catalogue_write():
                claims.replace(Source.LIBRARY, _outdated(some))


def _outdated(film_ids: Sequence[int]) -> dict[int, dict[str, Any]]:
    """The right values of those whose stored ones differ. Of several copies, the strictest age counts."""
    copies = LibraryItem.objects.filter(film__in=film_ids).values_list("film")
    wanted = {
        film_id: known_values({"age": age, "runtime": runtime})
        for film_id, age, runtime in copies.annotate(Max("age"), Max("runtime"))
    }
    said = FilmClaim.objects.filter(source=Source.LIBRARY, film__in=film_ids)
    stored = dict(said.values_list("film", "values"))
    return {pk: wanted.get(pk, {}) for pk in film_ids if wanted.get(pk, {}) != stored.get(pk, {})}
