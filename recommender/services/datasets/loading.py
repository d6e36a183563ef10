"""The steps of an import, and of a deletion, in order."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from django.conf import settings
from django.db import Error, IntegrityError

from recommender.formats.records import DataSet
from recommender.models import Dataset
from recommender.services import locks
from recommender.services.datasets.clearing import clear_unseen
from recommender.services.datasets.planning import plan_import
from recommender.services.datasets.publishing import publish, withdraw
from recommender.services.datasets.staging import Progress, StagedRatings
from recommender.services.datasets.writing import write_unseen
from recommender.services.errors import Refusal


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
    replaced: tuple[Dataset, ...] = ()

    def __str__(self) -> str:
        if not self.changed:
            return f"This data is already loaded, as {self.dataset}. Nothing changed."
        ratings = f"{self.ratings:,} ratings by {self.raters:,} raters" if self.ratings else "no ratings"
        sentences = [f"Imported {self.dataset}: {self.films:,} films and {ratings}."]
        if self.joined_films:
            sentences.append(f"Films that were already here: {self.joined_films:,}.")
        if self.merged_ratings:
            sentences.append(f"Repeated ratings that gave way to a later one: {self.merged_ratings:,}.")
        for old in self.replaced:
            is_edition = old.kind == self.dataset.kind
            sentences.append(
                "It replaces an earlier edition." if is_edition else "The simulated raters are gone."
            )
        return " ".join(sentences)


def load_dataset(data: DataSet, *, kind: Dataset.Kind, progress: Progress | None = None) -> LoadResult:
    """Load all of `data` or none of it. `progress` hears each step's name, and the share of it done."""
    progress = progress or (lambda step, share: None)
    # The system's temporary folder is often held in memory.
    with _sole_import(), tempfile.TemporaryFile(dir=settings.DATA_DIR) as scratch:
        staged = StagedRatings(data, scratch, progress)
        clear_unseen()
        same = Dataset.objects.filter(kind=kind, fingerprint=staged.fingerprint).first()
        if same and kind != Dataset.Kind.CLIENT:
            return LoadResult(same, changed=False)
        try:
            result = _load(data, kind, staged, progress)
        except BaseException:
            with suppress(Error):  # If the database has gone, the next import clears up.
                clear_unseen()
            raise
        if result.replaced:
            progress("Removing replaced raters", 0)
            clear_unseen()
        return result


def delete_dataset(dataset: Dataset) -> None:
    """Remove a set, its raters, and those of its films that nothing else refers to."""
    with _sole_import():
        withdraw(dataset)
        clear_unseen()


@contextmanager
def _sole_import() -> Iterator[None]:
    with locks.exclusive("dataset-import") as taken:
        if not taken:
            raise Refusal("Another data set is being imported or deleted. Try again when that has finished.")
        yield


def _load(data: DataSet, kind: Dataset.Kind, staged: StagedRatings, progress: Progress) -> LoadResult:
    progress("Matching films", 0)
    plan = plan_import(data, kind, has_ratings=staged.count > 0)
    dataset = Dataset.objects.create(name=plan.name, kind=kind, fingerprint=staged.fingerprint)
    try:
        counts = write_unseen(dataset, data, plan, staged, progress)
    except IntegrityError as error:
        raise Refusal(
            "A film or rater was deleted during the import, so nothing was loaded. Try again."
        ) from error
    progress("Publishing", 0)
    publish(dataset, plan, counts)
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
