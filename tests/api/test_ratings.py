import pytest
from django.db import IntegrityError

from recommender.models import Change, Rating
from tests.support.fixtures import api_as, make_member


def test_putting_and_deleting_are_idempotent(api, films):
    url = f"/api/v1/me/ratings/{films['Horror A'].pk}/"
    first = api.put(url, {"rating": 4.5})
    assert api.put(url, {"rating": 4.5}).json() == first.json()
    assert Change.objects.count() == 1
    assert api.get("/api/v1/me/ratings/").json()["results"] == [first.json()]
    assert first.json()["movie"] == {
        "id": films["Horror A"].pk,
        "title": "Horror A",
        "year": 1960,
        "genres": ["Horror"],
        "imdb_id": None,
        "tmdb_id": None,
    }
    assert [api.delete(url).status_code for _ in range(2)] == [204, 204]
    assert api.get("/api/v1/me/ratings/").json()["results"] == []


@pytest.mark.parametrize(
    "rating", ["NaN", "Infinity", "0", "5.5", "3.3", "true", '"4"', "null", "[]", "1e999"]
)
def test_a_bad_rating_is_named(api, ada, films, rating):
    url = f"/api/v1/me/ratings/{films['Horror A'].pk}/"
    reply = api.put(url, f'{{"rating": {rating}}}', content_type="application/json")
    assert reply.status_code == 400
    assert list(reply.json()["errors"]) == ["rating"]
    assert not ada.ratings.exists()


@pytest.mark.parametrize(
    ("body", "status"), [("{", 400), ("[]", 400), ("[" * 100_000, 400), (" " * 3_000_000, 413)], ids=range(4)
)
def test_a_bad_body_is_refused(api, films, body, status):
    reply = api.put(f"/api/v1/me/ratings/{films['Horror A'].pk}/", body, content_type="application/json")
    assert (reply.status_code, set(reply.json())) == (status, {"code", "detail", "errors"})


@pytest.mark.parametrize("film_id", [0, 10**30])
def test_an_unknown_film_is_not_found(api, film_id):
    assert api.put(f"/api/v1/me/ratings/{film_id}/", {"rating": 3}).json()["code"] == "not_found"


def test_ratings_are_private(api, films):
    api.put(f"/api/v1/me/ratings/{films['Horror A'].pk}/", {"rating": 1})
    assert api_as(make_member("ben")).get("/api/v1/me/ratings/").json()["count"] == 0


@pytest.mark.parametrize("stars", [0, 3.3, 5.5])
def test_the_database_refuses_other_stars(ada, films, stars):
    with pytest.raises(IntegrityError):
        Rating.objects.create(user=ada, film=films["Horror A"], stars=stars)


def test_the_database_refuses_a_second_rating(ada, films):
    with pytest.raises(IntegrityError):
        Rating.objects.bulk_create(Rating(user=ada, film=films["Horror A"], stars=stars) for stars in (1, 2))
