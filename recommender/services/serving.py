"""This process's copy of the published model and of the catalogue."""

import logging
import threading
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from django.db import connection
from django.utils import timezone

from recommender.engine.catalogue import Catalogue
from recommender.engine.model import FORMAT, Model
from recommender.engine.ratings import Ratings
from recommender.engine.recommender import Recommender
from recommender.engine.starters import starter_order
from recommender.models import Dataset, Film, FilmSource, ModelBuild
from recommender.services import build_store, builds, changes, training_data
from recommender.services.changes import Stamps

log = logging.getLogger(__name__)

NEW_FOR_YEARS = 3


@dataclass(frozen=True)
class Served:
    """`version` is the build's number, or None before the first build. `seal` describes its files."""

    recommender: Recommender
    version: int | None
    build_key: str | None
    catalogue_stamp: str | None
    dataset_kinds: frozenset[str]
    seal: bytes
    _outside: dict[int, np.ndarray] = field(default_factory=dict)

    def films_outside(self, dataset_id: int) -> np.ndarray:
        """A data set's users are offered only its own films."""
        if dataset_id not in self._outside:
            inside = FilmSource.objects.filter(dataset=dataset_id).values_list("film", flat=True)
            self._outside[dataset_id] = np.setdiff1d(
                self.recommender.catalogue.ids, np.fromiter(inside, np.int64)
            )
        return self._outside[dataset_id]

    @cached_property
    def starters(self) -> np.ndarray:
        return starter_order(self.recommender.catalogue, self.recommender.rating_counts)

    @cached_property
    def is_new(self) -> np.ndarray:
        """Films of the last few years, and those that members or staff have added."""
        catalogue, added = (
            self.recommender.catalogue,
            Film.objects.filter(sources=None).values_list("pk", flat=True),
        )
        is_recent = catalogue.years > timezone.now().year - NEW_FOR_YEARS
        return catalogue.listed & (is_recent | np.isin(catalogue.ids, list(added)))

    @cached_property
    def years(self) -> np.ndarray:
        """The distinct years of listed films, in order."""
        catalogue = self.recommender.catalogue
        return np.unique(catalogue.years[catalogue.listed & (catalogue.years > 0)])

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
    def genres(self) -> list[str]:
        catalogue = self.recommender.catalogue
        return catalogue.genre_names[catalogue.listed @ catalogue.genres > 0].tolist()


_served: Served | None = None
_switching = threading.Lock()
_unpacking = threading.Lock()


def current(stamps: Stamps | None = None, *, wait: bool = False, to_score: bool = True) -> Served:
    """A build that this host lacks is fetched in the background while the last one serves, unless `wait`.

    Before it is used `to_score`, we check that nothing has written to the files that it has mapped.
    """
    global _served
    stamps = stamps or changes.stamps_for(None)
    served, key = _served, stamps.build
    if to_score and served and served.seal and served.seal != build_store.fingerprint(served.build_key or ""):
        served = _served = None
    if key and not (served and served.build_key == key) and not _fetch(key, wait):
        key = served.build_key if served else None
    if served and (served.build_key, served.catalogue_stamp) == (key, stamps.catalogue):
        return served
    with _switching:
        served = _served
        if not served or (served.build_key, served.catalogue_stamp) != (key, stamps.catalogue):
            served = _served = _assemble(key, stamps.catalogue, served)
        return served


def warm_up() -> None:
    for _ in range(builds.KEPT_BUILDS):  # A build that proves damaged gives way to the one before it.
        current(wait=True)


def forget() -> None:
    """Drop everything that this process has loaded."""
    global _served
    _served = None
    _catalogue.cache_clear()


def _fetch(key: str, wait: bool) -> bool:
    """Whether the build is ready to be opened."""
    if not build_store.is_unpacked(key):
        if wait:
            _unpack(key)
        elif _unpacking.acquire(blocking=False):
            threading.Thread(target=_unpack_in_background, args=[key], daemon=True).start()
    return build_store.is_unpacked(key)


def _unpack(key: str) -> None:
    try:
        build_store.unpack(key)
    except build_store.DamagedBuild as damage:
        builds.withdraw(key, str(damage))


def _unpack_in_background(key: str) -> None:
    try:
        _unpack(key)
    except Exception:
        log.exception("A model build could not be fetched; the next request will try again.")
    finally:
        connection.close()
        _unpacking.release()


def _assemble(key: str | None, catalogue_stamp: str | None, last: Served | None) -> Served:
    catalogue, dataset_kinds = _catalogue(catalogue_stamp)
    version: int | None
    if last and last.version and last.build_key == key:
        model, version, seal = last.recommender.model, last.version, last.seal
    elif key and (build := ModelBuild.objects.filter(key=key, format=FORMAT).first()):
        (model, seal), version = build_store.open_unpacked(key), build.pk
    else:
        nothing = np.empty(0, np.int64)
        model, version, seal = Model.fit(Ratings.of(nothing, nothing, nothing, Catalogue.of([]))), None, b""
    return Served(Recommender(model, catalogue), version, key, catalogue_stamp, dataset_kinds, seal)


@lru_cache(maxsize=1)
def _catalogue(stamp: str | None) -> tuple[Catalogue, frozenset[str]]:
    kinds = Dataset.objects.filter(ready=True).values_list("kind", flat=True)
    return training_data.read_catalogue(), frozenset(kinds)
