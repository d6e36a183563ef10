import re
from html import unescape

import pytest
from django.db import OperationalError

from recommender.services import datasets
from recommender.services.browsing import search, spreads
from recommender.services.histories import ratings
from recommender.services.recommending import training_data
from tests.support.fixtures import add_films, make_member

pytestmark = pytest.mark.django_db


def shown(page):
    return [int(film_id) for film_id in re.findall(r'id="slot-\d+" data-film="(\d+)"', page.text)]


def back_to(page):
    return unescape(re.search(r'name="next" value="([^"]+#slot-1)"', page.text)[1])


def test_rating_a_card_without_javascript_keeps_the_others_in_place_and_can_be_undone(signed_in, ada, films):
    ratings.rate(ada, films["Horror A"], 5)
    page = signed_in.get("/for-you/")
    before = shown(page)
    page = signed_in.post(f"/films/{before[3]}/rate/", {"rating": "4.5", "next": back_to(page)}, follow=True)
    after = shown(page)
    assert len(after) == 10
    assert before[3] not in after
    assert all(after[place] == film for place, film in enumerate(before) if film in after)
    undo = re.search(r'action="([^"]+/undo/[^"]+)"', page.text)[1]
    assert shown(signed_in.post(undo, {"next": page.wsgi_request.get_full_path()}, follow=True)) == before
    assert ada.ratings.count() == 1


def test_undo_restores_the_earlier_rating_and_is_no_use_to_others(signed_in, ada, films):
    first = ratings.rate(ada, films["Horror A"], 2)
    page = signed_in.post(f"/films/{first.film_id}/rate/", {"rating": "none"}, follow=True)
    undo = re.search(r'action="([^"]+/undo/[^"]+)"', page.text)[1]
    signed_in.post(undo)
    assert list(ada.ratings.values_list("stars", "rated_at")) == [(2, first.said_at)]
    signed_in.force_login(ben := make_member("ben"))
    signed_in.post(undo)
    assert not ben.ratings.exists()


@pytest.mark.parametrize("elsewhere", ["https://example.org/", "//example.org", "/\\example.org", "for-you"])
def test_a_form_never_leads_off_the_site(signed_in, films, elsewhere):
    reply = signed_in.post(f"/films/{films['Horror A'].pk}/rate/", {"rating": "3", "next": elsewhere})
    assert reply.url == "/for-you/"


def test_the_first_visit_offers_varied_films_and_moves_past_unseen_ones(signed_in, ada, films):
    offered = shown(signed_in.get("/welcome/"))
    assert len({film.genres[0] for film in films.values() if film.pk in offered[:5]}) == 4
    signed_in.post(f"/films/{offered[0]}/skip/")
    assert set(shown(signed_in.get("/welcome/"))) & set(offered) == set(offered[1:])
    assert offered[0] in shown(signed_in.get("/films/"))


def test_my_ratings_can_be_sorted(signed_in, ada, films):
    rated = [
        ratings.rate(ada, films[title], stars).film_id for title, stars in [("Western A", 5), ("Comedy B", 1)]
    ]
    for order, expected in [("highest", rated), ("title", rated[::-1]), ("nonsense", rated[::-1])]:
        assert shown(signed_in.get("/my/ratings/", {"sort": order})) == expected


def test_a_films_average_shows_from_six_members_up(client):
    (film,) = add_films(("Quiet", 2020))
    for count in range(1, 7):
        ratings.rate(make_member(f"member{count}"), film, 4)
        training_data.update_pool()
        assert (f"from {count} ratings" in client.get(film.get_absolute_url()).text) == (count == 6)
        assert bool(spreads.public_spread(film)) == (count == 6)


def test_an_empty_search_says_when_the_catalogue_ends(client, films):
    page = client.get("/films/", {"q": "dune"}).text
    assert "The catalogue ends in 2016" in page
    assert "GroupLens" in page


def test_the_sample_is_labelled_as_simulated_and_works_before_any_build(signed_in):
    datasets.load_sample()
    page = signed_in.get("/for-you/")
    assert len(shown(page)) == 10
    assert "details are model-written and its raters are simulated" in page.text
    assert "GroupLens" not in page.text


@pytest.mark.parametrize("path", ["/for-you/", "/welcome/", "/films/", "/admin/"])
def test_an_empty_site_says_how_to_load_data(staff, path):
    assert "import_movielens" in staff.get(path).text


@pytest.mark.parametrize(
    ("path", "status"),
    [("/nowhere/", 404), ("/films/0/", 404), ("/films/?q=%00", 400), ("/films/?decade=x", 400)],
)
def test_errors_are_styled(client, path, status):
    page = client.get(path)
    assert (page.status_code, "site.css" in page.text) == (status, True)


def test_an_expired_form_gets_a_styled_403(client):
    page = type(client)(enforce_csrf_checks=True).post("/sign-in/")
    assert (page.status_code, "site.css" in page.text) == (403, True)


@pytest.mark.parametrize(("error", "status"), [(ValueError, 500), (OperationalError, 503)])
def test_a_failure_is_styled_and_gives_nothing_away(client, monkeypatch, error, status):
    def fail(*args, **kwargs):
        raise error("a private detail")

    monkeypatch.setattr(search, "search", fail)
    client.raise_request_exception = False
    page = client.get("/films/")
    assert (page.status_code, "site.css" in page.text, "private" in page.text) == (status, True, False)
