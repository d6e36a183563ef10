"""Everyone's ratings, to learn from, and one person's, to recommend from."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.linalg.sparse import column_sums, row_lengths, with_values
from recommender.engine.linalg.threads import spans
from recommender.engine.lists.filters import NO_FILTERS, Filters

LIKED = 4.0
DISLIKED = 2.5
LOWEST, HIGHEST = 0.5, 5.0
MEAN_OF_NOTHING = 3.5
SECONDS_A_DAY = 86400
LATEST_TIME = 2**32 - 1
# Work that can do with a sample reads no more of data sets' ratings than this.
MOST_IN_A_SAMPLE = 2_000_000

# One rating, by ids. `time` is Unix seconds, 0 where unknown.
ROW = np.dtype([("user", "i8"), ("film", "i8"), ("stars", "f4"), ("time", "i8")])


@dataclass(frozen=True)
class Ratings:
    """R, the sparse users × films matrix of stars. Columns follow `catalogue`, rows follow `user_ids`.

    `times` has Unix seconds for each stored cell, 0 where unknown.
    `privacy.shielded` sets the rows that are members', and `for_averages`.
    """

    matrix: csr_array
    user_ids: np.ndarray
    catalogue: Catalogue
    member_rows: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    wider: "Ratings | None" = None
    times: np.ndarray | None = None

    @classmethod
    def of(
        cls,
        users: np.ndarray,
        films: np.ndarray,
        stars: np.ndarray,
        catalogue: Catalogue,
        times: np.ndarray | None = None,
    ) -> Self:
        """From parallel arrays of ids, stars and times. Each (user, film) pair must appear once."""
        user_ids = np.unique(users).astype(np.int64)
        rows, columns = np.empty((2, len(stars)), np.int32)
        for span in spans(len(stars), 1 << 20):
            rows[span] = user_ids.searchsorted(users[span])
            columns[span] = positions(catalogue.ids, films[span])
        shape = (len(user_ids), len(catalogue))
        cells = csr_array((np.arange(len(stars), dtype=np.int32), (rows, columns)), shape)
        if times is not None:
            times = times.clip(0, LATEST_TIME).astype(np.uint32)[cells.data]
        return cls(with_values(cells, np.asarray(stars)[cells.data]), user_ids, catalogue, times=times)

    def only(self, is_kept: np.ndarray) -> Self:
        """The same rows and columns, with only some of the stored cells."""
        stars = self.matrix
        starts = np.append(np.int32(0), is_kept.cumsum(dtype=np.int32))[stars.indptr]
        matrix = csr_array((stars.data[is_kept], stars.indices[is_kept], starts), stars.shape)
        return replace(self, matrix=matrix, times=None if self.times is None else self.times[is_kept])

    def of_films(self, is_kept: np.ndarray) -> Self:
        """Without some columns, which must be empty."""
        if is_kept.all():
            return self
        stars, columns = self.matrix, is_kept.cumsum(dtype=np.int32) - 1
        matrix = csr_array(
            (stars.data, columns[stars.indices], stars.indptr), (stars.shape[0], is_kept.sum())
        )
        wider = self.wider and self.wider.of_films(is_kept)
        return replace(self, matrix=matrix, catalogue=self.catalogue.only(is_kept), wider=wider)

    @property
    def for_averages(self) -> "Ratings":
        """The same rows with more ratings, for figures that pool all of a film's raters. Never for pairs."""
        return self.wider or self

    @cached_property
    def bounded(self) -> "Ratings":
        """The same rows, with raters drawn by lot left empty. Members all stay, as their crowds must."""
        if self.matrix.nnz <= MOST_IN_A_SAMPLE:
            return self
        counts = row_lengths(self.matrix)
        raters = np.random.default_rng(0).permutation(np.setdiff1d(np.arange(len(counts)), self.member_rows))
        is_kept = np.ones(len(counts), bool)
        is_kept[raters[counts[raters].cumsum() > MOST_IN_A_SAMPLE]] = False
        return replace(self.only(np.repeat(is_kept, counts)), wider=self.for_averages)

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of each stored cell."""
        return np.repeat(np.arange(len(self.user_ids), dtype=np.int32), row_lengths(self.matrix))

    @cached_property
    def in_turn(self) -> np.ndarray:
        """The stored cells, row by row, each row's earliest first. Chance settles ties."""
        keys = self.rows.astype(np.int64) << 32 | (0 if self.times is None else self.times)
        shuffled = np.random.default_rng(0).permutation(len(keys))
        return shuffled[np.argsort(keys[shuffled], kind="stable")]

    def once(self, work_out: Callable[["Ratings"], csr_array]) -> csr_array:
        """For a matrix that several signals learn from."""
        if work_out not in self._worked_out:
            self._worked_out[work_out] = work_out(self)
        return self._worked_out[work_out]

    @cached_property
    def _worked_out(self) -> dict[object, csr_array]:
        return {}

    def among_latest(self, most: np.ndarray | int) -> np.ndarray:
        """For each cell of `in_turn`, whether it is one of the `most` latest in its row."""
        return self.matrix.indptr[1:][self.rows] - np.arange(self.matrix.nnz) <= most

    @cached_property
    def mean(self) -> float:
        return float(self.matrix.data.mean(dtype=np.float64)) if self.matrix.nnz else MEAN_OF_NOTHING

    @cached_property
    def film_counts(self) -> np.ndarray:
        return column_sums(self.matrix, np.ones(self.matrix.nnz, np.float32))

    @cached_property
    def film_likes(self) -> np.ndarray:
        return column_sums(self.matrix, self.matrix.data >= LIKED)

    @cached_property
    def halves_by_film(self) -> csr_array:
        """Rᵀ in half stars, which take a byte each."""
        halves = np.rint(self.matrix.data * 2).astype(np.int8)
        return csr_array((halves, self.matrix.indices, self.matrix.indptr), self.matrix.shape).T.tocsr()


