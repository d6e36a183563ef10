import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction

from recommender.formats.joining import filled_in
from recommender.formats.records import FilmRecord
from recommender.models import Dataset, Film, FilmSource, Rating
from recommender.services import changes, films, ratings
from recommender.services.datasets.bulk import batches
from recommender.services.datasets.planning import same_by_imdb_id
from recommender.services.errors import Refusal
from recommender.services.recommendations import TopList


def client_set(name: str) -> Dataset | None:
    """None if the name is free."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,35}", name):
        raise Refusal(
            "A data set's name is up to 36 letters, digits, dots, dashes or underscores.", field="dataset"
        )
    dataset = Dataset.objects.filter(name=name, ready=True).first()
    if dataset and dataset.kind != Dataset.Kind.CLIENT:
        raise Refusal(f"{name} was imported whole, and cannot be changed piece by piece.", field="dataset")
    return dataset


def locked_set(name: str) -> Dataset:
    """Creates the set if need be. Its writers then take turns, until the transaction ends."""
    client_set(name)
    usual = {"kind": Dataset.Kind.CLIENT}
    dataset, is_new = Dataset.objects.select_for_update(no_key=True).get_or_create(
        usual, name=name, ready=True
    )
    if is_new:
        changes.touch_catalogue()
    return dataset


def film_keys(dataset: Dataset, outside_ids: Iterable[str]) -> dict[str, int]:
    sources = (dataset.film_sources.filter(outside_id__in=ids) for ids in batches(list(set(outside_ids))))
    return {outside_id: pk for some in sources for outside_id, pk in some.values_list("outside_id", "film")}


@transaction.atomic
def put_films(name: str, records: Sequence[FilmRecord]) -> None:
    """Create or replace films. One that another set has too only gains what it lacked."""
    dataset = locked_set(name)
    keys = film_keys(dataset, (record.outside_id for record in records))
    new = [record for record in records if record.outside_id not in keys]
    has_ids = any(record.imdb_id for record in new)
    keys |= same_by_imdb_id(new, set(dataset.film_sources.values_list("film", flat=True)) if has_ids else ())
    changed = _changes(dataset, {keys[r.outside_id]: r for r in records if r.outside_id in keys})
    films.overwrite(changed)
    unknown = [record for record in new if record.outside_id not in keys]
    created = Film.objects.bulk_create(map(films.from_record, unknown), 500)
    keys |= {record.outside_id: film.pk for record, film in zip(unknown, created, strict=True)}
    FilmSource.objects.bulk_create(
        (FilmSource(dataset=dataset, outside_id=r.outside_id, film_id=keys[r.outside_id]) for r in new), 500
    )
    if new or changed:
        changes.touch_catalogue()
        changes.request_rebuild(ratings=len(new) + len(changed))


@transaction.atomic
def remove_film(source: FilmSource) -> None:
    """A film that is also in another set, or under another id, stays there."""
    film, dataset = source.film, locked_set(source.dataset.name)
    source.delete()
    if not film.sources.exists():
        films.delete_films(Film.objects.filter(pk=film.pk))
    elif not film.sources.filter(dataset=dataset).exists():
        ratings.delete_ratings(Rating.objects.filter(film=film, user__dataset=dataset))
        changes.touch_catalogue()


def with_outside_ids(dataset: Dataset, top: TopList) -> dict[str, Any]:
    pks = {film["id"] for pick in top["results"] for film in (pick["movie"], *pick["because"])}
    names = dict(dataset.film_sources.filter(film__in=pks).order_by("-pk").values_list("film", "outside_id"))

    def named(film: Any) -> dict[str, Any]:
        return {**film, "outside_id": names.get(film["id"])}

    results = [
        {**p, "movie": named(p["movie"]), "because": list(map(named, p["because"]))} for p in top["results"]
    ]
    return {**top, "results": results}


def _changes(dataset: Dataset, wanted: dict[int, FilmRecord]) -> dict[int, FilmRecord]:
    changed = {}
    for pks in batches(list(wanted)):
        shared = set(
            FilmSource.objects.filter(film__in=pks).exclude(dataset=dataset).values_list("film", flat=True)
        )
        for known in films.as_records(Film.objects.filter(pk__in=pks)):
            pk = int(known.outside_id)
            better = filled_in(known, wanted[pk]) if pk in shared else replace(wanted[pk], outside_id=str(pk))
            if better != known:
                changed[pk] = better
    return changed
