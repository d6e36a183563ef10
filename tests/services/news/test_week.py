"""The week's news says only what is so."""

import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import strip_tags

from recommender.models import Connection, Film, FilmRequest, LibraryItem, ListEntry, User
from recommender.services import groups
from recommender.services.duplicates.merges import merge_films
from recommender.services.film_lists import entries, keeping
from recommender.services.histories import marks, ratings
from tests.support.connections import browser_of, link, press, work_later
from tests.support.fixtures import add_films, api_as, edit_film, make_member
from tests.support.household import group_of

HEAT = ["From your watchlist, now in your library: Heat"]


def news_of(user):
    """The page and the API must agree."""
    block = re.search(r'id="news".*?</section>', browser_of(user).get("/for-you/").text, re.S)
    shown = [
        html.unescape(strip_tags(line)) for line in re.findall("<li>.*?</li>", block[0] if block else "")
    ]
    assert shown == [line["text"] for line in api_as(user).get("/api/v1/me/news/").json()["results"]]
    assert bool(block) == bool(shown)
    return shown


def days_ago(days):
    return timezone.now() - timedelta(days=days)


@pytest.fixture
def heat(ada):
    film, _ = add_films(("Heat", 1995), ("Owned", 1990))
    marks.set_mark(ada, film, "watchlist")
    return film


@pytest.fixture
def server(ada, heat, jellyfin):
    jellyfin.add_film("Owned", 1990)
    link(ada, jellyfin)
    return jellyfin


def arrive(server, title="Heat", year=1995):
    item = server.add_film(title, year)
    work_later()
    return item


def test_a_watchlist_film_is_news_for_a_week_however_it_is_listed(ada, server):
    item = arrive(server)
    assert news_of(ada) == HEAT
    server.remove_film(item)
    arrive(server)
    arrive(server)
    assert news_of(ada) == HEAT
    LibraryItem.objects.exclude(arrived_at=None).update(arrived_at=days_ago(8))
    arrive(server)
    assert news_of(ada) == []


def test_a_first_sync_a_relink_and_a_moved_file_bring_no_news(ada, heat, jellyfin):
    jellyfin.add_film("Owned", 1990)
    item = jellyfin.add_film("Heat", 1995)
    link(ada, jellyfin)
    assert news_of(ada) == []
    jellyfin.remove_film(item)
    item = arrive(jellyfin)
    assert news_of(ada) == []
    press(ada, "unlink")
    assert not ada.library.exists()
    link(ada, jellyfin)
    assert news_of(ada) == []
    jellyfin.remove_film(item)
    work_later()
    arrive(jellyfin)
    assert ada.library.filter(film=heat).exists()
    assert news_of(ada) == []


def test_what_came_during_a_long_gap_is_not_this_weeks(ada, server):
    Connection.objects.update(started_at=days_ago(30), synced_at=days_ago(8))
    arrive(server)
    assert news_of(ada) == []


def test_a_film_that_was_there_before_it_was_wanted_has_not_arrived(ada, heat, server):
    marks.clear_mark(ada, heat, "watchlist")
    item = arrive(server)
    marks.set_mark(ada, heat, "watchlist")
    server.remove_film(item)
    arrive(server)
    assert news_of(ada) == []


def test_a_request_is_told_once_and_a_merge_with_an_old_copy_ends_it(ada, heat, server):
    FilmRequest.objects.create(user=ada, film=heat, state="sent")
    arrive(server)
    assert news_of(ada) == ["Your request has arrived: Heat"]
    merge_films(heat, [Film.objects.get(title="Owned")])
    assert news_of(ada) == []


@pytest.fixture
def ben(db):
    return make_member("ben")


@pytest.fixture
def shared(ada, ben):
    return keeping.make_list(ben, "<b>Ours</b>", group=group_of(ben, ada))


