"""The record of what was offered, and how it turned out."""

import threading
from datetime import timedelta

import numpy as np
import pytest
from django.core.cache import caches
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from recommender.models import Film, Offer
from recommender.services.accounts import feeds, members
from recommender.services.base import changes
from recommender.services.browsing import pick_results
from recommender.services.duplicates import merges
from recommender.services.histories import diary, marks, ratings
from recommender.services.recommending import lists, offers
from tests.support.fixtures import add_films, api_as, edit_film, ids, import_text, make_member

TOP = "/api/v1/me/recommendations/"


def offered(user):
    return set(user.offers.values_list("film", flat=True))


def days_ago(days):
    return timezone.now() - timedelta(days)


@pytest.mark.parametrize(
    ("path", "count"), [(TOP, 10), ("/for-you/", 10), ("/tonight/", 3), ("/api/v1/me/tonight/", 3)]
)
def test_picks_are_recorded_once_as_they_are_given(api, signed_in, ada, films, path, count):
    client = api if "api" in path else signed_in
    client.get(path)
    assert len(offered(ada)) == count
    for cache in caches.all():
        cache.clear()
    with CaptureQueriesContext(connection) as queries:
        client.get(path)
    assert not [own for own in queries if "INSERT" in own["sql"] or "DELETE" in own["sql"]]


def test_a_feed_offers_its_top_films(client, ada, films):
    edit_film(Film.objects.get(pk=ids(lists.top_list(ada))[0]), tmdb_id=1)
    assert client.get(feeds.renew_feed(ada), {"n": 4}).status_code == 200
    assert offered(ada) == set(ids(lists.top_list(ada, 4)))


def test_what_they_were_not_given_or_had_found_is_no_offer(ada, films):
    lists.refresh_lists([ada.pk])
    staff = api_as(make_member("sue", is_staff=True, is_superuser=True))
    assert staff.get("/api/v1/users/ada/recommendations/").status_code == 200
    marks.set_mark(ada, films["Horror A"], "watchlist")
    offers.record(ada, [films["Horror A"].pk, films["Horror B"].pk])
    assert list(Offer.objects.values_list("user", "film")) == [(ada.pk, films["Horror B"].pk)]


def test_a_list_is_given_while_writes_are_refused(api, ada, films):
    def refuse(execute, sql, *rest):
        if sql.startswith("INSERT"):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    lists.top_list(ada)
    with connection.execute_wrapper(refuse):
        top = ids(api.get(TOP).json())
    assert (len(top), offered(ada)) == (10, set())
    api.get(TOP)
    assert offered(ada) == set(top)


def test_recording_does_not_queue_behind_another_write(transactional_db):
    ada, (film,) = make_member("ada"), add_films(("Heat", 1995))

    def view():
        offers.record(ada, [film.pk])
        connection.close()

    with changes.member_write(ada):
        ratings.rate(ada, add_films(("Jaws", 1975))[0], 4)
        (reader := threading.Thread(target=view)).start()
        reader.join(5)
        assert not reader.is_alive()
    assert offered(ada) == set()


def test_old_offers_go_unless_they_were_answered(ada, monkeypatch):
    monkeypatch.setattr(offers, "LATEST_KEPT", 2)
    films = add_films(*[(name, 1990) for name in "ABCDE"])
    for film in films:
        offers.record(ada, [film.pk])
        ratings.rate(ada, films[0], 4)
    assert offered(ada) == {films[0].pk, films[3].pk, films[4].pk}


def test_the_earlier_offer_outlives_a_merge_and_none_the_account(ada):
    keeper, duplicate = add_films(("Heat", 1995), ("Heat!", 1995))
    ben, early = make_member("ben"), days_ago(9)
    for user, first, second in ((ada, keeper, duplicate), (ben, duplicate, keeper)):
        user.offers.create(film=first, offered_at=early)
        user.offers.create(film=second)
    merges.merge_films(keeper, [duplicate])
    members.delete_account(make_member("cy").offers.create(film=keeper).user)
    assert set(Offer.objects.values_list("user", "film", "offered_at")) == {
        (user.pk, keeper.pk, early) for user in (ada, ben)
    }


@pytest.mark.parametrize("side", ["picked", "others"])
def test_only_a_film_first_seen_afterwards_counts(ada, side):
    start = days_ago(10).replace(hour=9)
    day, soon, later = start.date(), start + timedelta(hours=3), start + timedelta(days=2)
    cases = {
        "Rated later": (1, later, lambda film: None),
        "Logged that evening": (1, soon, lambda film: diary.log(ada, film, day)),
        "Rated from the list": (0, soon, lambda film: None),
        "Then rated again": (0, later, lambda film: ratings.rate(ada, film, 2, when=soon)),
        "Then watched again": (0, soon, lambda film: diary.log(ada, film, later.date())),
        "Seen years ago": (0, later, lambda film: diary.log(ada, film, day - timedelta(900))),
        "A rewatch": (
            0,
            later,
            lambda film: diary.change(ada, diary.log(ada, film, day)[0].pk, is_rewatch=True),
        ),
        "Undated": (0, later, lambda film: import_text(ada, "Title,Year,Rating\nUndated,1990,3.5")),
    }
    ada.offers.create(film=add_films(("First", 1990))[0], offered_at=start)
    for title, (counts, rated_at, beforehand) in cases.items():
        (film,) = add_films((title, 1990))
        if side == "picked":
            ada.offers.create(film=film, offered_at=start)
        beforehand(film)
        ratings.rate(ada, film, 4, when=rated_at)
        results = pick_results.results_for(ada)
        total = results["picked"]["ratings"] + results["others"]["ratings"]
        assert (results[side]["ratings"], total) == (counts, counts), title
        ratings.unrate(ada, film)


def test_taste_compares_once_there_are_enough(api, signed_in, ada):
    films = add_films(*[(f"Film {number}", 1990) for number in range(20)])
    Offer.objects.bulk_create(Offer(user=ada, film=film, offered_at=days_ago(5)) for film in films[:10])
    for film, stars in zip(films[:-1], [4, 5] * 5 + [2.5, 3.5] * 5, strict=False):
        ratings.rate(ada, film, stars)
    assert "you have 10 and 9 so far" in signed_in.get("/my/taste/").text
    assert api.get("/api/v1/me/taste/").json()["picks"]["picked"] == {"ratings": 10, "average": None}
    ratings.rate(ada, films[-1], 3.5)
    assert "You rated our picks higher" in signed_in.get("/my/taste/").text
    assert api.get("/api/v1/me/taste/").json()["picks"] == {
        "since": str(days_ago(5).date()),
        "picked": {"ratings": 10, "average": 4.5},
        "others": {"ratings": 10, "average": 3.0},
        "margin": 0.68,  # 2.878, from a table of t for 18 degrees of freedom, times the root of 1/18.
        "verdict": "higher",
    }


def test_noise_is_seldom_called_a_difference():
    draws = np.random.default_rng(0).choice([2, 3, 3.5, 4, 4, 4.5, 5], (1000, 40)).tolist()
    verdicts = [pick_results.compare(own[:10], own[10:], None)["verdict"] for own in draws]
    assert verdicts.count("too_close") >= 980
    assert pick_results.compare([2.0] * 10, [4.0] * 10, None)["verdict"] == "lower"
