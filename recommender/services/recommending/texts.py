"""This process's copy of films' words and vectors."""

import threading
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from django.db import connection
from django.db.models import QuerySet

from recommender.engine.texts import Texts, Vectors, Words
from recommender.formats.asking.terms import FilmText, terms_of
from recommender.models import Film, FilmVector
from recommender.services.base import changes
from recommender.services.catalogue.copies import Copy
from recommender.services.recommending.live_model import LiveModel

ROWS_A_QUERY = 5000


class _Held(NamedTuple):
    """Rows are only ever added, under rising ids, so the last id says what has been read."""

    vectors: Vectors = Vectors()
    last_id: int = 0


def _read(films: QuerySet[Film]) -> Words:
    rows = Film.objects.for_members(films).values_list("pk", *FilmText._fields).iterator()
    return Words.of((pk, terms_of(FilmText(*fields))) for pk, *fields in rows)


def _patched(words: Words, outdated_ids: Collection[int], films: QuerySet[Film]) -> Words:
    return words.patched(outdated_ids, _read(films))


_words = Copy(_read, _patched, count_films=lambda words: int(np.count_nonzero(np.bincount(words.film_ids))))
_held, _reading = _Held(), threading.Lock()
_texts: Texts | None = None


def beside(served: LiveModel, *, wait: bool = False) -> Texts:
    global _texts
    words = _words.at(changes.stamps_for(None).catalogue, wait=wait).value
    catalogue, vectors, texts = served.recommender.catalogue, _vectors(), _texts
    if not (texts and texts.catalogue is catalogue and texts.words is words and texts.vectors is vectors):
        texts = _texts = Texts(catalogue, words, vectors)
    return texts


def forget() -> None:
    global _held, _texts
    _held, _texts = _Held(), None


def _vectors() -> Vectors:
    global _held
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT coalesce(max(id), 0) FROM {FilmVector._meta.db_table}")
        (last_id,) = cursor.fetchone()
    if last_id != _held.last_id and _reading.acquire(blocking=False):
        try:
            _held = _with_later(_held if last_id > _held.last_id else _Held(), last_id)
        finally:
            _reading.release()
    return _held.vectors


def _with_later(held: _Held, last_id: int) -> _Held:
    film_ids, numbers = list[int](), bytearray()
    for start in range(held.last_id, last_id, ROWS_A_QUERY):
        rows = FilmVector.objects.filter(pk__gt=start, pk__lte=min(start + ROWS_A_QUERY, last_id))
        for film_id, own in rows.values_list("film_id", "numbers"):
            film_ids.append(film_id)
            numbers += own
    if not film_ids:
        return held._replace(last_id=last_id)
    matrix = np.frombuffer(numbers, np.int8).reshape(len(film_ids), -1)
    return _Held(held.vectors.with_more(np.array(film_ids), matrix), last_id)
