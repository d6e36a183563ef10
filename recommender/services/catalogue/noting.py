"""Brings the films that are here into line with the bundled notes, after an upgrade or a change of mind.

A film that arrives or changes needs none of this: it gets its note with its other claims.
"""

from django.db.models import Q

from recommender.formats import film_notes
from recommender.models import Film, SiteOptions, SiteState
from recommender.services.base import changes, locks
from recommender.services.catalogue import claims


def has_work() -> bool:
    applied = SiteState.objects.values_list("notes_edition", flat=True).first()
    return applied is not None and applied != _edition()


def catch_up() -> int:
    """Returns how many films it looked at again."""
    with locks.exclusive("film-notes", wait=True):
        if not has_work():
            return 0
        edition, notes = _edition(), film_notes.bundled_notes()
        public = Film.objects.public()
        film_ids = set(public.filter(~Q(premise="") | Q(dials__isnull=False)).values_list("pk", flat=True))
        for pk, imdb_id, title, year in public.values_list("pk", "imdb_id", "title", "year").iterator():
            if notes.about(imdb_id, title, year):
                film_ids.add(pk)
        claims.refresh_in_turns(film_ids)
        with changes.catalogue_write():
            changes.outdate_catalogue()  # The shortlists are in the snapshot alone.
            SiteState.objects.update(notes_edition=edition)
        return len(film_ids)


def stop_using_notes() -> int:
    """Returns how many films had one."""
    SiteOptions.objects.update_or_create(pk=SiteOptions.current().pk, defaults={"uses_film_notes": False})
    return catch_up()


def _edition() -> str:
    return film_notes.edition() if SiteOptions.current().uses_film_notes else "none"