def _no_films() -> np.ndarray:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Profile:
    """What is true of one person now, by film id.

    `times` are Unix seconds, 0 where unknown. `hidden` films are not rated, but must not be offered.
    `implied` are those of `film_ids` whose stars come from events. The `undecided` ones can still be offered.
    `user_id` tells neighbour methods which training row is this person's own.
    `seen` and `watchlist` films count as weak likes, and the `seen` are not offered either.
    `liked` films are likes without stars. `limits` hold for every list: an age limit and lasting preferences.
    `library` holds the films that they can play, which may be offered even if they are not listed.
    `today` is the clock, which says what is out and what is new. None is the real one.
    """

    film_ids: np.ndarray
    stars: np.ndarray
    times: np.ndarray | None = None
    hidden: np.ndarray = field(default_factory=_no_films)
    user_id: int | None = None
    seen: np.ndarray = field(default_factory=_no_films, kw_only=True)
    watchlist: np.ndarray = field(default_factory=_no_films, kw_only=True)
    liked: np.ndarray = field(default_factory=_no_films, kw_only=True)
    library: np.ndarray = field(default_factory=_no_films, kw_only=True)
    implied: np.ndarray = field(default_factory=_no_films, kw_only=True)
    undecided: np.ndarray = field(default_factory=_no_films, kw_only=True)
    limits: Filters = field(default=NO_FILTERS, kw_only=True)
    today: date | None = field(default=None, kw_only=True)

    @classmethod
    def of(cls, stars_by_film: dict[int, float]) -> Self:
        return cls(np.array(list(stars_by_film), np.int64), np.array(list(stars_by_film.values()), "f4"))

    @property
    def watched(self) -> np.ndarray:
        """The films that they have rated, liked or marked as seen."""
        return np.concatenate([self.film_ids, self.liked, self.seen])

    def only(self, is_kept: np.ndarray) -> Self:
        """With only some of its ratings, by a mask or by their places."""
        times = None if self.times is None else self.times[is_kept]
        return replace(self, film_ids=self.film_ids[is_kept], stars=self.stars[is_kept], times=times)

    def without(self, film_ids: np.ndarray) -> Self:
        """As if the person had never met these films."""
        rest = self.only(~np.isin(self.film_ids, film_ids))
        return replace(
            rest,
            liked=np.setdiff1d(self.liked, film_ids),
            seen=np.setdiff1d(self.seen, film_ids),
            watchlist=np.setdiff1d(self.watchlist, film_ids),
            implied=np.setdiff1d(self.implied, film_ids),
        )


class History(NamedTuple):
    """A profile in a model's own terms: `films` are its columns, and `row` the person's own row, or -1."""

    films: np.ndarray
    stars: np.ndarray
    row: int = -1


def damped_mean(stars: np.ndarray) -> float:
    """A person's average, which starts from five ordinary ratings."""
    return float(damped_means(stars.sum(), len(stars)))


def damped_means(totals: np.ndarray, counts: np.ndarray | int) -> np.ndarray:
    return (totals + 5 * MEAN_OF_NOTHING) / (counts + 5)


def in_range(stars: np.ndarray) -> np.ndarray:
    return np.minimum(np.maximum(stars, LOWEST), HIGHEST)


def whole_days(times: np.ndarray) -> np.ndarray:
    return times - times % SECONDS_A_DAY


def preference(stars: np.ndarray, neutral: float = 2.0, span: float = 3.0) -> np.ndarray:
    """X = (R − 2) / 3. Choosing to watch a film says something, so only the lowest stars count against."""
    return (stars - np.float32(neutral)) / np.float32(span)


def dislikes_everything(stars: np.ndarray) -> bool:
    return len(stars) > 0 and bool(stars.max() <= DISLIKED)


def neutral_stars(stars: np.ndarray) -> float:
    """The stars that count neither way for a person. With nothing but dislikes, every one counts against."""
    return 3.0 if dislikes_everything(stars) else 2.0


def own_preference(stars: np.ndarray) -> np.ndarray:
    """A person's x."""
    return preference(stars, neutral_stars(stars))


def liked(stars: np.ndarray) -> np.ndarray:
    """Which of one person's ratings are likes. For a hard marker, three and a half stars will do."""
    return stars >= (LIKED if stars.max(initial=0) >= LIKED else LIKED - 0.5)
