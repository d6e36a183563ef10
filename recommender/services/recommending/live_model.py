"""This process's copies of the published models and of their catalogues."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from recommender.engine.catalogue import UNKNOWN, Catalogue
from recommender.engine.catalogue_patches import patched
from recommender.engine.lists.starters import starter_order
from recommender.engine.model import FORMAT, Model
from recommender.engine.names import Names
from recommender.engine.ratings import Ratings
from recommender.engine.recommender import Recommender
from recommender.models import Dataset, Film, FilmSource, ModelBuild
from recommender.models.datasets import in_public
from recommender.models.films import LAST_YEAR
from recommender.services.base import changes
from recommender.services.base.changes import Stamps
from recommender.services.catalogue import copies, vectors
from recommender.services.catalogue.copies import Copy
from recommender.services.recommending import build_store, builds, training_data

log = logging.getLogger(__name__)

NEW_FOR_YEARS = 3
TIDY_SECONDS = 10


class LiveCatalogue(NamedTuple):
    """`added_ids` are the films that members or staff added, and that no data set has."""

    catalogue: Catalogue
    dataset_kinds: frozenset[str]
    added_ids: frozenset[int]


def _read(films: QuerySet[Film]) -> LiveCatalogue:
    kinds = Dataset.objects.filter(ready=True).values_list("kind", flat=True)
    films = Film.objects.for_members(films)
    in_sets = FilmSource.objects.filter(in_public("dataset"), film=OuterRef("pk"))
    added_ids = films.filter(~Exists(in_sets), is_hand_made=True).values_list("pk", flat=True)
    return LiveCatalogue(training_data.read_catalogue(films), frozenset(kinds), frozenset(added_ids))


def _patched(
    read: Callable[[QuerySet[Film]], LiveCatalogue],
    held: LiveCatalogue,
    outdated_ids: Collection[int],
    films: QuerySet[Film],
) -> LiveCatalogue:
    fresh = read(films)
    added_ids = held.added_ids.difference(outdated_ids) | fresh.added_ids
    return LiveCatalogue(
        patched(held.catalogue, outdated_ids, fresh.catalogue), fresh.dataset_kinds, added_ids
    )


def _copy_from(read: Callable[[QuerySet[Film]], LiveCatalogue]) -> Copy[LiveCatalogue]:
    return Copy(read, partial(_patched, read), count_films=lambda held: int(held.catalogue.listed.sum()))


copy = _copy_from(_read)


@cache
def copy_of_set(dataset_id: int) -> Copy[LiveCatalogue]:
    """A data set's films alone, with its own labels, which no other set and no member meets."""

    def read(films: QuerySet[Film]) -> LiveCatalogue:
        return LiveCatalogue(training_data.read_set_catalogue(dataset_id, films), frozenset(), frozenset())

    return _copy_from(read)


