"""Making one film of two that are the same."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from recommender.models import (
    Dataset,
    Event,
    Film,
    FilmClaim,
    FilmRequest,
    FilmSource,
    FormerId,
    ImportRow,
    LibraryItem,
    Mark,
    Offer,
    Rating,
    Rest,
    Source,
    Statement,
    User,
    Viewing,
)
from recommender.services.base import changes
from recommender.services.base.turns import Turns
from recommender.services.catalogue import claims, films
from recommender.services.duplicates.staff_edits import edits_of_both
from recommender.services.film_lists.moves import move_entries
from recommender.services.histories import standings
from recommender.services.histories.import_rows import update_outcomes

Status = Film.Status


def merge_films(keeper: Film, duplicates: Sequence[Film]) -> int:
    """Move everything to `keeper`. Returns how many duplicates were still there to merge."""
    with changes.film_removal():
        keeper = Film.objects.get_current(keeper.pk)
        left = list(Film.objects.filter(pk__in=[film.pk for film in duplicates]).exclude(pk=keeper.pk))
        for duplicate in left:
            for table in (FilmClaim, FilmSource):  # What is known of the film that stays comes first.
                table.objects.filter(film=duplicate).update(merges=F("merges") + 1)
            _merge(keeper, duplicate)
    return len(left)


def join_by_imdb_id(arrivals: QuerySet[Film]) -> None:
    """Make one film of each listed arrival and those that clients' sets had brought with its IMDb id."""
    joinable = Film.objects.filter(status__in=[Status.LISTED, Status.PRIVATE]).exclude(imdb_id="")
    arrived = joinable.filter(imdb_id__in=arrivals.filter(status=Status.LISTED).values("imdb_id"))
    repeated = arrived.values("imdb_id").annotate(films=Count("pk")).filter(films__gt=1)
    turns = Turns()
    for imdb_id in repeated.values_list("imdb_id", flat=True):
        with turns.take(), changes.film_removal():
            same = sorted(joinable.filter(imdb_id=imdb_id), key=lambda f: (f.status != Status.LISTED, f.pk))
            for duplicate in same[1:]:
                if same[0].status == Status.LISTED and not _are_two_items(same[0], duplicate):
                    _merge(same[0], duplicate)


def _are_two_items(one: Film, other: Film) -> bool:
    """A client's ids are the last word on which of its items are the same."""
    return (
        Dataset.objects.filter(kind=Dataset.Kind.CLIENT, film_sources__film=one)
        .filter(film_sources__film=other)
        .exists()
    )


def _merge(keeper: Film, duplicate: Film) -> None:
    for model in (FilmSource, ImportRow, FormerId, LibraryItem):
        model.objects.filter(film=duplicate).update(film=keeper)
    for member in User.objects.members().filter(_has_spoken_of(keeper), _has_spoken_of(duplicate)):
        standings.move(member, source=duplicate, target=keeper)
        update_outcomes(member, [keeper.pk])
    _drop_raters_earlier_ratings(keeper, duplicate)
    moved = _move(Rating, keeper, duplicate, "user")
    for said in (duplicate.marks, Viewing.everything.filter(film=duplicate), duplicate.statements):
        said.update(film=keeper)
    _drop_later_offers(keeper, duplicate)
    for per_member in (Film.added_by.through, Offer, Rest, FilmRequest):
        _move(per_member, keeper, duplicate, "user")
    moved += _move(Event, keeper, duplicate, "user", "type", "time")
    _move(ImportRow.candidates.through, keeper, duplicate, "importrow")
    _move(ImportRow.rejected.through, keeper, duplicate, "importrow")
    move_entries(duplicate, keeper)
    _join_entries(keeper, duplicate)
    in_private_sets = Dataset.objects.private().filter(film_sources__film__in=[keeper, duplicate])
    changes.request_rebuilds([None, *in_private_sets.values_list("pk", flat=True)], ratings=moved + 1)


def _has_spoken_of(film: Film) -> Q:
    traces = (Statement.objects.all(), Rating.objects.all(), Mark.objects.all())
    return Q(*(Exists(rows.filter(film=film, user=OuterRef("pk"))) for rows in traces), _connector=Q.OR)


def _drop_raters_earlier_ratings(keeper: Film, duplicate: Film) -> None:
    dated = Rating.objects.filter(film=duplicate, user=OuterRef("user")).exclude(rated_at=None)
    is_earlier = Exists(dated.filter(rated_at__gt=OuterRef("rated_at")))
    keeper.ratings.filter(is_earlier | Q(Exists(dated), rated_at=None)).delete()


def _drop_later_offers(keeper: Film, duplicate: Film) -> None:
    earlier = Offer.objects.filter(
        film=duplicate, user=OuterRef("user"), offered_at__lt=OuterRef("offered_at")
    )
    Offer.objects.filter(Exists(earlier), film=keeper).delete()


def _move(model: Any, keeper: Film, duplicate: Film, *owner: str) -> int:
    """Move the duplicate's rows, except those whose owner has one for the keeper too."""
    alike = model.objects.filter(film=keeper, **{name: OuterRef(name) for name in owner})
    return model.objects.filter(~Exists(alike), film=duplicate).update(film=keeper)


def _join_entries(keeper: Film, duplicate: Film) -> None:
    keeper.refresh_from_db()
    keeper.status = min(keeper.status, duplicate.status, key=Status.values.index)
    keeper.is_hand_made |= duplicate.is_hand_made
    keeper.rating_count += duplicate.rating_count if duplicate.status != Status.PRIVATE else 0
    keeper.save(update_fields=["status", "is_hand_made", "rating_count"])
    edits = edits_of_both(keeper, duplicate)
    duplicate.claims.exclude(source=Source.LIBRARY).update(film=keeper)
    claims.replace(Source.STAFF, {keeper.pk: edits})
    claims.describe([keeper.pk])
    FormerId.objects.create(pk=duplicate.pk, film=keeper)
    films.delete_films(Film.objects.filter(pk=duplicate.pk))
    films.announce([keeper.pk])
