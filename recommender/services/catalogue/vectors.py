"""Gives films their vectors. A film whose text changes loses its own, and so gets another."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db.models import Exists, F, OuterRef, QuerySet

from recommender import memory
from recommender.engine.linalg.threads import in_threads
from recommender.formats.asking.terms import FilmText, text_for_a_model
from recommender.formats.errors import FormatError
from recommender.models import Film, FilmVector, Notice, SiteOptions
from recommender.services.base import changes, locks
from recommender.services.base.turns import batches
from recommender.sources import sentence_model
from recommender.sources.sentence_model import SentenceModel

log = logging.getLogger(__name__)

FILMS_A_TURN = 100
SLICE_SECONDS, RETRY_SECONDS = 20, 300

_loading = threading.Lock()
_failed_at = -np.inf
# The catalogue's stamp when this process last found nothing to do.
_done_at: object = None


def folder() -> Path:
    return settings.DATA_DIR / "sentence-model"


def model() -> SentenceModel | None:
    """None if this host lacks it. A damaged one is thrown away, and then fetched again."""
    if not sentence_model.is_in(folder()):
        return None
    try:
        with _loading:
            return _loaded(folder())
    except Exception:  # Its libraries raise nothing narrower.
        log.exception("The sentence model could not be loaded.")
        (folder() / sentence_model.NETWORK).unlink(missing_ok=True)
        return None


_loaded = lru_cache(1)(SentenceModel)


def install(source: Path | None = None) -> None:
    with locks.on_this_host("sentence-model"):
        if source or not model():
            sentence_model.install(folder(), source)


def fetch_if_wanted() -> None:
    """Each host needs the model, to read requests. A failure is noted for the set-up page."""
    global _failed_at
    if sentence_model.is_in(folder()) or _is_resting() or not SiteOptions.current().uses_sentence_model:
        return
    try:
        install()
        Notice.objects.filter(kind=Notice.Kind.MODEL).delete()
    except (FormatError, OSError) as error:
        _failed_at = time.monotonic()
        Notice.objects.update_or_create(kind=Notice.Kind.MODEL, defaults={"text": str(error)})


class Progress(NamedTuple):
    step: str
    share: float
    problem: str


def progress() -> Progress:
    if not sentence_model.is_in(folder()):
        notice = Notice.objects.filter(kind=Notice.Kind.MODEL).first()
        return Progress("Fetching the model", 0, notice.text if notice else "")
    return Progress("Reading films", 1 - lacking().count() / max(Film.objects.public().count(), 1), "")


def lacking() -> QuerySet[Film]:
    return Film.objects.public().filter(~Exists(FilmVector.objects.filter(film_id=OuterRef("pk"))))


def has_work() -> bool:
    global _done_at
    if _is_resting() or not SiteOptions.current().uses_sentence_model:
        return False
    state = changes.stored_stamps(None).catalogue, FilmVector.objects.exists()
    if state != _done_at and not lacking().exists():
        _done_at = state
    return state != _done_at


def run_slice() -> None:
    """Some seconds' work, on one core, so that the worker's other tasks get their turn."""
    fetch_if_wanted()
    with locks.exclusive("vectors") as taken:
        if taken and SiteOptions.current().uses_sentence_model and (loaded := model()):
            _embed(loaded.vectors, until=time.monotonic() + SLICE_SECONDS)
    _loaded.cache_clear()  # A worker seldom needs the model, which takes 45 MB.
    memory.give_back()


def embed_all(report: Callable[[str, float], None]) -> int:
    """On every core. Returns how many films got a vector."""
    loaded = _loaded(folder())

    def encode(texts: Sequence[str]) -> np.ndarray:
        return np.concatenate(in_threads(loaded.vectors, batches(texts, 5)))

    with locks.exclusive("vectors", wait=True):
        return _embed(encode, report)


def _embed(
    encode: Callable[[Sequence[str]], np.ndarray],
    report: Callable[[str, float], None] = lambda step, share: None,
    until: float = np.inf,
) -> int:
    FilmVector.objects.filter(~Exists(Film.objects.filter(pk=OuterRef("film_id")))).delete()
    best_known = (F(name).desc(nulls_last=True) for name in ("audience", "rating_count", "sitelinks"))
    film_ids, done = list(lacking().order_by(*best_known, "pk").values_list("pk", flat=True)), 0
    for some in batches(film_ids, FILMS_A_TURN):
        if time.monotonic() > until:
            break
        report("Reading films", done / len(film_ids))
        if texts := _texts(some):
            done += _store(texts, encode(list(texts.values())))
    return done


def _texts(film_ids: Sequence[int]) -> dict[int, str]:
    rows = Film.objects.filter(pk__in=film_ids).values_list("pk", *FilmText._fields)
    found = {pk: FilmText(*fields) for pk, *fields in rows}
    return {pk: text_for_a_model(found[pk]) for pk in film_ids if pk in found}


def as_bytes(vectors: np.ndarray) -> np.ndarray:
    return np.rint(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)


def _store(texts: dict[int, str], vectors: np.ndarray) -> int:
    """A film that has changed meanwhile waits for the next round."""
    rows = as_bytes(vectors)
    with changes.catalogue_write():
        now = _texts(list(texts))
        fresh = [(pk, row) for pk, row in zip(texts, rows, strict=True) if now.get(pk) == texts[pk]]
        FilmVector.objects.bulk_create(FilmVector(film_id=pk, numbers=row.tobytes()) for pk, row in fresh)
        changes.outdate_catalogue(pk for pk, _ in fresh)
    return len(fresh)


def _is_resting() -> bool:
    return time.monotonic() - _failed_at < RETRY_SECONDS