@dataclass(frozen=True)
class LiveModel:
    """`version` is the build's number, or None before the first build."""

    recommender: Recommender
    version: int | None
    build_key: str | None
    catalogue_key: str | None
    dataset_kinds: frozenset[str]
    added_ids: frozenset[int]

    @cached_property
    def starters(self) -> np.ndarray:
        return starter_order(self.recommender.catalogue, self.recommender.rating_counts)

    @cached_property
    def is_new(self) -> np.ndarray:
        """Films of the last few years, and those that members or staff have added."""
        catalogue = self.recommender.catalogue
        is_recent = catalogue.years > timezone.now().year - NEW_FOR_YEARS
        return catalogue.listed & (is_recent | np.isin(catalogue.ids, list(self.added_ids)))

    @cached_property
    def years(self) -> np.ndarray:
        """The distinct years of listed films, in order, as far as a page can ask for them."""
        catalogue = self.recommender.catalogue
        years = np.unique(catalogue.years[catalogue.listed])
        return years[(years > 0) & (years <= LAST_YEAR)]

    @property
    def last_year(self) -> int | None:
        return int(self.years[-1]) if len(self.years) else None

    @property
    def is_empty(self) -> bool:
        return not self.recommender.catalogue.listed.any()

    @cached_property
    def decades(self) -> list[int]:
        return np.unique(self.years // 10 * 10)[::-1].tolist()

    @cached_property
    def languages(self) -> tuple[str, ...]:
        return self._commonest_first(self.recommender.catalogue.languages)

    @cached_property
    def countries(self) -> tuple[str, ...]:
        return self._commonest_first(self.recommender.catalogue.countries)

    def _commonest_first(self, names: Names) -> tuple[str, ...]:
        films = names.totals(self.recommender.catalogue.listed)
        return tuple(sorted(films, key=films.__getitem__, reverse=True))

    @cached_property
    def known(self) -> dict[str, np.ndarray]:
        """For each filter on a detail, which films have that detail."""
        catalogue = self.recommender.catalogue
        return {
            "language": np.diff(catalogue.languages.matrix.indptr) > 0,
            "country": np.diff(catalogue.countries.matrix.indptr) > 0,
            "runtime_max": catalogue.runtimes != UNKNOWN,
            "age": catalogue.ages != UNKNOWN,
        }

    @cached_property
    def genres(self) -> list[str]:
        catalogue = self.recommender.catalogue
        return list(catalogue.genres.totals(catalogue.listed))


# By data set, and the members' under None.
_served: dict[int | None, LiveModel] = {}
_switching = defaultdict[int | None, threading.Lock](threading.Lock)
_unpacking = threading.Lock()


def current(stamps: Stamps | None = None, *, wait: bool = False) -> LiveModel:
    """The model to serve. Unless `wait`, the last one serves while a new build is fetched, or while
    a large change to the catalogue is read.
    """
    stamps = stamps or changes.stamps_for(None)
    return _serve(None, stamps.build, copy.at(stamps.catalogue, wait=wait), wait)


def within(dataset_id: int | None, stamps: Stamps | None = None) -> LiveModel:
    """With a data set's films, which are all that its users are offered. A private set has its own build."""
    if dataset_id is None:
        return current(stamps)
    stamps = stamps or changes.stamps_for(None)
    own = builds.published(dataset_id)
    # It waits, because a program that has just written its catalogue expects to find it.
    films = copy_of_set(dataset_id).at(stamps.catalogue, wait=True)
    return _serve(dataset_id, own.key if own else stamps.build, films, wait=dataset_id not in _served)


def _serve(
    dataset_id: int | None, key: str | None, films: copies.Snapshot[LiveCatalogue], wait: bool
) -> LiveModel:
    served = _served.get(dataset_id)
    if served and (served.build_key, served.catalogue_key) == (key, films.key):
        return served
    with _switching[dataset_id]:
        served = _served.get(dataset_id)
        if key and not (served and served.build_key == key) and not _fetch(key, wait):
            key = served.build_key if served else None
        if not served or (served.build_key, served.catalogue_key) != (key, films.key):
            served = _served[dataset_id] = _assemble(key, films, served)
        return served


def warm_up() -> None:
    for _ in range(builds.KEPT_BUILDS):  # A build that proves damaged gives way to the one before it.
        served = current(wait=True)
    _ = served.recommender.traits  # Worked out when first wanted.


def tidy_host() -> None:
    """Remove this host's copies of pruned builds, which may hold the ratings of a member who has left."""
    held = set(_served) - {None}
    for dataset_id in held.difference(Dataset.objects.filter(pk__in=held).values_list("pk", flat=True)):
        del _served[dataset_id]  # Its files take up the disk for as long as they are mapped.
        copy_of_set(dataset_id).forget()
    if build_store.outdated_folders():
        if build := builds.published():  # First, so that no process is left without a model.
            _fetch(build.key, wait=True)
        build_store.drop_outdated()


def keep_host_tidy() -> None:
    """Call `tidy_host` and follow the catalogue from a thread, since a quiet host gets no requests."""

    def tidy_forever() -> None:
        while True:
            time.sleep(TIDY_SECONDS)
            try:
                tidy_host()
                copies.catch_up()
                vectors.fetch_if_wanted()
            except Exception:
                log.exception("This host's builds and catalogue could not be updated; trying again soon.")
            finally:
                connection.close()

    threading.Thread(target=tidy_forever, daemon=True).start()


def forget() -> None:
    """Drop everything that this process has loaded."""
    _served.clear()
    copies.forget()


def _fetch(key: str, wait: bool) -> bool:
    """Whether the build is ready to be opened."""
    if build_store.is_unpacked(key):
        return True
    if wait:
        _unpack(key)
    elif _unpacking.acquire(blocking=False):
        threading.Thread(target=_unpack_in_background, args=[key], daemon=True).start()
    return wait and build_store.is_unpacked(key)


def _unpack(key: str) -> None:
    try:
        build_store.unpack(key)
    except build_store.DamagedBuild as damage:
        builds.withdraw(key, str(damage))
    except OSError as error:
        log.error("A model build could not be written to this host's disk.", exc_info=error)


def _unpack_in_background(key: str) -> None:
    try:
        _unpack(key)
    except Exception:
        log.exception("A model build could not be fetched; the next request will try again.")
    finally:
        connection.close()
        _unpacking.release()


def _assemble(key: str | None, films: copies.Snapshot[LiveCatalogue], last: LiveModel | None) -> LiveModel:
    catalogue, dataset_kinds, added_ids = films.value
    model, version = _open_build(key, last)
    return LiveModel(Recommender(model, catalogue), version, key, films.key, dataset_kinds, added_ids)


def _open_build(key: str | None, last: LiveModel | None) -> tuple[Model, int | None]:
    if last and last.version and last.build_key == key:
        return last.recommender.model, last.version
    if key and (build := ModelBuild.objects.filter(key=key, format=FORMAT).first()):
        return build_store.open_unpacked(key), build.pk
    nothing = np.empty(0, np.int64)
    return Model.fit(Ratings.of(nothing, nothing, nothing, Catalogue.of([]))), None
