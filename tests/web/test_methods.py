import re

import pytest

from recommender.engine.methods import SERVED
from recommender.models.users import ALGORITHMS
from recommender.services import builds, explanations, ratings, serving
from recommender.services.profiles import profile_of
from recommender.web.methods import ABOUT
from tests.support.fixtures import ids, make_member


def test_every_served_method_is_named_and_described():
    assert list(SERVED) == list(ALGORITHMS) == list(ABOUT)


@pytest.mark.parametrize("algorithm", SERVED)
def test_a_choice_is_remembered_and_explained(signed_in, api, ada, films, algorithm):
    for title, stars in {"Horror A": 5, "Horror B": 4, "Comedy A": 1}.items():
        ratings.rate(ada, films[title], stars)
    asked = api.get(f"/api/v1/me/recommendations/?algorithm={algorithm}").json()
    signed_in.post("/for-you/method/", {"algorithm": algorithm})
    assert api.get("/api/v1/me/recommendations/").json() == asked
    assert re.findall(r'data-film="(\d+)"', signed_in.get("/for-you/").text) == list(map(str, ids(asked)))

    ada.refresh_from_db()
    film = films[asked["results"][0]["movie"]["title"]]
    why = explanations.explain(ada, film)
    assert why.score == pytest.approx(
        serving.current().recommender.scores(profile_of(ada), algorithm)[
            serving.current().recommender.catalogue.ids.searchsorted(film.pk)
        ],
        rel=1e-3,
    )
    assert {line.film["title"] for line in why.lines} <= {"Horror A", "Horror B", "Comedy A"}
    assert ("Horror A" in signed_in.get(f"/films/{film.pk}/why/").text) or algorithm == "popular"


def test_the_api_chooses_too_and_refuses_the_dense_methods(api, films):
    assert api.patch("/api/v1/me/", {"algorithm": "item-knn"}).json()["algorithm"] == "item-knn"
    assert api.get("/api/v1/me/").json()["algorithm"] == "item-knn"
    assert list(api.get("/api/v1/me/recommendations/?algorithm=textbook-user").json()["errors"]) == [
        "algorithm"
    ]


def test_weights_are_withheld_where_they_could_give_a_members_rating_away(ada, films):
    film = films["Horror O"]
    ratings.delete_ratings(film.ratings.all())
    ratings.rate(make_member("bo"), film, 5)
    builds.rebuild()
    assert explanations.explain(ada, film) is None


@pytest.mark.parametrize("query", ["k=x&by=<b>&cell=r99-0", "r0-0=nan&r0-1=7&r1-1=3.3", "example=%3Cb%3E"])
def test_how_it_works_survives_a_wrong_address(client, db, query):
    page = client.get(f"/how-it-works/?{query}").text
    assert "<b>" not in page
    assert ("errorlist" in page) != query.startswith("example")


def test_how_it_works_with_an_empty_table(client, db):
    nothing = {f"r{user}-{film}": "" for user in range(5) for film in range(6)}
    assert "The top 3" in client.get("/how-it-works/", nothing).text