def test_a_film_drops_out_as_soon_as_they_decide_on_it(ada, heat, server, ben, shared):
    entries.add_film(ben, shared.pk, heat)
    arrive(server)
    assert news_of(ada) == HEAT
    for kind in ("seen", "dismissed"):
        said = marks.set_mark(ada, heat, kind)
        assert news_of(ada) == []
        browser_of(ada).post(f"/my/undo/{said.pk}/")
    User.objects.filter(pk=ada.pk).update(age_limit=8)
    assert news_of(ada) == []
    User.objects.update(age_limit=None)
    marks.clear_mark(ada, heat, "watchlist")
    assert news_of(ada) == ["ben added Heat to <b>Ours</b>"]
    ratings.rate(ada, heat, 2)
    assert news_of(ada) == []


def test_only_a_new_film_by_a_loved_director_is_news(ada):
    today = timezone.localdate()
    days = {"Loved": 900, "Hated": 900, "Old": 400, "Out": 2, "Late": 60, "Known": 60, "Soon": -9, "Other": 2}
    films = {}
    for title, age in days.items():
        released = today - timedelta(days=age)
        director = "Mann" if title in ("Hated", "Other") else "Varda"
        films[title] = edit_film(*add_films((title, released.year)), directors=[director], released=released)
    Film.objects.filter(title__in=["Out", "Known"]).update(catalogued_at=days_ago(30))
    ratings.rate(ada, films["Hated"], 1)
    assert news_of(ada) == []
    ratings.rate(ada, films["Loved"], 5)
    assert news_of(ada) == ["New from Varda: Late and Out"]
    marks.set_mark(ada, films["Late"], "dismissed")
    assert news_of(ada) == ["New from Varda: Out"]


def test_a_companions_addition_lasts_while_it_is_shared(ada, heat, ben, shared):
    entries.add_film(ben, shared.pk, heat)
    entries.add_film(ben, keeping.make_list(ben, "Private").pk, Film.objects.get(title="Owned"))
    told = news_of(ada)
    assert (told, news_of(ben)) == (["ben added Heat to <b>Ours</b>"], [])
    ratings.rate(ben, heat, 5)
    assert news_of(ada) == told
    entries.remove_film(ben, shared.pk, heat)
    assert news_of(ada) == []
    entries.put_back(ben, shared.pk, heat)
    keeping.change_list(ben, shared.pk, group=None)
    assert news_of(ada) == []
    keeping.change_list(ben, shared.pk, group=shared.group)
    assert news_of(ada) == told
    groups.leave_all(ada)
    assert news_of(ada) == []


def test_an_import_is_one_line_and_a_film_on_two_lists_is_told_once(ada, ben, shared, api):
    films = Film.objects.bulk_create(Film(title=f"F{n}") for n in range(1200))
    entries.add_film(ben, keeping.make_list(ben, "Earlier", group=shared.group).pk, films[7])
    ListEntry.objects.bulk_create(
        ListEntry(film_list=shared, film=film, position=film.pk, added_by=ben) for film in films
    )
    assert news_of(ada) == ["ben added F0, F1, F2 and 1,197 more to <b>Ours</b>"]
    with CaptureQueriesContext(connection) as queries:
        (line,) = api.get("/api/v1/me/news/").json()["results"]
    assert (line["count"], line["list_id"], line["added_by"]) == (1200, shared.pk, "ben")
    assert len(queries) <= 7


def test_putting_it_away_hides_only_what_was_shown(ada, signed_in, api, heat, ben, shared):
    entries.add_film(ben, shared.pk, heat)
    until = re.search(r'name="until" value="([^"]*)"', signed_in.get("/for-you/").text)[1]
    entries.add_film(ben, shared.pk, Film.objects.get(title="Owned"))
    for bad in ("", "soon", "0001-01-01T00:00+14:00"):
        assert (
            "Reload the page" in signed_in.post("/for-you/news/put-away/", {"until": bad}, follow=True).text
        )
    page = signed_in.post("/for-you/news/put-away/", {"until": until}, follow=True)
    assert news_of(ada) == ["ben added Owned to <b>Ours</b>"]
    signed_in.post(re.search(r'action="([^"]*bring-back[^"]*)"', page.text)[1])
    assert news_of(ada) == ["ben added Heat and Owned to <b>Ours</b>"]
    assert api.delete("/api/v1/me/news/").status_code == 204
    signed_in.post("/for-you/news/put-away/", {"until": until})
    assert news_of(ada) == []
