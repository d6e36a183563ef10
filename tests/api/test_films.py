import pytest

from recommender.models import Film
from tests.support.fixtures import add_films


@pytest.fixture
def search(api):
    for count, title, year, *others in [
        (90, "The Matrix Reloaded", 2003),
        (50, "The Matrix", 1999),
        (70, "The Matrix Revolutions", 2003),
        (10, "Amélie", 2001, "Le Fabuleux destin d'Amélie Poulain"),
        (5, "100% Wolf", 2020),
        (4, "Blade Runner 2049", 2017),
    ]:
        (film,) = add_films((title, year, tuple(others), ("Sci-Fi",) if "Matrix" in title else ()))
        Film.objects.filter(pk=film.pk).update(rating_count=count)
    return lambda **query: [film["title"] for film in api.get("/api/v1/movies/", query).json()["results"]]


@pytest.mark.parametrize("text", ["matrix", "THE MATRIX", " the  matrix "])
def test_an_exact_title_comes_first_then_the_most_rated(search, text):
    assert search(search=text) == ["The Matrix", "The Matrix Reloaded", "The Matrix Revolutions"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"search": "AMELIE"}, ["Amélie"]),
        ({"search": "fabuleux destin"}, ["Amélie"]),
        ({"search": "matrix (1999)"}, ["The Matrix"]),
        ({"search": "Matrix, The"}, ["The Matrix", "The Matrix Reloaded", "The Matrix Revolutions"]),
        ({"search": "runner 2049"}, ["Blade Runner 2049"]),
        ({"search": "_"}, []),
        ({"search": "\x01"}, []),
        ({"genre": "Sci-Fi", "decade": 1990}, ["The Matrix"]),
        ({"genre": "Sci"}, []),
        ({"genre": "%"}, []),
    ],
)
def test_what_a_search_finds(search, query, found):
    assert search(**query) == found


@pytest.mark.parametrize(("field", "value"), [("search", "a\0"), ("search", "a" * 201), ("page", "x")])
def test_a_bad_query_is_named(api, field, value):
    reply = api.get("/api/v1/movies/", {field: value})
    assert (reply.status_code, list(reply.json()["errors"])) == (400, [field])


def test_similar_films_are_of_a_kind(api, films):
    similar = api.get(f"/api/v1/movies/{films['Horror A'].pk}/similar/").json()["results"]
    assert [film["genres"] for film in similar] == [["Horror"]] * 10
    assert "Horror A" not in [film["title"] for film in similar]


def test_a_film_added_since_the_build_has_similar_films_by_genre_and_year(api, films):
    (film,) = add_films(("New Trails", 2016, (), ("Western",)))
    similar = api.get(f"/api/v1/movies/{film.pk}/similar/?n=3").json()["results"]
    assert all(other["genres"] == ["Western"] and other["year"] > 1995 for other in similar)
    assert len(similar) == 3
