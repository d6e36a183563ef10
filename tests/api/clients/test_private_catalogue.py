from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps

from recommender.formats.records import DatasetContents, FilmRecord
from recommender.models import Dataset, Film
from recommender.services import clients, datasets, imports
from recommender.services.browsing import spreads
from recommender.services.duplicates import twins
from recommender.services.histories import additions, ratings
from recommender.services.recommending import builds, experiments, lists
from tests.support.fixtures import api_as, edit_film, import_text, make_member, stars_of, titles

SHOP = "/api/v1/datasets/shop"
STOCK = [
    FilmRecord(f"s{n}", f"Secret {n}", 2001, genres=("Horror", "Zeal"), imdb_id=f"tt900000{n}")
    for n in range(4)
]


def seen_by(user):
    return set(
        Film.objects.visible_to(user).filter(title__startswith="Secret").values_list("title", flat=True)
    )


@pytest.fixture(params=["calls", "files"])
def secret(request, films):
    """One of the films of a client's set, which has ratings and a build."""
    if request.param == "calls":
        clients.put_films("shop", STOCK)
    else:
        datasets.load_dataset(DatasetContents("shop", STOCK, lambda: iter([])), kind=Dataset.Kind.CLIENT)
    rows = [clients.ClientRating(f"u{u}", f"s{n}", 5, None) for u in range(30) for n in range(u % 3 + 1)]
    clients.write_ratings("shop", rows)
    builds.rebuild()
    return Film.objects.get(title="Secret 0")


def test_members_and_visitors_meet_it_nowhere(secret, films, ada, api, client):
    horror = films["Horror A"]
    ratings.rate(ada, horror, 5)
    assert client.get(secret.get_absolute_url()).status_code == 404
    texts = [client.get(path).text for path in ("/", "/films/", "/films/?q=secre", horror.get_absolute_url())]
    client.force_login(ada)
    texts += [client.get(path).text for path in ("/for-you/", "/welcome/", "/my/taste/", "/films/add/")]
    for path in ("movies/?search=secret", f"movies/{horror.pk}/similar/?n=100"):
        texts.append(api.get(f"/api/v1/{path}").text)
    texts += [str(lists.top_list(ada, 100))]
    texts += [api.post("/api/v1/recommendations/", {"ratings": [], "n": 100}).text]
    assert not [text for text in texts if "Secret" in text or "Zeal" in text]
    assert api.get(f"/api/v1/movies/{secret.pk}/").status_code == 404
    assert "no data set" in api.post("/api/v1/recommendations/", {"dataset": "shop", "ratings": []}).text
    member_import = import_text(
        ada, "Title,Year,Rating,imdbID\nSecret 0,2001,4.5,tt9000000\nSecret 1,2001,4.5,\n"
    )
    assert {row.outcome for row in member_import.rows.all()} == {"not_found"}
    assert additions.add_film(ada, title="Secret 0", year=2001) != secret


def test_the_clients_own_calls_work(secret):
    boss = api_as(make_member("boss", is_staff=True))
    top = boss.get(f"{SHOP}/users/u0/recommendations/?genre=zeal").json()
    assert sorted(titles(top)) == ["Secret 1", "Secret 2", "Secret 3"]
    given = {"dataset": "shop", "ratings": [{"movie": "s0", "rating": 5}], "candidates": ["s0", "s2"]}
    assert titles(boss.post("/api/v1/recommendations/", given).json()) == ["Secret 2"]
    assert experiments.from_site("random", 0).experiment.catalogue.listed.all()


def test_staff_publish_it_and_a_member_keeps_what_they_rated(secret, staff, ada):
    chosen = {"_selected_action": [Dataset.objects.get(name="shop").pk]}
    staff.post("/admin/recommender/dataset/", chosen | {"action": "publish"})
    assert "Secret 0" in titles(lists.top_list(ada, 100))
    ratings.rate(ada, secret, 2.5)
    staff.post("/admin/recommender/dataset/", chosen | {"action": "make_private"})
    assert (seen_by(ada), seen_by(make_member("bo")), seen_by(None)) == ({"Secret 0"}, set(), set())
    assert "Secret 1" not in titles(lists.top_list(ada, 100))
    assert import_text(ada, "Title,Year,Rating\nSecret 0,2001,2.5\n").rows.get().film == secret
    datasets.delete_dataset(Dataset.objects.get(name="shop"))
    assert (stars_of(ada), seen_by(None)) == ({"Secret 0": 2.5}, set())


def test_a_film_is_public_while_a_public_set_has_it(db):
    clients.put_films("shop", STOCK)
    other = datasets.load_dataset(
        DatasetContents("other", STOCK[:1], lambda: iter([])), kind=Dataset.Kind.MOVIELENS
    )
    assert seen_by(None) == {"Secret 0"}
    datasets.delete_dataset(other.dataset)
    assert (seen_by(None), Film.objects.count()) == (set(), 4)


