import numpy as np
import pytest

from recommender.formats.joining import find_twins
from recommender.formats.sample import read_sample


@pytest.fixture(scope="module")
def films():
    return read_sample().films


@pytest.fixture(scope="module")
def block():
    (block,) = read_sample().read_ratings()
    return block


def test_films_are_distinct_and_described_without_outside_ids(films):
    assert len(films) >= 330
    assert find_twins(films) == {}
    assert all(film.year and film.genres and not film.imdb_id and not film.tmdb_id for film in films)


def test_ratings_are_valid_and_cover_every_film_and_rater(films, block):
    rows = block.rows
    assert set(rows["stars"]) <= {half / 2 for half in range(1, 11)}
    assert len(np.unique(rows[["user", "film"]])) == len(rows)
    assert set(rows["user"]) == set(range(len(block.new_raters)))
    assert np.bincount(rows["film"], minlength=len(films)).min() >= 10


def test_ratings_are_the_same_each_time(block):
    assert np.array_equal(next(read_sample().read_ratings()).rows, block.rows)


@pytest.mark.parametrize(
    ("title", "genre"),
    [("A Room with a View", "Romance"), ("Halloween", "Horror"), ("Hoop Dreams", "Documentary")],
)
def test_those_who_love_a_film_love_its_kind(films, block, title, genre):
    loved = np.zeros((len(block.new_raters), len(films)))
    loved[block.rows["user"], block.rows["film"]] = block.rows["stars"] >= 4
    loved /= np.linalg.norm(loved, axis=0)
    similarity = loved.T @ loved[:, [film.title for film in films].index(title)]
    assert sum(genre in films[index].genres for index in np.argsort(-similarity)[1:11]) >= 7
