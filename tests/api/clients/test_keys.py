import re
from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import get_resolver
from rest_framework.test import APIClient

from recommender.models import DatasetKey, Film
from tests.support.fixtures import api_as, edit_film, make_member
from tests.support.routes import METHODS, routes
from tests.support.shop import BOOKS, Shop

OPEN_TO_ANYONE = ("api/v1/tokens/", "api/v1/feeds/<str:secret>/")


def statuses(client, dataset):
    """Of every call, by route and method."""
    found = {}
    for route in routes(get_resolver().url_patterns):
        if route.startswith("api/v1/") and route not in OPEN_TO_ANYONE:
            path = re.sub("<.*?>", "1", route.replace("<str:dataset>", dataset))
            for method in METHODS:
                reply = client.generic(method, f"/{path}", '{"ratings": []}', "application/json")
                found[route, method] = reply.status_code
    return found


def test_a_key_opens_nothing_but_its_own_set(shop):
    Shop("other")
    assert set(statuses(shop, "other").values()) == set(statuses(shop, "missing").values()) == {403, 405}
    opened = {route for (route, _), status in statuses(shop, "shop").items() if status not in (403, 405)}
    assert all(route.startswith("api/v1/datasets/") and "keys" not in route for route in opened)
    assert len(opened) == 9
    assert shop.get("/admin/").status_code == shop.get("/for-you/").status_code == 302


def test_a_read_only_key_reads(shop):
    reader = Shop("shop", is_read_only=True)
    opened = {method for (_, method), status in statuses(reader, "shop").items() if status not in (403, 405)}
    assert opened == {"GET"}
    basket = {"dataset": "shop", "ratings": [{"movie": "verne/1", "rating": 5}], "n": 1}
    (pick,) = reader.post("/api/v1/recommendations/", basket).json()["results"]
    assert pick["movie"]["outside_id"].startswith("verne/")


def test_an_imdb_id_is_no_way_into_other_peoples_films(shop, films, api):
    boss = api_as(make_member("boss", is_staff=True))
    secret = {"title": "Secret", "imdb_id": "tt0000002", "genres": ["Secret genre"], "labels": ["secret"]}
    boss.put("/api/v1/datasets/other/movies/x/", secret)
    assert shop.put("movies/a/", {"title": "Mine", "imdb_id": "tt0000002"}).json()["title"] == "Mine"
    assert shop.get("popular/?genre=Secret genre").status_code == 400

    public = films["Horror A"]
    edit_film(public, imdb_id="tt0000001")
    shared = {"title": "X", "imdb_id": "tt0000001"}
    boss.put("/api/v1/datasets/other/movies/y/", shared | {"labels": ["secret"]})
    mine = shop.put("movies/b/", shared | {"poster_url": "https://example.org/x.jpg", "hidden": True}).json()
    assert (mine["id"], mine["poster_url"], mine["labels"]) == (public.pk, "https://example.org/x.jpg", [])
    assert Film.objects.get(pk=public.pk).poster_url == ""
    assert api.get(f"/api/v1/movies/{public.pk}/").status_code == 200
    assert len(boss.get("/api/v1/datasets/other/popular/?label=secret").json()["results"]) == 2


def by_api(staff):
    return staff.post("/api/v1/datasets/new/keys/", {"read_only": True}, "application/json").json()["token"]


def by_admin(staff):
    page = staff.post("/admin/recommender/datasetkey/add/", {"dataset_name": "new", "is_read_only": "on"})
    return re.search("<code>(.*?)</code>", page.text)[1]


def by_command(staff):
    call_command("create_key", "new", "--read-only", stdout=(printed := StringIO()))
    return printed.getvalue().strip()


@pytest.mark.parametrize("make", [by_api, by_admin, by_command])
def test_a_key_is_shown_once_and_can_be_revoked(staff, make):
    token = make(staff)
    client = APIClient(headers={"Authorization": f"Token {token}"})
    assert client.get("/api/v1/datasets/new/popular/").json() == {"results": []}
    listing = staff.get("/api/v1/datasets/new/keys/")
    (key,) = listing.json()["results"]
    assert key["read_only"]
    page = staff.get(f"/admin/recommender/datasetkey/{key['id']}/change/")
    assert page.status_code == 200
    assert token not in listing.text + page.text + str(DatasetKey.objects.values())
    staff.delete(f"/api/v1/datasets/new/keys/{key['id']}/")
    assert client.get("/api/v1/datasets/new/popular/").status_code == 401


def test_each_key_has_its_own_rate(shop, settings):
    settings.KEY_RATE = (2, 86400)
    other = Shop("shop")
    assert [other.post("movies/", {"movies": BOOKS}).status_code for _ in range(3)] == [200, 200, 429]
    assert shop.get("popular/").status_code == 200
