"""Write a set's films, raters and ratings where nobody sees them yet."""

from collections.abc import Mapping, Sequence

import numpy as np
from django.contrib.auth.hashers import make_password

from recommender.formats.records import FACTS, DatasetContents, Listing
from recommender.models import Dataset, Film, FilmSource, Rating, User
from recommender.services.catalogue import claims
from recommender.services.catalogue.datasets.bulk import analyse, insert_ratings
from recommender.services.catalogue.datasets.plan import Plan
from recommender.services.catalogue.datasets.scratch import Progress, StagedRatings
from recommender.services.catalogue.genres import Spellings
from recommender.services.catalogue.rulebook import Claim
from recommender.services.operations.turns import Turns, batches


def write_hidden(
    dataset: Dataset,
    data: DatasetContents,
    listings: Mapping[str, Listing],
    plan: Plan,
    staged: StagedRatings,
    progress: Progress,
) -> dict[int, int]:
    """Store the set. Returns the number of ratings written for each film."""
    turns = Turns()
    film_ids = _write_films(dataset, data, listings, plan, turns, progress)
    user_ids = _write_raters(dataset, staged.raters, turns, progress)
    analyse(Film, FilmSource, User)
    counts = np.zeros(film_ids.max(initial=0) + 1, "i8")
    for rows in staged.merged(film_ids):
        progress("Saving ratings", counts.sum() / staged.count)
        insert_ratings(rows, user_ids, turns)
        counts += np.bincount(rows["film"], minlength=len(counts))
    analyse(Rating)
    return {pk: int(counts[pk]) for pk in np.flatnonzero(counts).tolist()}


def _write_films(
    dataset: Dataset,
    data: DatasetContents,
    listings: Mapping[str, Listing],
    plan: Plan,
    turns: Turns,
    progress: Progress,
) -> np.ndarray:
    """Returns the primary key for each of `data.films`."""
    pks, spellings = dict(plan.joined), Spellings()
    facts = {film.outside_id: claims.values_of(film, FACTS) for film in plan.films}
    for records in batches([film for film in plan.films if film.outside_id not in pks]):
        said = (Claim(claims.source_of(dataset), facts[record.outside_id]) for record in records)
        films = [claims.new_film(claim, Film.Status.LOADING, spellings) for claim in said]
        with turns.take():
            Film.objects.bulk_create(films)
        pks.update((record.outside_id, film.pk) for record, film in zip(records, films, strict=True))
        progress("Saving films", len(pks) / len(plan.films))
    pks |= {repeat: pks[first] for repeat, first in plan.twins.items()}
    merged = FilmSource.objects.filter(dataset__in=plan.replaced, merges__gt=0)
    merges = {(name, pk): count for name, pk, count in merged.values_list("outside_id", "film", "merges")}
    for pairs in batches(list(pks.items())):
        sources = [_source(dataset, name, pk, listings.get(name, Listing())) for name, pk in pairs]
        for source, pair in zip(sources, pairs, strict=True):
            source.facts, source.merges = facts.get(source.outside_id, {}), merges.get(pair, 0)
        with turns.take():
            FilmSource.objects.bulk_create(sources)
    return np.array([pks[film.outside_id] for film in data.films], "i8")


def _source(dataset: Dataset, outside_id: str, film_id: int, listing: Listing) -> FilmSource:
    labels, is_hidden = list(listing.labels or ()), bool(listing.is_hidden)
    return FilmSource(
        dataset=dataset, outside_id=outside_id, film_id=film_id, labels=labels, is_hidden=is_hidden
    )


def new_raters(dataset: Dataset, names: Sequence[str]) -> list[User]:
    cannot_sign_in = {"password": make_password(None), "is_active": False}
    return [
        User(username=f"{dataset.pk}:{name}", dataset=dataset, outside_id=name, **cannot_sign_in)
        for name in names
    ]


def _write_raters(dataset: Dataset, raters: list[str], turns: Turns, progress: Progress) -> np.ndarray:
    pks: list[int] = []
    for names in batches(raters):
        users = new_raters(dataset, names)
        with turns.take():
            pks += [user.pk for user in User.objects.bulk_create(users)]
        progress("Saving raters", len(pks) / len(raters))
    return np.array(pks, "i8")
