"""What is written about films: their terms, and the vectors that a sentence model gives them."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from recommender.engine.catalogue import Catalogue, positions
from recommender.engine.linalg.sparse import divide
from recommender.engine.linalg.threads import spans

# A term's highest bits say what sort of thing it is. Themes are words and phrases.
SORT_SHIFT, THEMES, GENRES, SHORTLISTS, SERIES = 28, (0, 1), (2,), (4,), (7,)
ALL_SORTS = range(8)
# Comparing two films leaves out a word that more than this share of all films have, unless they are few.
# It would be slow to look up, and would say little.
COMMONPLACE, FEW = 0.05, 200
# Added to the squared length of every text, because a short one shares a large part of its words by chance.
LENGTH_DAMPING = 60
# Two films are compared by each of these sorts apart.
COMPARED = {THEMES: LENGTH_DAMPING, GENRES: 0, SHORTLISTS: LENGTH_DAMPING}
# A film with this many themes counts as fully described.
FULL_TEXT = 20
ROWS_IN_CACHE = 256
# So many films are enough to tell what the usual vector is.
SAMPLE = 4000


@dataclass(frozen=True)
class Words:
    """The films that have each term. The entries of `terms[n]` run from `starts[n]` to `starts[n + 1]`.

    An entry has a film's row in `film_ids`, and a strength, which says how surely the term holds.
    `counts` are the listed films that had each term, out of `listed_count`, when this was made.
    For each film, `fullness` says how much is written of it, from 0 to 1, and `lengths` has the length of
    its vector for each of `COMPARED`.
    """

    film_ids: np.ndarray
    terms: np.ndarray
    starts: np.ndarray
    rows: np.ndarray
    strengths: np.ndarray
    counts: np.ndarray
    listed_count: int
    fullness: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(
        cls, films: Iterable[tuple[int, bool, Mapping[int, float]]], beside: "Words | None" = None
    ) -> Self:
        """From each film's id, whether it is listed, and its terms.

        A few films cannot show how rare a word is, so they take that from those that they go `beside`.
        """
        film_ids, is_listed, sizes = array("q"), array("b"), array("i")
        all_terms, all_strengths = array("i"), array("f")
        for film_id, listed, own in films:
            film_ids.append(film_id)
            is_listed.append(listed)
            sizes.append(len(own))
            all_terms.extend(own)
            all_strengths.extend(own.values())
        order = np.argsort(all_terms, kind="stable")
        rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
        strengths, in_order = np.asarray(all_strengths)[order], np.asarray(all_terms)[order]
        starts = np.flatnonzero(np.diff(in_order, prepend=-1, append=-2)).astype(np.int32)
        terms, listed_count = in_order[starts[:-1]], sum(is_listed)
        counts = np.add.reduceat(np.asarray(is_listed)[rows], starts[:-1], dtype=np.int32)
        if beside:
            counts = np.maximum(counts, beside.counts_of(terms))
            listed_count = max(listed_count, beside.listed_count)

        # A term that one film has alone is left out, or a long summary would count against its film.
        weights = (rarity(counts, listed_count) ** 2 * (counts > 1)).astype(np.float32)
        squares = np.repeat(weights, np.diff(starts)) * strengths**4
        lengths = np.zeros((len(COMPARED), len(sizes)), np.float32)
        for length, (sorts, damping) in zip(lengths, COMPARED.items(), strict=True):
            is_of_them = _is_of(sorts, in_order)
            length[:] = np.sqrt(np.bincount(rows[is_of_them], squares[is_of_them], len(sizes)) + damping)
        theme_counts = np.bincount(rows[_is_of(THEMES, in_order)], None, len(sizes))
        fullness = np.minimum(theme_counts / FULL_TEXT, 1, dtype=np.float32)
        return cls(
            np.asarray(film_ids), terms, starts, rows, strengths, counts, listed_count, fullness, lengths
        )

    def counts_of(self, terms: np.ndarray) -> np.ndarray:
        places = positions(self.terms, terms)
        return np.where(places >= 0, self.counts[places], 0) if len(self.terms) else np.zeros(len(terms), int)

    def entries(self, term: int) -> slice:
        place = int(self.terms.searchsorted(np.int32(term)))
        is_here = place < len(self.terms) and self.terms[place] == term
        return slice(self.starts[place], self.starts[place + 1]) if is_here else slice(0)

    def of_film(self, row: int, sorts: Sequence[int] = ALL_SORTS) -> tuple[np.ndarray, np.ndarray]:
        """Its terms of these sorts, and their strengths."""
        bounds = np.array([sorts[0] << SORT_SHIFT, (sorts[-1] + 1 << SORT_SHIFT) - 1], np.int32)
        first, stop = self.starts[
            [self.terms.searchsorted(bounds[0]), self.terms.searchsorted(bounds[1], "right")]
        ]
        entries = np.flatnonzero(self.rows[first:stop] == row).astype(np.int32) + first
        return self.terms[self.starts.searchsorted(entries, "right") - 1], self.strengths[entries]

    def products(self, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each row, the sum of these terms' weights times its squared strengths."""
        places = positions(self.terms, terms)
        places, weights = places[places >= 0], weights[places >= 0]
        sizes = self.starts[places + 1] - self.starts[places]
        entries = np.repeat(self.starts[places] - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        amounts = np.repeat(weights, sizes) * self.strengths[entries] ** 2
        return np.bincount(self.rows[entries], amounts, len(self.film_ids))


@dataclass(frozen=True)
class Vectors:
    """A row of bytes for each film that has a vector. Times its scale, that has length 1."""

    film_ids: np.ndarray
    rows: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, film_ids: Sequence[int] = (), numbers: bytes | bytearray = b"") -> Self:
        rows = np.frombuffer(numbers, np.int8).reshape(len(film_ids), -1 if len(film_ids) else 0)
        scales = divide(1, np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float32))).astype(np.float32)
        return cls(np.array(film_ids, np.int64), rows, scales)

    def cosines(self, vector: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The bytes become floats a few rows at a time, which stay in the cache."""
        cosines = np.empty(len(rows), np.float32)
        for span in spans(len(rows), ROWS_IN_CACHE):
            cosines[span] = self.rows[rows[span]].astype(np.float32) @ vector
        return cosines * self.scales[rows]


class Layer(NamedTuple):
    """Some films' words and vectors, less those of the films that have since become `outdated`."""

    words: Words
    vectors: Vectors
    outdated_ids: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class Texts:
    """Words and vectors, beside a catalogue. Arrays over all films follow the catalogue's order.

    Only listed films count towards what is known, rare or usual, or an answer would give the others away.
    """

    catalogue: Catalogue
    layers: Sequence[Layer] = field(default_factory=tuple)

    @property
    def has_vectors(self) -> bool:
        return bool(self._vectors)

    def having(self, terms: Iterable[int]) -> np.ndarray:
        """How surely each film has any of these terms."""
        found = self._zeros()
        for term in terms:
            for films, strengths in self._entries(term):
                found[films] = np.maximum(found[films], strengths)
        return found[:-1]

    def sum_of(self, weights: Mapping[int, float]) -> np.ndarray:
        """For each film, these terms' strengths times their weights."""
        sums = self._zeros()
        for term, weight in weights.items():
            for films, strengths in self._entries(term):
                sums[films] += weight * strengths
        return sums[:-1]

    def strengths(self, terms: Sequence[int], films: np.ndarray) -> np.ndarray:
        """These terms × these few films."""
        found = np.zeros((len(terms), len(films)), np.float32)
        for row, term in zip(found, terms, strict=True):
            for having, strengths in self._entries(term):
                row += strengths @ (having[:, None] == films)
        return found

    def films_with(self, term: int) -> int:
        """How many listed films have it."""
        return sum(int(np.count_nonzero(self._is_listed[films])) for films, _ in self._entries(term))

    def rarity(self, counts: np.ndarray | int) -> np.ndarray:
        """Of terms that so many films have."""
        return rarity(counts, self._listed_count)

    def share_of(self, themes: Sequence[Iterable[int]]) -> np.ndarray:
        """How much of these themes each film has. Rare ones count for more, and unknown ones for nothing."""
        shares, total = self._zeros(), 0.0
        for terms in themes:
            entries = [own for term in terms for own in self._entries(term)]
            if not entries:
                continue
            films, strengths = map(np.concatenate, zip(*entries, strict=True))
            if count := np.count_nonzero(self._is_listed[films]):
                # Of a film's entries the strongest comes last, and only the last is added.
                order, weight = np.argsort(strengths), float(self.rarity(int(count)))
                shares[films[order]] += weight * strengths[order]
                total += weight
        return shares[:-1] / (total or 1)

    def shared(self, films: np.ndarray) -> np.ndarray:
        """Rows for each film's mean cosine with these by each of `COMPARED`, and for being of a series."""
        shared, own = self._zeros(len(COMPARED) + 1), [self.terms_of(film) for film in films.tolist()]
        terms = np.array([term for each in own for term in each], np.int32)
        strengths = np.array([strength for each in own for strength in each.values()])
        owners = np.repeat(films, list(map(len, own)))
        counts = np.max([words.counts_of(terms) for words, _ in self._words], axis=0, initial=0)
        is_telling = ~_is_of(THEMES, terms) | (counts <= max(COMMONPLACE * self._listed_count, FEW))
        weights = (strengths * self.rarity(counts)) ** 2 / len(films)
        for cosines, scales, sorts in zip(shared, self._scales, COMPARED, strict=False):
            used = is_telling & _is_of(sorts, terms)
            distinct, places = np.unique(terms[used], return_inverse=True)
            sums = np.bincount(places, weights[used] * scales[owners[used]])
            for words, film_of_row in self._words:
                cosines[film_of_row] = words.products(distinct, sums)
            cosines *= scales
        for term, strength in zip(*(each[_is_of(SERIES, terms)] for each in (terms, strengths)), strict=True):
            for kin, own_strengths in self._entries(term):
                # Two films that merely have one title are no series, so one of them must be sure.
                shared[-1, kin[own_strengths + strength > 1.25]] = 1 / len(films)
        return shared[:, :-1]

    def mean_vector(self, films: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray | None:
        """Of those of these films that have one."""
        weights = np.ones(len(films), np.float32) if weights is None else weights
        sums, total = [], 0.0
        for vectors, rows_of in self._vectors:
            has_one = rows_of[films] >= 0
            rows = rows_of[films[has_one]]
            sums.append((weights[has_one] * vectors.scales[rows]) @ vectors.rows[rows])
            total += float(weights[has_one].sum())
        return np.sum(sums, axis=0) / total if total else None

    def nearness(self, vector: np.ndarray, films: np.ndarray) -> np.ndarray:
        """How much nearer each of these films is than most, or 0 if it has no vector."""
        near, vector = np.zeros(len(films), np.float32), vector.astype(np.float32)
        usual = 0 if self._usual_vector is None else self._usual_vector @ vector
        for vectors, rows_of in self._vectors:
            has_one = rows_of[films] >= 0
            near[has_one] = vectors.cosines(vector, rows_of[films[has_one]]) - usual
        return near * (0.6 + 0.4 * self.fullness[films])  # A vector of little but a title is a guess.

    @cached_property
    def fullness(self) -> np.ndarray:
        """How much is written of each film, from 0 to 1. Little text can share few words."""
        fullness = self._zeros()
        for words, places in self._words:
            fullness[places] = words.fullness
        return fullness[:-1]

    def terms_of(self, film: int, sorts: Sequence[int] = ALL_SORTS) -> dict[int, float]:
        for words, places in self._words if film >= 0 else ():
            for row in np.flatnonzero(places == film).tolist():
                return dict(zip(*(column.tolist() for column in words.of_film(row, sorts)), strict=True))
        return {}

    def _entries(self, term: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for words, places in self._words:
            entries = words.entries(term)
            yield places[words.rows[entries]], words.strengths[entries]

    def _zeros(self, *shape: int) -> np.ndarray:
        """With one more place at the end, for the films at −1: those that are outdated or gone."""
        return np.zeros((*shape, len(self.catalogue) + 1), np.float32)

    def _places(self, film_ids: np.ndarray, layer: Layer) -> np.ndarray:
        places = positions(self.catalogue.ids, film_ids).astype(np.int32)
        places[np.isin(film_ids, layer.outdated_ids)] = -1
        return places

    @cached_property
    def _words(self) -> list[tuple[Words, np.ndarray]]:
        return [(layer.words, self._places(layer.words.film_ids, layer)) for layer in self.layers]

    @cached_property
    def _vectors(self) -> list[tuple[Vectors, np.ndarray]]:
        """With each film's row in them, or −1."""
        found = []
        for layer in self.layers:
            if count := len(layer.vectors.film_ids):
                rows_of = np.full(len(self.catalogue) + 1, -1, np.int32)
                rows_of[self._places(layer.vectors.film_ids, layer)] = np.arange(count)
                found.append((layer.vectors, rows_of[:-1]))
        return found

    @cached_property
    def _usual_vector(self) -> np.ndarray | None:
        """Bare titles are vaguely near every word, so they hardly count towards what is usual."""
        has_one = np.any([rows_of >= 0 for _, rows_of in self._vectors], axis=0)
        films = np.flatnonzero(self.catalogue.listed & has_one)
        films = films[:: len(films) // SAMPLE + 1]
        return self.mean_vector(films, self.fullness[films] ** 4 + np.float32(1e-9))

    @cached_property
    def _scales(self) -> np.ndarray:
        lengths = self._zeros(len(COMPARED))
        for words, places in self._words:
            lengths[:, places] = words.lengths
        lengths[:, -1] = 0
        return divide(1, lengths).astype(np.float32)

    @cached_property
    def _listed_count(self) -> int:
        return int(self.catalogue.listed.sum())

    @cached_property
    def _is_listed(self) -> np.ndarray:
        return np.append(self.catalogue.listed, False)


def rarity(counts: np.ndarray | int, film_count: int) -> np.ndarray:
    return np.log1p(film_count / (np.float32(2) + counts))


def _is_of(sorts: Sequence[int], terms: np.ndarray) -> np.ndarray:
    return (terms >= sorts[0] << SORT_SHIFT) & (terms < sorts[-1] + 1 << SORT_SHIFT)
