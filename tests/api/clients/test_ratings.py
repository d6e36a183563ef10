import numpy as np
import pytest
from django.apps import apps
from django.core.management import call_command

from benchmarks import movielens
from recommender.engine.evaluation.experiment import Experiment, evaluate
from recommender.engine.evaluation.splits import at_random
from recommender.formats.errors import FormatError
from recommender.models import Dataset, Film, Rating
from tests.support.fixtures import api_as, edit_film, ids, make_member

SHOP = "/api/v1/datasets/shop"


@pytest.fixture
def boss(db):
    return api_as(make_member("boss", is_staff=True))


@pytest.fixture
def load(db, tmp_path):
    def load(
        ratings, *options, films="id,title,year\nsku/1,Up (Director's Cut),2009\n007,Emma,1996\n7,Emma,1996\n"
    ):
        (tmp_path / "films.csv").write_text(films)
        (tmp_path / "ratings.csv").write_text(ratings)
        call_command(
            "import_dataset", tmp_path / "films.csv", tmp_path / "ratings.csv", "--name", "shop", *options
        )

    return load


def stored():
    return set(
        Rating.objects.filter(film__sources__dataset__name="shop").values_list(
            "user__outside_id", "film__sources__outside_id", "stars"
        )
    )


def write(client, *rows):
    return client.post(
        f"{SHOP}/ratings/",
        {"ratings": [dict(zip(("user", "movie", "rating", "rated_at"), row, strict=False)) for row in rows]},
    )


@pytest.mark.parametrize(
    ("scale", "ratings", "stars"),
    [
        ("10", "user,item,rating\nu,007,8\nu,7,1\n", (4, 0.5)),
        ("1-7", "u,007,7\nu,7,1\n", (5, 1)),
        ("likes", "user,item\nu,007\nu,7\n", (5, 5)),
        ("likes", "user;item;liked\nu;007;TRUE\nu;7;0\n", (5, 1)),
    ],
)
def test_scales_and_ids_as_they_are(load, scale, ratings, stars):
    load(ratings, "--scale", scale)
    assert stored() == {("u", "007", stars[0]), ("u", "7", stars[1])}
    assert Film.objects.filter(title="Up (Director's Cut)", year=2009).exists()


@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(
    ("ratings", "message"), [("u,7,4\nu,007,8\n", "line 2.*--scale"), ("u,7,1\n", "--scale likes")]
)
def test_a_wrong_scale_loads_nothing(load, is_new, ratings, message):
    if not is_new:
        load("v,7,3\n")
    before = stored()
    with pytest.raises(FormatError, match=message):
        load(ratings)
    assert (stored(), Dataset.objects.exists()) == (before, not is_new)


def test_a_second_import_adds_and_keeps_what_the_api_wrote(load, boss):
    load("u,7,3,100\n")
    write(boss, ("u", "7", 5), ("v", "007", 2))
    load("u,7,3,100\nu,new,4,100\n", films="id,title\nnew,New\n")
    assert stored() == {("u", "7", 5), ("v", "007", 2), ("u", "new", 4)}


def test_films_users_and_ratings_by_the_clients_ids(boss, films):
    for name in "abcd":
        assert boss.put(f"{SHOP}/movies/sku/{name}/", {"title": name}).json()["outside_id"] == f"sku/{name}"
    assert boss.put(f"{SHOP}/movies/sku/a/", {"title": "A", "year": 2001}).json()["year"] == 2001
    assert boss.put(f"{SHOP}/users/u/", {"algorithm": "item-knn"}).json() == {
        "outside_id": "u",
        "algorithm": "item-knn",
    }

    def top():
        return {
            pick["movie"]["outside_id"]
            for pick in boss.get(f"{SHOP}/users/u/recommendations/").json()["results"]
        }

    assert top() == {"sku/a", "sku/b", "sku/c", "sku/d"}
    assert write(boss, ("u", "sku/a", 5), ("u", "sku/b", 4), ("w", "sku/b", 4)).json() == {"changed": 3}
    assert write(
        boss, ("u", "sku/a", 5), ("u", "sku/b", None), ("w", "sku/b", 1, "2001-01-01T00:00Z")
    ).json() == {"changed": 1}
    boss.delete(f"{SHOP}/movies/sku/c/")
    assert top() == {"sku/b", "sku/d"}
    boss.delete(f"{SHOP}/users/u/")
    assert stored() == {("w", "sku/b", 4)}
    assert boss.put("/api/v1/datasets/camps/movies/x/", {"title": "X"}).status_code == 400
    assert len(boss.get("/api/v1/datasets/camps/users/1/recommendations/").json()["results"]) == 10