def test_a_members_own_film_stays_theirs_and_raises_no_question(ada):
    additions.add_film(ada, title="Secret 0", year=2001)
    additions.add_film(ada, title="Secret 1", year=2002, is_different=True)
    clients.put_films("shop", STOCK)
    imports.run_pending()
    assert (seen_by(ada), seen_by(None)) == ({"Secret 0", "Secret 1"}, set())
    assert not twins.open_questions(ada)
    ada.delete()
    additions.delete_abandoned_films()
    assert len(clients.film_ids_of(Dataset.objects.get(), ["s0", "s1"])) == 2


def test_a_member_who_rated_it_does_not_see_what_the_client_writes_later(secret, ada):
    clients.set_published(Dataset.objects.all(), is_published=True)
    ratings.rate(ada, secret, 4)
    clients.set_published(Dataset.objects.all(), is_published=False)
    clients.put_films("shop", [replace(STOCK[0], title="Secret plan")])
    assert stars_of(ada) == {"Secret 0": 4}
    clients.set_published(Dataset.objects.all(), is_published=True)
    assert Film.objects.values_list("title", "other_titles").get(pk=secret.pk) == ("Secret plan", [])


def test_its_ratings_change_no_members_list_and_leave_the_sample_in_place(ada, tmp_path):
    datasets.load_sample()
    gump, alien = (Film.objects.get(title=title) for title in ("Forrest Gump", "Alien"))
    ratings.rate(ada, alien, 5)

    def what_ada_gets():
        builds.rebuild()
        gump.refresh_from_db()
        return lists.top_list(ada)["results"], spreads.public_spread(gump), gump.rating_count

    before = what_ada_gets()
    (tmp_path / "items.csv").write_text(f"id,title,imdb_id\ng,G,{gump.imdb_id}\na,A,{alien.imdb_id}\nb,Book,")
    rows = "".join(f"u{user},{rating}\n" for user in range(600) for rating in ("g,0.5", "a,0.5", "b,5"))
    (tmp_path / "ratings.csv").write_text(f"user,film,rating\n{rows}")
    clients.import_client_files("shop", tmp_path / "items.csv", tmp_path / "ratings.csv", None, print)
    assert gump.ratings.filter(user__dataset__name="shop").count() == 600
    assert what_ada_gets() == before


def test_a_clients_lists_and_filters_go_by_its_own_facts(shop, films):
    edit_film(films["Horror A"], imdb_id="tt0000001")
    shop.put("movies/dvd/", {"title": "On disc", "year": 2003, "genres": ["Disc"], "imdb_id": "tt0000001"})
    shop.patch("movies/dvd/", {"title": "On two discs"})
    for path in ("popular/?genre=disc", "newest/?year_from=2003&year_to=2003"):
        assert [film["title"] for film in shop.get(path).json()["results"]] == ["On two discs"]
    assert titles(shop.get("users/u/recommendations/?genre=Disc").json()) == ["On two discs"]


def test_a_file_without_a_column_leaves_what_is_stored(shop, tmp_path):
    shop.put("movies/x/", {"title": "X", "year": 2001, "genres": ["Disc"]})
    (tmp_path / "items.csv").write_text("id,title,hidden\nx,Y,true")
    clients.import_client_files("shop", tmp_path / "items.csv", None, None, print)
    assert shop.get("movies/x/").json().items() >= {"title": "Y", "year": 2001, "genres": ["Disc"]}.items()


def test_an_item_follows_its_imdb_id_with_its_users_history(shop, films):
    public = edit_film(films["Horror A"], imdb_id="tt0000001")
    own_id = shop.put("movies/x/", {"title": "X"}).json()["id"]
    shop.send(("u", "x", "like"))
    assert shop.patch("movies/x/", {"imdb_id": "tt0000001"}).json()["id"] == public.pk
    assert (public.events.count(), Film.objects.filter(pk=own_id).exists()) == (1, False)
    apart = shop.patch("movies/x/", {"imdb_id": None}).json()
    assert (apart["year"], public.events.count(), Film.objects.get(pk=apart["id"]).events.count()) == (
        None,
        0,
        1,
    )


def test_the_upgrade_hides_what_only_a_client_has(films):
    edit_film(films["Horror A"], imdb_id="tt9000000")
    clients.put_films("shop", STOCK)
    Film.objects.update(status="listed")
    import_module("recommender.migrations.0010_hide_clients_films").hide_clients_films(apps, None)
    assert (seen_by(None), Film.objects.listed().count()) == (set(), len(films))
