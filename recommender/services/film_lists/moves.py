"""Moving a film's places on lists to another film, when the two prove to be one."""

from django.db.models import Q

from recommender.formats.history.notes import joined
from recommender.models import Film, ImportedEntry, ListEntry, User


def move_entries(source: Film, target: Film, member: User | None = None) -> None:
    """Everyone's, or only those that one `member` added. Call this within a removal of films."""
    own = Q(added_by=member) if member else Q()
    moving = ListEntry.everything.filter(own, film=source)
    on_both = ListEntry.everything.filter(film=target, film_list__in=moving.values("film_list"))
    for there in list(on_both):
        _join(there, moving.get(film_list=there.film_list_id), target)
    moving.update(film=target)
    imported = Q(imported_list__film_list__owner=member) if member else Q()
    ImportedEntry.objects.filter(imported, film=source).update(film=target)


def _join(one: ListEntry, other: ListEntry, film: Film) -> None:
    """The higher place stays, with both notes. An entry that was removed gives way to one that was not."""
    kept, dropped = sorted([one, other], key=lambda entry: (bool(entry.removed_at), entry.position))
    if not dropped.removed_at:
        kept.note = joined([kept.note, dropped.note])
        if not dropped.is_imported:  # It was added by hand, so no import's undoing may take it away.
            kept.imported_at = None
    dropped.delete()
    kept.film = film
    kept.save()
