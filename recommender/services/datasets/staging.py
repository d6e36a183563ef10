"""Reads a set's ratings into a scratch file before any is written, and can keep only some of its raters."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from os import SEEK_END
from typing import IO

import numpy as np

from recommender.formats.records import RATING_ROW, DatasetContents
from recommender.services.errors import Refusal

Progress = Callable[[str, float], None]

RATERS_PER_GROUP = 1000


class StagedRatings:
    """A set's ratings in a scratch file, in groups of raters small enough to sort."""

    def __init__(self, data: DatasetContents, scratch: IO[bytes], progress: Progress) -> None:
        self.raters: list[str] = []
        self.count = 0
        self._scratch = scratch
        self._extents: dict[int, list[tuple[int, int]]] = defaultdict(list)
        film_hashes = _hash_ids(film.outside_id for film in data.films)
        self.rater_hashes, total = _hash_ids([]), 0
        for block in data.read_ratings():
            self.raters += block.new_raters
            self.count += len(block.rows)
            self._spill(block.rows)
            self.rater_hashes = np.append(self.rater_hashes, _hash_ids(block.new_raters))
            total += _hash_rows(block.rows, self.rater_hashes, film_hashes)
            progress("Checking ratings", block.share_read)
        # The same films and ratings give the same fingerprint, in whatever order they come.
        content = (sorted(map(repr, data.films)), self.count, total % 2**64)
        self.fingerprint = hashlib.sha256(repr(content).encode()).hexdigest()

    def groups(self) -> Iterator[np.ndarray]:
        """The rows as they were read, with all of a rater's in one group."""
        return self._read_groups(self._extents)

    def keep_only(self, is_kept: np.ndarray) -> None:
        """Forget the other raters, and number these afresh."""
        numbers = np.cumsum(is_kept) - 1
        everyone, self._extents, self.count = self._extents, defaultdict(list), 0
        for rows in self._read_groups(everyone):
            kept = rows[is_kept[rows["user"]]]
            kept["user"] = numbers[kept["user"]]
            self._spill(kept)
            self.count += len(kept)
        self.raters = list(compress(self.raters, is_kept))
        self.rater_hashes = self.rater_hashes[is_kept]
        sample = (self.fingerprint, sorted(self.raters))
        self.fingerprint = hashlib.sha256(repr(sample).encode()).hexdigest()

    def merged(self, film_ids: np.ndarray) -> Iterator[np.ndarray]:
        """Rows whose `film` is a primary key, with only the latest for each rater and film."""
        for rows in self.groups():
            rows["film"] = film_ids[rows["film"]]
            pairs = rows["user"].astype("i8") << 32 | rows["film"]
            order = np.lexsort((rows["time"], pairs))  # Stable, so the file's order settles ties.
            is_last = np.append(np.diff(pairs[order]) != 0, True)
            yield rows[order[is_last]]

    def _spill(self, rows: np.ndarray) -> None:
        groups = rows["user"] // RATERS_PER_GROUP
        for group in np.unique(groups).tolist():
            data = rows[groups == group].tobytes()
            self._extents[group].append((self._scratch.seek(0, SEEK_END), len(data)))
            self._scratch.write(data)

    def _read_groups(self, extents: dict[int, list[tuple[int, int]]]) -> Iterator[np.ndarray]:
        for group in sorted(extents):
            yield np.concatenate([self._read(*extent) for extent in extents[group]])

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


@dataclass(frozen=True)
class Audiences:
    """For each of a set's films, in order: how many of all its raters rated it, and their stars in total."""

    counts: np.ndarray
    stars: np.ndarray

    def by_film(self, film_ids: np.ndarray) -> dict[int, dict[str, float]]:
        """By primary key, which `film_ids` gives for each film. Films that share a key are added up."""
        counts = np.bincount(film_ids, self.counts)
        stars = np.bincount(film_ids, self.stars)
        return {
            pk: {"audience": int(counts[pk]), "average": round(float(stars[pk] / counts[pk]), 2)}
            for pk in np.flatnonzero(counts).tolist()
        }


def keep_a_sample(staged: StagedRatings, films: int, max_ratings: int, progress: Progress) -> Audiences:
    """Drop raters from `staged` until it has at most `max_ratings`. Returns the audiences from before."""
    audiences = _count_audiences(staged, films, progress)
    if staged.count > max_ratings:
        staged.keep_only(_choose_raters(staged, audiences, max_ratings, progress))
    return audiences


def _count_audiences(staged: StagedRatings, films: int, progress: Progress) -> Audiences:
    counts, stars = np.zeros(films, "i8"), np.zeros(films)
    for rows in staged.merged(np.arange(films)):
        progress("Counting audiences", counts.sum() / staged.count)
        counts += np.bincount(rows["film"], minlength=films)
        stars += np.bincount(rows["film"], rows["stars"], minlength=films)
    return Audiences(counts, stars)


def _choose_raters(
    staged: StagedRatings, audiences: Audiences, max_ratings: int, progress: Progress
) -> np.ndarray:
    """Draw whole raters by lot, favouring the recent, those who rate rarer films, and the brief.

    Many short histories teach a model more than a few long ones with as many ratings.
    """
    raters = len(staged.raters)
    counts, latest, rarity = np.zeros(raters, "i8"), np.zeros(raters, "i8"), np.zeros(raters)
    for rows in staged.groups():
        progress("Choosing raters", counts.sum() / staged.count)
        counts += np.bincount(rows["user"], minlength=raters)
        rarity += np.bincount(rows["user"], 1 / audiences.counts[rows["film"]], minlength=raters)
        np.maximum.at(latest, rows["user"], rows["time"])
    if counts.min() > max_ratings:
        raise Refusal(f"Every rater has more than {max_ratings:,} ratings. Allow at least {counts.min():,}.")

    # Ranks, so that no extreme rater is all but certain to be drawn. Rounding hides the order of the sums.
    odds = _ranks(latest) * _ranks(np.round(rarity / counts, 10)) / counts
    # A rater's lot comes from their id, so the same set always gives the same sample.
    lots = (staged.rater_hashes + 1.0) / 2.0**64
    chosen, room = np.zeros(raters, bool), max_ratings
    for rater in np.argsort(-np.log(lots) / odds).tolist():
        if counts[rater] <= room:
            chosen[rater] = True
            room -= counts[rater]
    return chosen


def _ranks(values: np.ndarray) -> np.ndarray:
    """For each value, how many are no greater."""
    return np.sort(values).searchsorted(values, side="right")
