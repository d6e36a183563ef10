"""Making one film of two that are the same."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q

from recommender.formats.joining import filled_in
from recommender.models import Film, FilmSource, ImportRow, Mark, Rating
from recommender.services import changes, films


@transaction.atomic
def merge_films(keeper: Film, duplicates: Sequence[Film]) -> None:
    """Everything moves to `keeper`. Someone who rated both keeps their later rating."""
    for duplicate in (film for film in duplicates if film.pk != keeper.pk):
        # Locked, so that a rating that arrives now fails, rather than being deleted with the duplicate.
        both = list(Film.objects.filter(pk__in=[keeper.pk, duplicate.pk]).order_by("pk").select_for_update())
        kept, other = (films.as_records(Film.objects.filter(pk=film.pk))[0] for film in (keeper, duplicate))
        later = Rating.objects.filter(film=duplicate, user=OuterRef("user")).exclude(rated_at=None)
        keeper.ratings.filter(
            Exists(later.filter(rated_at__gt=OuterRef("rated_at"))) | Q(Exists(later), rated_at=None)
        ).delete()
        moved = _move(Rating, keeper, duplicate, "user")
        _move(Mark, keeper, duplicate, "user", "kind")
        _move(Film.added_by.through, keeper, duplicate, "user")
        _move(ImportRow.candidates.through, keeper, duplicate, "importrow")
        for model in (FilmSource, ImportRow):
            model.objects.filter(film=duplicate).update(film=keeper)
        Film.objects.filter(pk=duplicate.pk).delete()
        films.overwrite({keeper.pk: filled_in(kept, other)})
        status = (
            Film.Status.LISTED if any(film.status == Film.Status.LISTED for film in both) else keeper.status
        )
        Film.objects.filter(pk=keeper.pk).update(status=status, rating_count=F("rating_count") + moved)
        changes.request_rebuild(ratings=moved + 1)
    changes.touch_catalogue()


def _move(model: Any, keeper: Film, duplicate: Film, *identity: str) -> int:
    """Move the duplicate's rows, except those that the keeper has one like."""
    alike = model.objects.filter(film=keeper, **{field: OuterRef(field) for field in identity})
    return model.objects.filter(~Exists(alike), film=duplicate).update(film=keeper)
