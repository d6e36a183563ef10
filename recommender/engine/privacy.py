"""Which of the members' ratings a model may learn from: only those that are lost in a crowd.

The rest never reach a method, so no probe of the model can bring them out. A data set's raters need no
such cover, and give none: their ratings are often public, and could be subtracted.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from recommender.engine.linalg.sparse import column_sums, row_lengths
from recommender.engine.ratings import Ratings, whole_days

FEWEST_PEOPLE = 5
# Whoever is looking may be one of the crowd, and knows their own part.
CROWD = FEWEST_PEOPLE + 1


def shielded(ratings: Ratings, member_ids: np.ndarray) -> Ratings:
    """The ratings to fit a site's model to.

    In the result's `matrix`, any two of a member's films are both rated by a crowd of members. In its
    `for_averages`, each film of theirs is. Their times are cut to the day.
    """
    is_member = np.isin(ratings.user_ids, member_ids)
    if not is_member.any():
        return ratings
    by_member = np.repeat(is_member, row_lengths(ratings.matrix))
    if ratings.times is not None:
        ratings = replace(ratings, times=np.where(by_member, whole_days(ratings.times), ratings.times))
    is_crowded = column_sums(ratings.matrix, by_member) >= CROWD
    ratings = ratings.only(~by_member | is_crowded[ratings.matrix.indices])
    remains = row_lengths(ratings.matrix) > 0
    stars, is_member = ratings.matrix[remains], is_member[remains]
    member_rows = np.flatnonzero(is_member)
    wider = replace(ratings, matrix=stars, user_ids=ratings.user_ids[remains], member_rows=member_rows)
    if not len(member_rows):
        return wider

    is_kept = np.repeat(~is_member, row_lengths(stars))
    is_kept[~is_kept] = _in_crowded_pairs(stars[member_rows], wider.film_counts)
    return replace(wider.only(is_kept), wider=wider)


def crowded_links(firsts: np.ndarray, seconds: np.ndarray, by_member: np.ndarray) -> np.ndarray:
    """Which links from one film to another may be learned: a member's, only if a crowd made the same."""
    links = firsts[by_member].astype(np.int64) << 32 | seconds[by_member]
    _, link_of, crowds = np.unique(links, return_inverse=True, return_counts=True)
    is_kept = ~by_member
    is_kept[by_member] = crowds[link_of] >= CROWD
    return is_kept


def _in_crowded_pairs(stars: csr_array, film_counts: np.ndarray) -> np.ndarray:
    """For each of the members' ratings, whether to keep it, so that no pair of films rests on a few.

    Films are taken in turn, and a later one never thins an earlier pair. First come those that most members
    have rated, and among equals those that data sets know least about.
    """
    cells = csr_array((np.arange(stars.nnz), stars.indices, stars.indptr), stars.shape).tocsc()
    raters = np.diff(cells.indptr)
    films = np.lexsort((film_counts, -raters))[: np.count_nonzero(raters)]
    is_kept = np.zeros(stars.nnz, bool)
    # A row for each film kept so far, with a bit for each member whose rating of it is kept.
    crowds = np.zeros((len(films), stars.shape[0] // 64 + 1), np.uint64)
    size = 0
    for film in films:
        span = slice(cells.indptr[film], cells.indptr[film + 1])
        words, places = np.divmod(cells.indices[span], 64)
        bits = np.uint64(1) << places.astype(np.uint64)
        crowd = np.zeros(crowds.shape[1], np.uint64)
        np.bitwise_or.at(crowd, words, bits)
        crowd = _without_the_exposed(crowd, crowds[:size])
        if np.bitwise_count(crowd).sum() >= CROWD:
            is_kept[cells.data[span]] = (crowd[words] & bits) > 0
            crowds[size] = crowd
            size += 1
    return is_kept


def _without_the_exposed(crowd: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Take out those who are among only a few to be in both this crowd and an earlier one, until none is."""
    while True:
        words = np.flatnonzero(crowd)
        in_both = earlier[:, words] & crowd[words]
        exposed = np.bitwise_or.reduce(in_both[np.bitwise_count(in_both).sum(axis=1) < CROWD])
        if not exposed.any():
            return crowd
        crowd[words] &= ~exposed
