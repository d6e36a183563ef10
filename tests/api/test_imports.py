from django.core.files.uploadedfile import SimpleUploadedFile

from recommender.models import Film, User
from recommender.services import imports
from recommender.services.histories import ratings
from recommender.services.recommending import builds
from tests.support.fixtures import add_films, api_as, make_member, stars_of
from tests.support.site import PASSWORD

SHEET = b"Title,Year,Rating\nHorror A,1960,8\nEmma,1996,6\nLast Night,2026,10\n"


def upload(data=SHEET, **fields):
    return {"file": SimpleUploadedFile("mine.csv", data), **fields}


def test_from_upload_to_undo(api, ada, films):
    emma, _ = add_films(("Emma", 1996), ("Emma", 1996))
    assert list(api.post("/api/v1/me/imports/", upload(), format="multipart").json()["errors"]) == ["scale"]
    started = api.post("/api/v1/me/imports/", upload(scale=10), format="multipart")
    url = f"/api/v1/me/imports/{started.json()['id']}/"
    assert (started.status_code, started.json()["state"]) == (202, "waiting")
    imports.run_pending()
    assert api.get(url).json()["outcomes"] == {"ambiguous": 1, "not_found": 1, "imported": 1}

    (row,) = api.get(f"{url}rows/?outcome=ambiguous").json()["results"]
    assert len(row["candidates"]) == 2
    assert api.put(f"{url}rows/{row['id']}/", {"movie_id": emma.pk}).json()["outcome"] == "imported"
    api.post("/api/v1/me/imports/add-missing/")
    imports.run_pending()
    assert stars_of(ada) == {"Horror A": 4, "Emma": 3, "Last Night": 5}
    assert (
        "Last Night,2026,5," in api.get("/api/v1/me/export/?layout=letterboxd", HTTP_ACCEPT="text/csv").text
    )

    api.post(f"{url}undo/")
    assert (stars_of(ada), Film.objects.filter(year=2026).exists()) == ({}, False)


def test_the_site_asks_its_question_without_a_second_upload(signed_in, ada, films):
    page = signed_in.post("/my/imports/", upload(), follow=True)
    assert "What are these ratings out of?" in page.text
    signed_in.post(f"{page.request['PATH_INFO']}answer/", {"scale": "10"})
    imports.run_pending()
    assert (stars_of(ada), ada.imports.get().held) == ({"Horror A": 4}, None)
    assert "needs a header row" in signed_in.post("/my/imports/", upload(b"hello")).text


def test_an_upload_past_the_limit_is_refused_unread(signed_in):
    reply = signed_in.post("/my/imports/", upload(), CONTENT_LENGTH="30000000")
    assert (reply.status_code, "20 MB" in reply.text) == (413, True)


def test_last_nights_film_is_mine_until_staff_approve_it(api, films, staff):
    other, facts = api_as(make_member("bo")), {"title": "Last Night", "year": 2026, "genres": ["Horror"]}
    film = api.post("/api/v1/me/movies/", facts).json()
    assert api.get(f"/api/v1/movies/{film['id']}/similar/").json()["results"][0]["genres"] == ["Horror"]
    assert api.post("/api/v1/me/movies/", facts | {"title": "last night"}).json() == film
    assert api.put(f"/api/v1/me/ratings/{film['id']}/", {"rating": 5}).status_code == 200
    assert [client.get("/api/v1/movies/?search=last").json()["count"] for client in (api, other)] == [1, 0]
    assert other.get(f"/api/v1/movies/{film['id']}/").status_code == 404
    staff.post("/admin/recommender/film/", {"action": "approve", "_selected_action": [film["id"]]})
    assert other.get("/api/v1/me/recommendations/new/").json()["results"] == [film]


def test_new_films_go_by_their_traits_and_by_their_few_ratings(api, ada, films):
    genres = {"C": "Comedy", "U": "Horror", "P": "Horror", "G": "Horror"}
    comedy, unrated, poor, good = add_films(*((title, 2026, (), (genre,)) for title, genre in genres.items()))
    ratings.rate(ada, films["Horror A"], 5)
    for other in map(make_member, "uvwxyz"):  # Fewer would not count, for their privacy.
        ratings.rate(other, poor, 2)
        ratings.rate(other, good, 5)
    builds.rebuild()
    fresh = api.get("/api/v1/me/recommendations/new/").json()["results"]
    place = [film["id"] for film in fresh].index
    assert place(good.pk) < place(poor.pk)
    assert place(unrated.pk) < place(comedy.pk)


def test_deleting_an_account_takes_its_password(api, signed_in):
    assert api.post("/api/v1/me/delete/", {"password": "guess"}).status_code == 400
    assert "not your password" in signed_in.post("/account/delete/", {"password": "guess"}).text
    signed_in.post("/account/delete/", {"password": PASSWORD})
    assert not User.objects.exists()
