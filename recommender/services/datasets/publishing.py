"""The one transaction that shows a new set, and hides those that are going."""

from collections import Counter
from dataclasses import replace

from django.db import connection, transaction
from django.db.models import Count, Q

from recommender.formats.joining import filled_in
from recommender.formats.records import FilmRecord
from recommender.models import Dataset, Film, FilmSource, Rating
from recommender.services import changes
from recommender.services.datasets.bulk import batches
from recommender.services.datasets.clearing import unreferenced
from recommender.services.datasets.planning import Plan
from recommender.services.films import as_records, overwrite


def publish(dataset: Dataset, plan: Plan, new_counts: dict[int, int]) -> None:
    # The slow reading comes first, to keep the transaction short.
    counts = _count_ratings(without=plan.replaced) + Counter(new_counts)
    leaving = _films_leaving_with(plan.replaced, counts)
    with transaction.atomic():
        _fill_in_joined_films(plan, dataset)
        Film.objects.filter(status=Film.Status.LOADING).update(status=Film.Status.LISTED)
        _hide(plan.replaced, leaving)
        dataset.ready = True
        dataset.save(update_fields=["ready"])
        _announce(counts)


def withdraw(dataset: Dataset) -> None:
    counts = _count_ratings(without=[dataset])
    leaving = _films_leaving_with([dataset], counts)
    with transaction.atomic():
        _hide([dataset], leaving)
        _announce(counts)


def _count_ratings(*, without: list[Dataset]) -> Counter[int]:
    staying = Dataset.objects.filter(ready=True).exclude(pk__in=[dataset.pk for dataset in without])
    counts: Counter[int] = Counter()
    # Two queries, because an OR would stop the database from starting at the users.
    for raters in (Q(user__dataset=None), Q(user__dataset__in=list(staying))):
        counts.update(dict(Rating.objects.filter(raters).values_list("film").annotate(Count("pk"))))
    return counts


def _films_leaving_with(datasets: list[Dataset], counts: Counter[int]) -> list[int]:
    """Their films that nothing else refers to. A poster is staff's work, so it keeps its film too."""
    theirs = FilmSource.objects.filter(dataset__in=datasets).values("film")
    others = FilmSource.objects.exclude(dataset__in=datasets).values("film")
    films = Film.objects.filter(pk__in=theirs, poster_url="").exclude(pk__in=others)
    pks = unreferenced(films, ignoring=(Rating, FilmSource)).values_list("pk", flat=True)
    return [pk for pk in pks if not counts[pk]]


def _hide(datasets: list[Dataset], film_pks: list[int]) -> None:
    for dataset in datasets:
        Dataset.objects.filter(pk=dataset.pk).update(ready=False, name=f"removed:{dataset.pk}")
    for pks in batches(film_pks):
        Film.objects.filter(pk__in=pks).update(status=Film.Status.LOADING)


def _announce(counts: Counter[int]) -> None:
    stored = Film.objects.order_by("pk").values_list("pk", "rating_count")
    outdated = [(counts[pk], pk) for pk, count in stored if count != counts[pk]]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {Film._meta.db_table} SET rating_count = %s WHERE id = %s", outdated)
    changes.touch_catalogue()
    changes.request_rebuild(urgent=True)


def _fill_in_joined_films(plan: Plan, dataset: Dataset) -> None:
    incoming = {plan.joined[film.outside_id]: film for film in plan.films if film.outside_id in plan.joined}
    samples = FilmSource.objects.filter(dataset__kind=Dataset.Kind.SAMPLE, dataset__ready=True)
    from_sample = set(samples.values_list("film", flat=True))
    # A catalogue knows a film better than the member who typed it in.
    typed_in = set(Film.objects.filter(status=Film.Status.PROPOSED).values_list("pk", flat=True))
    for pks in batches(sorted(incoming)):
        Film.objects.filter(pk__in=pks, status=Film.Status.PROPOSED).update(status=Film.Status.LISTED)
        changed = {}
        # Read again, under lock, so that an edit made during the import survives.
        for known in as_records(Film.objects.filter(pk__in=pks).select_for_update()):
            pk = int(known.outside_id)
            if dataset.kind == Dataset.Kind.SAMPLE and _has_ids(known):
                continue
            if pk in typed_in or (pk in from_sample and _has_ids(incoming[pk]) and not _has_ids(known)):
                better = filled_in(
                    incoming[pk], replace(known, genres=() if incoming[pk].genres else known.genres)
                )
            else:
                better = filled_in(known, incoming[pk])
            if better != known:
                changed[pk] = better
        overwrite(changed)


def _has_ids(film: FilmRecord) -> bool:
    return bool(film.imdb_id or film.tmdb_id)