def test_a_film_shared_with_another_set_is_not_the_clients_to_change_or_delete(boss, films):
    edit_film(films["Horror A"], imdb_id="tt0000001")
    item = boss.put(f"{SHOP}/movies/x/", {"title": "Other", "imdb_id": "tt0000001"}).json()
    assert (item["title"], item["year"], Film.objects.get(pk=item["id"]).title) == ("Other", 1960, "Horror A")
    boss.delete(f"{SHOP}/movies/x/")
    assert films["Horror A"].ratings.exists()


def test_a_bulk_write_is_all_or_nothing_with_errors_by_row(boss):
    boss.put(f"{SHOP}/movies/a/", {"title": "A"})
    assert list(write(boss, ("u", "a", 4), ("u", "a", 3.3), ("", "a", 4)).json()["errors"]) == [
        "ratings[1].rating",
        "ratings[2].user",
    ]
    assert list(write(boss, ("u", "a", 4), ("u", "b", 4)).json()["errors"]) == ["ratings[1].movie"]
    assert "10000" in write(boss, *[("u", "a", 4)] * 10_001).json()["detail"]
    assert not Rating.objects.exists()


def test_a_list_from_ratings_in_the_call_stores_nothing(api, films):
    def rows():
        return [model.objects.count() for model in apps.get_app_config("recommender").get_models()]

    before, given = rows(), {"ratings": [{"movie": films["Western A"].pk, "rating": 5}], "n": 3}
    top = api.post("/api/v1/recommendations/", given).json()
    assert [pick["movie"]["genres"] for pick in top["results"]] == [["Western"]] * 3
    candidates = [films[title].pk for title in ("Comedy A", "Western A", "Western C")]
    assert (
        ids(api.post("/api/v1/recommendations/", given | {"candidates": candidates}).json())
        == candidates[::-2]
    )
    assert list(api.post("/api/v1/recommendations/", given | {"candidates": [0]}).json()["errors"]) == [
        "candidates[0]"
    ]
    named = {"dataset": "camps", "ratings": [{"movie": "Western0", "rating": 5}], "n": 3}
    assert ids(api.post("/api/v1/recommendations/", named).json()) == ids(top)
    assert rows() == before


@pytest.mark.parametrize("likes_only", [False, True])
@pytest.mark.parametrize(("users", "films", "least"), [(200, 200, 1.0), (300, 2000, 0.95)])
def test_on_a_few_thousand_ratings_best_match_keeps_up_with_popular(
    real_data, users, films, least, likes_only
):
    """The second set is too thin to learn from, so there the two differ only by chance."""
    whole, gains = movielens.hashed_split("ml-100k", salt=0), []
    rows = whole.train[np.isin(whole.train["film"], np.argsort(-whole.ratings.film_counts)[:films])]
    rows = rows[rows["stars"] >= 4 * likes_only]
    rows["stars"] = 5 if likes_only else rows["stars"]
    for seed in range(5):
        random = np.random.default_rng(seed)
        few = random.permutation(rows[np.isin(rows["user"], random.choice(943, users, replace=False))])[:4000]
        is_test = at_random(few, seed)
        small = Experiment(few[~is_test], few[is_test], whole.catalogue)
        gains.append([evaluate(small, algorithm).quality.ndcg for algorithm in ("best-match", "popular")])
    ours, popular = np.mean(gains, axis=0)
    assert ours >= least * popular


@pytest.mark.parametrize(
    "date", ["1710374400", "2024-03-14", "14/03/2024", "3/14/2024", "14 Mar 2024", "45365"]
)
def test_dates_as_people_spell_them(load, date):
    load(f"user,film,rating,time\nu,7,4,{date}\n")
    assert str(Rating.objects.get().rated_at.date()) == "2024-03-14"


def test_a_date_that_reads_both_ways_is_refused(load):
    with pytest.raises(FormatError, match="line 2: the time '01/02/2024' could be day or month first"):
        load("user,film,rating,time\nu,7,4,01/02/2024\n")


def test_an_id_is_the_same_in_either_unicode_form(boss):
    boss.put(f"{SHOP}/movies/e\u0301/", {"title": "A"})
    write(boss, ("e\u0301", "é", 4), ("é", "e\u0301", 5))
    assert stored() == {("é", "é", 5)}
