"""The quick paths, against the plain formulas."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.engine.linalg.cosine import Division, nearest_films
from recommender.engine.linalg.pruning import prune
from recommender.engine.methods import rating_table
from recommender.engine.methods.best_match.similarity import fit_similarity
from recommender.engine.methods.best_match.stars import posteriors
from recommender.engine.methods.protocol import Options
from recommender.engine.ratings import Profile
from tests.engine.support import fit, profile_in, random_table, ratings_from

TABLE = random_table(200, 120)
TABLE[:100] *= np.random.default_rng(0).random((100, 120)) < 0.08  # Light users take the sparse path.
TABLE[np.arange(100), np.arange(100)] = 4


def test_the_learned_weights():
    table = random_table(200, 50)
    counts, x = (table > 0).sum(axis=1), np.where(table > 0, (table - 1.5) / 3.5, 0)
    gram = x.T @ (x * ((counts / counts.mean()) ** -0.5)[:, None])
    root = np.sqrt(100 + 0.7 * gram.diagonal())
    inverse = np.linalg.inv(gram + np.diag(root**2))
    strengths, vectors = np.linalg.eigh(gram / np.outer(root, root))
    kept = strengths / (1 + strengths) * (1 - np.arange(50)[::-1] / 96)
    smooth = (vectors * kept) @ vectors.T * root / root[:, None]
    expected = (smooth - inverse / inverse.diagonal()) / 2 * (1 - np.eye(50))
    assert fit_similarity(ratings_from(table), Options()).toarray() == pytest.approx(expected, abs=1e-5)


def test_films_beyond_the_cap_lead_to_others_and_back():
    ratings = ratings_from(TABLE)
    weights = fit_similarity(ratings, Options(solve_cap=50)).toarray()
    tail = Division.of(ratings.film_counts, 50).tail
    assert (weights[tail] > 0).any(axis=1).all()
    assert (weights[:, tail] > 0).any(axis=0).all()
    top = fit(ratings, "best-match", Options(solve_cap=50)).recommend(Profile.of({100 + tail[0]: 5}), 100)
    assert sum(bool(pick.because) for pick in top) >= 20


@pytest.mark.parametrize("cap", [1, 50, 1000])
def test_cosine_neighbours_are_exact_whatever_the_cap(cap):
    ratings, unit = ratings_from(TABLE), TABLE / np.linalg.norm(TABLE, axis=0)
    cosines = unit.T @ unit - np.eye(120)
    expected = np.where(cosines >= np.sort(cosines)[:, [-7]], cosines, 0)
    found = nearest_films(ratings.matrix, Division.of(ratings.film_counts, cap), 7)
    assert found.toarray() == pytest.approx(expected, abs=1e-5)


@settings(derandomize=True, deadline=None)
@given(
    st.integers(0, 999), st.integers(1, 90), st.integers(1, 12), st.sampled_from([2, 5, 1000]), st.booleans()
)
def test_pruning_keeps_the_first_k_strongest(seed, width, k, levels, signed):
    block = np.random.default_rng(seed).integers(-levels, levels, (4, width)).astype(np.float32)
    strength, expected = np.abs(block) if signed else block, np.zeros_like(block)
    for row, best in enumerate(np.argsort(-strength, kind="stable")[:, :k]):
        expected[row, best] = block[row, best] * (strength[row, best] > 0)
    assert np.array_equal(prune(block, k, signed).toarray(), expected)


@pytest.mark.parametrize("algorithm", ["user-knn", "textbook-pearson"])
def test_reading_in_blocks_changes_nothing(algorithm, monkeypatch):
    recommender, profile = fit(ratings_from(TABLE), algorithm), profile_in(TABLE, 150)
    whole = recommender.recommend(profile, 10, algorithm)
    monkeypatch.setattr(rating_table, "BLOCK_RATINGS", 100)
    for pick, expected in zip(recommender.recommend(profile, 10, algorithm), whole, strict=True):
        assert pick == expected._replace(
            stars=pytest.approx(expected.stars, abs=1e-4), score=pytest.approx(expected.score, abs=1e-4)
        )


@pytest.mark.parametrize("algorithm", ["user-knn", "textbook-pearson"])
def test_a_large_site_reads_some_raters_and_every_member(algorithm, monkeypatch):
    monkeypatch.setattr("recommender.engine.ratings.MOST_IN_A_SAMPLE", 1000)
    ratings = replace(ratings_from(TABLE), member_rows=np.arange(6))
    recommender = fit(ratings, algorithm)
    read = recommender.model.methods[algorithm].table.halves.toarray().T / 2
    is_read = read.any(axis=1)
    assert is_read[:6].all()
    assert np.array_equal(read[is_read], TABLE[is_read])
    assert 900 < np.count_nonzero(read[6:]) <= 1000
    assert len(recommender.recommend(profile_in(TABLE, 150), 10, algorithm)) == 10


def test_inverting_many_matrices_at_once():
    factors = np.random.default_rng(0).normal(size=(5, 21, 60)).astype(np.float32)
    matrices = factors @ factors.mT
    assert pytest.approx(np.linalg.inv(matrices), abs=1e-5) == posteriors.invert_all(matrices.T.copy()).T
