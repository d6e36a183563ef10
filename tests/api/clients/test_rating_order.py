"""Of a client's ratings and removals, the latest holds, in whatever order and by whatever way they come."""

from itertools import permutations

import pytest

from recommender.models import Film, Rating, RatingRemoval
from recommender.services import clients
from recommender.services.duplicates import merges
from tests.support.fixtures import api_as, make_member

SHOP = "/api/v1/datasets/shop"
JANUARY, FEBRUARY, MARCH = (f"2024-0{month}-01T00:00:00Z" for month in (1, 2, 3))


@pytest.fixture
def app(db):
    app = api_as(make_member("app", is_staff=True))
    app.post(f"{SHOP}/movies/", {"movies": [{"id": name, "title": name} for name in ("mug", "cup")]})
    return app


@pytest.fixture
def send(app, tmp_path):
    def send(user, stars, when, way="call", item="mug"):
        if way == "call" or stars is None:
            row = {"user": user, "movie": item, "rating": stars} | ({"rated_at": when} if when else {})
            return app.post(f"{SHOP}/ratings/", {"ratings": [row]}).json()["changed"]
        (tmp_path / "items.csv").write_text("id,title\nmug,mug\n")
        (tmp_path / "ratings.csv").write_text(f"user,film,rating,time\n{user},{item},{stars},{when}\n")
        files = (tmp_path / "items.csv", tmp_path / "ratings.csv")
        return clients.import_client_files("shop", *files, None, lambda *_: None)

    return send


@pytest.mark.parametrize("way", ["call", "file"])
@pytest.mark.parametrize(
    ("stars", "left"), [((5, 2, 5), (5, 3)), ((5, None, 3), (3, 3)), ((5, 2, None), None)]
)
def test_every_order_and_a_retry_leave_the_same(send, way, stars, left):
    for user, rows in enumerate(permutations(zip(stars, (JANUARY, FEBRUARY, MARCH), strict=True))):
        for row in (*rows, rows[0]):
            send(f"u{user}", *row, way)
    found = [(rating.stars, rating.rated_at.month) for rating in Rating.objects.all()]
    assert found == ([left] * 6 if left else [])


@pytest.mark.parametrize("removed_at", [JANUARY, None])
def test_a_retry_does_not_bring_a_rating_back_but_a_new_one_counts(send, removed_at):
    calls = [(5, JANUARY), (None, removed_at), (5, JANUARY), (4, None), (None, removed_at or FEBRUARY)]
    assert [send("u", *call) for call in calls] == [1, 1, 0, 1, 0]


def test_an_undated_row_replaces_only_another_undated_one(send):
    send("u", 2, "", "file")
    assert "1 ratings added or changed" in send("u", 3, "", "file")
    send("u", 5, JANUARY)
    assert "gave way to a later rating or removal: 1" in send("u", 3, "", "file")
    assert Rating.objects.get().stars == 5


def test_a_retry_does_not_undo_staffs_deletion(send, staff):
    send("u", 5, JANUARY)
    staff.post(f"/admin/recommender/rating/{Rating.objects.get().pk}/delete/", {"post": "yes"})
    assert RatingRemoval.objects.get().item.outside_id == "mug"
    assert send("u", 5, JANUARY) == 0


def test_a_removal_follows_a_merge_and_goes_with_its_item(send, app):
    send("u", None, MARCH)
    merges.merge_films(Film.objects.get(title="cup"), [Film.objects.get(title="mug")])
    assert send("u", 5, JANUARY, item="cup") == 0
    app.delete(f"{SHOP}/movies/mug/")
    assert not RatingRemoval.objects.exists()
