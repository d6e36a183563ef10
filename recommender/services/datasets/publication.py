"""The one transaction that shows a new set, and hides those that are going."""

from collections import Counter
from typing import NamedTuple

from django.db import connection
from django.db.models import Count, Q

from recommender.models import Arrival, Dataset, Event, Film, FilmSource, Rating
from recommender.models.datasets import in_public
from recommender.services.base import changes
from recommender.services.base.turns import batches
from recommender.services.catalogue import claims
from recommender.services.datasets.leftovers import unreferenced
from recommender.services.datasets.plan import Plan

Status = Film.Status


class _Leaving(NamedTuple):
    """The ids of the films that go with some sets, and of those that only private sets then have."""

    deleted: list[int]
    private: list[int]


def publish(dataset: Dataset, plan: Plan, new_counts: dict[int, int]) -> None:
    # The slow reading comes first, to keep the transaction short.
    counts = None if dataset.is_private else _count_ratings(without=plan.replaced) + Counter(new_counts)
    leaving = _films_leaving_with(plan.replaced)
    with changes.catalogue_write():
        status = Status.PRIVATE if dataset.is_private else Status.LISTED
        Film.objects.filter(status=Status.LOADING).update(status=status)
        _hide(plan.replaced, leaving)
        dataset.ready = True
        dataset.save(update_fields=["ready"])
        Arrival.objects.create(film=None)
        _announce(counts, dataset.pk)


def withdraw(datasets: list[Dataset]) -> None:
    are_private = all(dataset.is_private for dataset in datasets)
    counts = None if are_private else _count_ratings(without=datasets)
    leaving = _films_leaving_with(datasets)
    with changes.catalogue_write():
        _hide(datasets, leaving)
        _announce(counts)


def count_films_leaving_with(datasets: list[Dataset]) -> int:
    """How many films deleting these sets would delete."""
    return len(_films_leaving_with(datasets).deleted)


def _count_ratings(*, without: list[Dataset]) -> Counter[int]:
    """Public sets' ratings of each film. Members' are counted by the next build, which keeps them private."""
    others = Dataset.objects.filter(ready=True).exclude(pk__in=[dataset.pk for dataset in without])
    ratings = Rating.objects.filter(user__dataset__in=[other for other in others if not other.is_private])
    return Counter(dict(ratings.values_list("film").annotate(Count("pk"))))


def _films_leaving_with(datasets: list[Dataset]) -> _Leaving:
    """Their films that nothing else refers to. A film or a poster that someone added by hand stays too."""
    theirs = FilmSource.objects.filter(dataset__in=datasets)
    others = FilmSource.objects.exclude(dataset__in=datasets)
    is_shown_by_them = Q(pk__in=theirs.filter(in_public("dataset")).values("film"), poster_url="")
    is_their_private_one = Q(pk__in=theirs.values("film"), status=Status.PRIVATE)
    private = others.filter(dataset__ready=True).exclude(in_public("dataset"), is_hidden=False)
    films = Film.objects.filter(is_shown_by_them | is_their_private_one, is_hand_made=False)
    films = films.exclude(pk__in=others.exclude(pk__in=private).values("film"))
    pks = unreferenced(films, ignoring=(Rating, Event, FilmSource)).values_list("pk", flat=True)
    rated_by_members = set(Rating.objects.filter(user__dataset=None).values_list("film", flat=True))
    leaving = set(pks) - rated_by_members
    kept = leaving.intersection(private.values_list("film", flat=True))
    return _Leaving(sorted(leaving - kept), sorted(kept))


def _hide(datasets: list[Dataset], leaving: _Leaving) -> None:
    for dataset in datasets:
        Dataset.objects.filter(pk=dataset.pk).update(ready=False, name=f"removed:{dataset.pk}")
    for pks in batches(leaving.deleted):
        Film.objects.filter(pk__in=pks).update(status=Status.LOADING)
        changes.outdate_catalogue(pks, is_removal=True)
    claims.leave_to_private_sets(leaving.private)


def _announce(counts: Counter[int] | None, dataset_id: int | None = None) -> None:
    if counts is not None:
        stored = Film.objects.order_by("pk").values_list("pk", "rating_count")
        outdated = [(counts[pk], pk) for pk, count in stored if count != counts[pk]]
        with connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {Film._meta.db_table} SET rating_count = %s WHERE id = %s", outdated)
    changes.outdate_catalogue()
    changes.request_rebuild(urgent=True, dataset_id=dataset_id)
