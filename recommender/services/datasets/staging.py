"""Read a whole stream of ratings before any is written, without holding it in memory."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import IO

import numpy as np

from recommender.formats.records import RATING_ROW, DataSet

Progress = Callable[[str, float], None]

RATERS_PER_GROUP = 1000


class StagedRatings:
    """A set's ratings in a scratch file, in groups of raters small enough to sort."""

    def __init__(self, data: DataSet, scratch: IO[bytes], progress: Progress) -> None:
        self.raters: list[str] = []
        self.count = 0
        self._scratch = scratch
        self._extents: dict[int, list[tuple[int, int]]] = defaultdict(list)
        film_hashes = _hash_ids(film.outside_id for film in data.films)
        rater_hashes, total = _hash_ids([]), 0
        for block in data.read_ratings():
            self.raters += block.new_raters
            self.count += len(block.rows)
            self._spill(block.rows)
            rater_hashes = np.append(rater_hashes, _hash_ids(block.new_raters))
            total += _hash_rows(block.rows, rater_hashes, film_hashes)
            progress("Checking ratings", block.share_read)
        # The same films and ratings give the same fingerprint, in whatever order they come.
        content = (sorted(map(repr, data.films)), self.count, total % 2**64)
        self.fingerprint = hashlib.sha256(repr(content).encode()).hexdigest()

    def merged(self, film_ids: np.ndarray) -> Iterator[np.ndarray]:
        """Rows whose `film` is a primary key, with only the latest for each rater and film."""
        for _, extents in sorted(self._extents.items()):
            rows = np.concatenate([self._read(*extent) for extent in extents])
            rows["film"] = film_ids[rows["film"]]
            pairs = rows["user"].astype("i8") << 32 | rows["film"]
            order = np.lexsort((rows["time"], pairs))  # Stable, so the file's order settles ties.
            is_last = np.append(np.diff(pairs[order]) != 0, True)
            yield rows[order[is_last]]

    def _spill(self, rows: np.ndarray) -> None:
        groups = rows["user"] // RATERS_PER_GROUP
        for group in np.unique(groups).tolist():
            data = rows[groups == group].tobytes()
            self._extents[group].append((self._scratch.tell(), len(data)))
            self._scratch.write(data)

    def _read(self, start: int, length: int) -> np.ndarray:
        self._scratch.seek(start)
        return np.frombuffer(self._scratch.read(length), RATING_ROW)


def _hash_ids(ids: Iterable[str]) -> np.ndarray:
    return np.frombuffer(b"".join(hashlib.sha256(name.encode()).digest()[:8] for name in ids), "<u8")


def _hash_rows(rows: np.ndarray, rater_hashes: np.ndarray, film_hashes: np.ndarray) -> int:
    mixed = rater_hashes[rows["user"]]
    for part in (film_hashes[rows["film"]], rows["stars"] * 2, rows["time"]):
        mixed = (mixed ^ mixed >> 31) * np.uint64(0x9E3779B97F4A7C15) + part.astype("u8")
    return int(((mixed ^ mixed >> 31) * mixed).sum())
