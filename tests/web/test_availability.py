import re

import pytest
from django.db import connection
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext

from recommender.models import Film
from recommender.services import groups
from recommender.web import tiles
from tests.support.connections import browser_of, link, page_of, set_up
from tests.support.fixtures import add_films, make_member
from tests.support.picture_host import finish_downloads


@pytest.fixture
def heat(ada, jellyfin):
    """In Ada's library alone."""
    (film,) = add_films(("Heat", 1995))
    jellyfin.add_film("Heat", 1995, rating="R", poster=True, only_for="ada")
    link(ada, jellyfin)
    return film


def companion_of(user, name, **fields):
    companion = make_member(name, **fields)
    groups.join(companion, groups.start_group(user).link)
    return companion


def poster_for(browser, film):
    browser.get(f"/films/{film.pk}/poster/")
    finish_downloads()
    return browser.get(f"/films/{film.pk}/poster/")


def test_only_its_owner_is_offered_a_film_to_play(ada, jellyfin, heat):
    set_up(media_server_public_url="https://media.example.org")
    (item,) = jellyfin.items
    bob = companion_of(ada, "bob")
    for path in ("/films/", heat.get_absolute_url()):
        assert f'href="https://media.example.org/web/#/details?id={item}"' in page_of(ada, path)
        assert "library</span>" not in page_of(bob, path)


def test_a_companions_copy_counts_only_when_they_are_watching(ada, heat):
    request = RequestFactory().get("/")
    request.user = bob = companion_of(ada, "bob")
    for members, expected in [([ada, bob], True), ([bob], False)]:
        (tile,) = tiles.shared_by(members, tiles.tiles_of(request, [heat]))
        assert (tile.availability.is_with_companion, tile.availability.play_url) == (expected, "")


def test_the_librarys_poster_is_for_those_who_have_it_and_their_groups(ada, client, media_server):
    (heat,) = add_films(("Heat", 1995))
    media_server.add_film("Heat", 1995, rating="R", poster=True, only_for="ada")
    link(ada, media_server)
    stranger = make_member("stranger")
    for user in (companion_of(ada, "bob"), ada):
        assert re.search(rf'<img src="/films/{heat.pk}/poster/\?v=', page_of(user, "/films/"))
        reply = poster_for(browser_of(user), heat)
        assert reply["Content-Type"] == "image/webp"
        assert "Cookie" in reply["Vary"]
    assert "/poster/" not in page_of(stranger, "/films/")
    for browser in (client, browser_of(stranger)):
        assert poster_for(browser, heat)["Content-Type"] == "image/svg+xml"
    assert poster_for(browser_of(companion_of(ada, "child", age_limit=8)), heat).status_code == 404
    (fetch,) = [call for call in media_server.calls if re.search("Images|photo", call.path)]
    assert "Authorization" not in fetch.headers


def test_a_films_own_poster_comes_first_and_gets_no_pass_to_the_media_server(ada, jellyfin, heat):
    Film.objects.update(poster_url=f"{jellyfin.url}/anything")
    jellyfin.calls.clear()
    assert poster_for(browser_of(ada), heat)["Content-Type"] == "image/svg+xml"
    assert jellyfin.calls == []


def test_a_posters_redirect_is_not_followed(ada, jellyfin, heat):
    jellyfin.calls.clear()
    jellyfin.fault = "redirect"
    assert poster_for(browser_of(ada), heat).status_code == 200
    assert len(jellyfin.calls) == 1


def test_availability_costs_three_queries_at_most_and_none_without_a_server(signed_in, ada, jellyfin, films):
    def queries_for(search):
        signed_in.get(f"/films/?q={search}")
        with CaptureQueriesContext(connection) as queries:
            signed_in.get(f"/films/?q={search}")
        return [query["sql"] for query in queries]

    without = queries_for("horror")
    assert sum("siteoptions" in sql for sql in without) == 1
    for number, film in enumerate(films.values()):
        if number % 2:
            jellyfin.add_film(film.title, film.year, poster=True)
        else:
            ada.film_requests.create(film=film, state="sent")
    link(ada, jellyfin)
    set_up(seerr_url=jellyfin.url, seerr_key="unused")
    assert len(queries_for("horror")) == len(without) + 3
