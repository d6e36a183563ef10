"""The steps of an import, and of a deletion, in order."""

import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from django.conf import settings
from django.db import Error, IntegrityError

from recommender.formats.records import DatasetContents, Listing
from recommender.models import Dataset, FilmClaim, Source
from recommender.services.catalogue import claims
from recommender.services.catalogue.datasets.leftovers import sole_import
from recommender.services.catalogue.datasets.plan import plan_import
from recommender.services.catalogue.datasets.publication import publish, withdraw
from recommender.services.catalogue.datasets.sampling import Audiences, keep_a_sample
from recommender.services.catalogue.datasets.scratch import Progress, StagedRatings
from recommender.services.catalogue.datasets.writer import write_hidden
from recommender.services.errors import Refusal
from recommender.services.operations.locks import adding_films


@dataclass(frozen=True)
class LoadResult:
    """What an import did. As text, it is a summary for whoever asked."""

    dataset: Dataset
    changed: bool
    films: int = 0
    joined_films: int = 0
    raters: int = 0
    ratings: int = 0
    merged_ratings: int = 0
    ratings_left_out: int = 0
    replaced: tuple[Dataset, ...] = ()

    def __str__(self) -> str:
        if not self.changed:
            return f"This data is already loaded, as {self.dataset}. Nothing changed."
        ratings = f"{self.ratings:,} ratings by {self.raters:,} raters" if self.ratings else "no ratings"
        sentences = [f"Imported {self.dataset}: {self.films:,} films and {ratings}."]
        if self.ratings_left_out:
            sentences.append(f"The other {self.ratings_left_out:,} count in films' audiences and averages.")
        if self.joined_films:
            sentences.append(f"Films that were already here: {self.joined_films:,}.")
        if self.merged_ratings:
            sentences.append(f"Repeated ratings that gave way to a later one: {self.merged_ratings:,}.")
        for old in self.replaced:
            if old.kind != self.dataset.kind:
                sentences.append("The simulated raters are gone.")
            elif old.fingerprint == self.dataset.fingerprint:
                sentences.append("What had been deleted from it is back.")
            else:
                sentences.append("It replaces an earlier edition.")
        return " ".join(sentences)


def load_dataset(
    data: DatasetContents,
    *,
    kind: Dataset.Kind,
    max_ratings: int | None = None,
    listings: Mapping[str, Listing] | None = None,
    progress: Progress | None = None,
) -> LoadResult:
    """Load all of `data` or none of it. With `max_ratings`, that is every film and a sample of the raters.

    `progress` hears each step's name, and the share of it done.
    """
    progress = progress or (lambda step, share: None)
    # The system's temporary folder is often held in memory.
    with sole_import() as clear_leftovers, tempfile.TemporaryFile(dir=settings.DATA_DIR) as scratch:
        staged = StagedRatings(data, scratch, progress)
        all_ratings = staged.count
        audiences = keep_a_sample(staged, len(data.films), max_ratings, progress) if max_ratings else None
        clear_leftovers()
        same = Dataset.objects.filter(kind=kind, fingerprint=staged.fingerprint).first()
        if same and kind != Dataset.Kind.CLIENT and _is_whole(same, data, staged):
            result = LoadResult(same, changed=False)
            # The last run may have been killed before its films had all followed their new claims.
            claims.refresh_in_turns(same.film_sources.values_list("film", flat=True))
        else:
            try:
                with adding_films():
                    result = _load(data, listings or {}, kind, staged, progress, same)
            except BaseException:
                with suppress(Error):  # If the database has gone, the next import clears up.
                    clear_leftovers()
                raise
        if audiences:  # Even if nothing else changed: the last run may have been killed before this step.
            _save_audiences(result.dataset, data, audiences, progress)
        if result.replaced:
            progress("Removing replaced raters", 0)
            clear_leftovers()
        return replace(result, ratings_left_out=all_ratings - staged.count)


def delete_dataset(*datasets: Dataset) -> None:
    """Remove sets, their raters, and those of their films that nothing else refers to."""
    with sole_import() as clear_leftovers:
        withdraw(list(datasets))
        clear_leftovers()
        described = FilmClaim.objects.filter(source=Source.MOVIELENS)
        in_no_set = described.exclude(film__sources__dataset__kind=Dataset.Kind.MOVIELENS)
        claims.remove_source(Source.MOVIELENS, in_no_set.values_list("film", flat=True))


def _save_audiences(
    dataset: Dataset, data: DatasetContents, audiences: Audiences, progress: Progress
) -> None:
    progress("Saving audiences", 0)
    pks = dict(dataset.film_sources.values_list("outside_id", "film"))
    film_ids = np.array([pks.get(film.outside_id, 0) for film in data.films], "i8")  # 0 if deleted since.
    claims.replace(Source.MOVIELENS, audiences.by_film(film_ids))


def _is_whole(dataset: Dataset, data: DatasetContents, staged: StagedRatings) -> bool:
    """Whether it still has every film and rater that it was loaded with."""
    return dataset.film_sources.count() >= len(data.films) and dataset.raters.count() >= len(staged.raters)


def _load(
    data: DatasetContents,
    listings: Mapping[str, Listing],
    kind: Dataset.Kind,
    staged: StagedRatings,
    progress: Progress,
    same: Dataset | None,
) -> LoadResult:
    progress("Matching films", 0)
    plan = plan_import(data, kind, has_ratings=staged.count > 0, same=same)
    dataset = Dataset.objects.create(name=plan.name, kind=kind, fingerprint=staged.fingerprint)
    try:
        counts = write_hidden(dataset, data, listings, plan, staged, progress)
    except IntegrityError as error:
        raise Refusal(
            "A film or rater was deleted during the import, so nothing was loaded. Try again."
        ) from error
    progress("Publishing", 0)
    publish(dataset, plan, counts)
    claims.refresh_in_turns(plan.joined.values())
    return LoadResult(
        dataset,
        changed=True,
        films=len(plan.films),
        joined_films=len(plan.joined),
        raters=len(staged.raters),
        ratings=sum(counts.values()),
        merged_ratings=staged.count - sum(counts.values()),
        replaced=tuple(plan.replaced),
    )
