from rest_framework.test import APIClient

from recommender.models import ListEntry
from recommender.services.duplicates import merges
from recommender.services.film_lists import keeping
from recommender.services.histories import ratings
from tests.support.fixtures import add_films, api_as, make_member
from tests.support.household import group_of, titles_in
from tests.support.lists_of_films import list_of

LISTS = "/api/v1/me/lists/"


def test_a_list_from_start_to_end(ada, api):
    ben = make_member("ben")
    bens, group = api_as(ben), group_of(ada, ben)
    heat, ran, up = add_films(("Heat", 1995), ("Ran", 1985), ("Up", 2009))
    made = api.post(LISTS, {"name": "Rainy days"}, format="json")
    expected = {"name": "Rainy days", "description": "", "group": None, "count": 0, "owner": "ada", "seen": 0}
    expected["id"] = made.json()["id"]
    assert (made.status_code, made.json()) == (201, expected)
    path = f"{LISTS}{expected['id']}/"

    rows = [api.put(f"{path}movies/{film.pk}/").json() for film in (heat, ran, heat)]
    assert [(row["position"], row["added_by"]) for row in rows] == [(1, None), (2, None), (1, None)]
    assert (bens.get(path).status_code, bens.get(LISTS).json()["count"]) == (404, 0)

    ratings.rate(ada, ran, 5)
    expected |= {"group": group.pk, "count": 2}
    assert api.patch(path, {"group": group.pk}, format="json").json() == expected | {"seen": 1}
    assert bens.get(LISTS).json()["results"] == [expected]
    assert bens.put(f"{path}movies/{up.pk}/", {"position": 1}, format="json").status_code == 400
    assert bens.get(path).json()["count"] == 2
    assert bens.put(f"{path}movies/{up.pk}/").json()["added_by"] == "ben"
    assert api.put(f"{path}movies/{up.pk}/", {"position": 1}, format="json").json()["position"] == 1

    page = bens.get(f"{path}movies/?year_to=2000&page_size=1&page=2").json()
    (row,) = page["results"]
    assert (page["count"], row.pop("movie")["title"]) == (2, "Ran")
    assert row == {"position": 3, "note": "", "added_by": "ada"}

    ListEntry.objects.filter(film=heat).update(note="For the diner")
    assert [api.delete(f"{path}movies/{heat.pk}/").status_code for _ in range(2)] == [204, 204]
    assert not ListEntry.everything.exclude(note="").exists()
    api.patch(path, {"group": None}, format="json")
    assert [row["added_by"] for row in api.get(f"{path}movies/").json()["results"]] == [None, None]
    assert [api.delete(path).status_code for _ in range(2)] == [204, 404]


def test_wrong_input_is_named(ada, api):
    (film,) = add_films(("Heat", 1995))
    path, strangers = f"{LISTS}{list_of(ada, []).pk}/", group_of(make_member("ben"))
    for field, values in {
        "name": ["", "a\0", 1],
        "description": [None],
        "group": [strangers.pk, 10**30],
    }.items():
        for value in values:
            for reply in (
                api.post(LISTS, {"name": "Fine", field: value}, format="json"),
                api.patch(path, {field: value}, format="json"),
            ):
                assert list(reply.json()["errors"]) == [field]
    assert "position" in api.put(f"{path}movies/{film.pk}/", {"position": 0}, format="json").json()["errors"]
    assert "order" in api.get(f"{path}movies/?order=mine").json()["errors"]
    assert api.get(f"{LISTS}{10**30}/").status_code == 404


def test_a_merged_films_id_keeps_working(ada, api):
    keeper, duplicate = add_films(("Heat", 1995), ("Heat", 1995))
    path, old_id = f"{LISTS}{list_of(ada, []).pk}/movies/", duplicate.pk
    merges.merge_films(keeper, [duplicate])
    assert api.put(f"{path}{old_id}/").json()["movie"]["id"] == keeper.pk
    api.delete(f"{path}{old_id}/")
    assert titles_in(api.get(path)) == []


def test_the_feed_gives_a_list_in_order_and_is_never_empty(ada, api):
    ben = make_member("ben")
    one, two, no_id = add_films(("One", 2001, (), (), "", 1), ("Two", 2002, (), (), "", 2), ("No id", 2003))
    shared = list_of(ben, [two, one], group=group_of(ada, ben))
    ratings.rate(ada, two, 4)
    url = api.post("/api/v1/me/feed/").json()["url"]

    def feed(query):
        return APIClient().get(f"{url}?list={query}")

    assert feed(shared.pk).json() == [{"id": 2, "title": "Two"}, {"id": 1, "title": "One"}]
    assert feed(f"{shared.pk}&n=1&year_to=2001").json() == [{"id": 1, "title": "One"}]
    useless = [f"{shared.pk}&year_to=1990", list_of(ada, []).pk, list_of(ada, [no_id]).pk]
    assert [feed(query).status_code for query in useless] == [409] * 3
    keeping.change_list(ben, shared.pk, group=None)
    assert [feed(query).status_code for query in (shared.pk, 10**6, "mine", 10**30)] == [404, 404, 400, 400]
