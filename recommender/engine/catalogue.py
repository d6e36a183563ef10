"""What the engine knows about films, apart from their ratings."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

MOST_GENRES = 32
_NOT_OF_A_SERIES = re.compile(r" (?:[0-9]+|[ivx]+|part|a|an|and|at|for|in|of|on|the|to)\b")


class FilmFacts(NamedTuple):
    id: int
    year: int | None = None
    genres: Sequence[str] = ()
    rating_count: int = 0
    listed: bool = True  # An unlisted film's ratings count, but it is never offered.
    plain_title: str = ""  # In lower case, with no punctuation or leading article.


@dataclass(frozen=True)
class Catalogue:
    """One entry a film, in order of id. A year of 0 is unknown; `genres` is films × `genre_names`.

    `openings` is films × 2: hashes of a title's first two telling words, or 0. Sequels share them.
    """

    ids: np.ndarray
    years: np.ndarray
    genres: csr_array
    genre_names: np.ndarray
    rating_counts: np.ndarray
    listed: np.ndarray
    openings: np.ndarray

    @classmethod
    def of(cls, facts: Iterable[FilmFacts]) -> Self:
        films = sorted(facts, key=lambda film: film.id)
        names = sorted({genre for film in films for genre in film.genres})
        number_of = {name: number for number, name in enumerate(names)}
        columns = np.array([number_of[genre] for film in films for genre in film.genres], np.int32)
        starts = np.cumsum([0, *(len(film.genres) for film in films)], dtype=np.int32)
        return cls(
            ids=np.array([film.id for film in films], np.int64),
            years=np.array([film.year or 0 for film in films], np.int16),
            genres=csr_array((np.ones(len(columns), np.float32), columns, starts), (len(films), len(names))),
            genre_names=np.array(names, str),
            rating_counts=np.array([film.rating_count for film in films], np.int32),
            listed=np.array([film.listed for film in films], bool),
            openings=np.array([_opening(film.plain_title) for film in films], np.uint32).reshape(-1, 2),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def common_genres(self) -> np.ndarray:
        """Films × genres as a dense array, which is quicker. Of many labels, only the commonest."""
        return self.genres[:, np.argsort(-self.genres.sum(axis=0), kind="stable")[:MOST_GENRES]].toarray()

    def in_any_genre(self, names: Iterable[str]) -> np.ndarray:
        return self.genres @ np.isin(self.genre_names, list(names)).astype(np.float32) > 0


def _opening(plain_title: str) -> list[int]:
    words = [*_NOT_OF_A_SERIES.sub("", plain_title).split(), "", ""]
    return [zlib.crc32(word.encode()) for word in words[:2]]


def positions(sorted_ids: np.ndarray, wanted: np.ndarray | Sequence[int]) -> np.ndarray:
    """Where each wanted id is in `sorted_ids`, or -1."""
    if not len(sorted_ids):
        return np.full(len(wanted), -1)
    found = sorted_ids.searchsorted(wanted)
    return np.where(sorted_ids.take(found, mode="clip") == wanted, found, -1)
