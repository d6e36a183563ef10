import re
import shutil
import time
from io import BytesIO

import pytest
from django.test import Client
from PIL import Image

from recommender.models import Film, SiteOptions
from recommender.services.posters import downloads, store
from tests.support.fixtures import add_films, make_member
from tests.support.picture_host import finish_downloads, picture, picture_host


@pytest.fixture
def host(settings):
    settings.POSTER_HOSTS = ["127.0.0.1"]
    with picture_host() as server:
        yield server


@pytest.fixture
def film(db, host):
    (film,) = add_films(("Heat", 1995))
    change(film, poster_url=f"{host.url}/a.jpg")
    return film


def change(film, **fields):
    Film.objects.filter(pk=film.pk).update(**fields)


def addresses_on_page(client, film):
    return re.findall(r'<img src="([^"]*)" alt="" loading', client.get(film.get_absolute_url()).text)


def fetched(client, film):
    client.get(f"/films/{film.pk}/poster/")
    finish_downloads()
    return client.get(f"/films/{film.pk}/poster/")


def is_poster(reply):
    return reply["Content-Type"] == "image/webp"


def test_a_poster_is_fetched_once_while_nobody_waits(client, film, host):
    SiteOptions.objects.create(contact="operator@example.org")
    host.is_answering.clear()
    (address,) = addresses_on_page(client, film)
    for _ in range(3):
        waiting = client.get(address)
        assert (waiting.status_code, waiting["Cache-Control"]) == (202, "private, no-store")
    host.is_answering.set()
    finish_downloads()
    reply = client.get(address)
    assert Image.open(BytesIO(reply.content)).size == (400, 600)
    assert reply["Cache-Control"] == "private, max-age=2592000, immutable"
    assert "https:" not in reply["Content-Security-Policy"]
    ((_, headers),) = host.requests
    assert "(operator@example.org)" in headers["User-Agent"]
    change(film, poster_url=f"{host.url}/b.jpg")
    assert addresses_on_page(client, film) != [address]


def test_a_lost_cache_fills_again(client, film, settings):
    assert is_poster(fetched(client, film))
    shutil.rmtree(settings.DATA_DIR / "posters")
    assert is_poster(fetched(client, film))


def test_a_host_that_the_operator_has_not_named_gets_no_request(client, film, host, settings):
    settings.POSTER_HOSTS = []
    assert not is_poster(fetched(client, film))
    assert host.requests == []


def test_wikipedias_posters_show_only_while_the_operator_chooses(staff, film, host):
    options = "/admin/recommender/siteoptions/"
    change(film, poster_url="", wikipedia_poster=f"{host.url}/a.jpg")
    assert "gives you no rights" in staff.get(options).text
    assert not is_poster(fetched(staff, film))
    assert addresses_on_page(staff, film) == host.requests == []
    staff.post(options, {"fewest_sitelinks": 3, "shows_wikipedia_posters": "on"})
    assert addresses_on_page(staff, film)
    assert is_poster(fetched(staff, film))
    staff.post(options, {"fewest_sitelinks": 3})
    assert not is_poster(fetched(staff, film))


@pytest.mark.parametrize("status", [Film.Status.PROPOSED, Film.Status.PRIVATE])
def test_a_poster_is_as_private_as_its_film(signed_in, ada, film, status):
    change(film, status=status)
    film.added_by.add(ada)
    reply = fetched(signed_in, film)
    assert is_poster(reply)
    assert "Cookie" in reply["Vary"]
    other = Client()
    assert fetched(other, film).status_code == 404
    other.force_login(make_member("other"))
    assert fetched(other, film).status_code == 404


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [((500, {}, b""), 600), ((200, {}, b"<html>"), 86400), ((429, {"Retry-After": 3000}, b""), 3000)],
)
def test_a_failure_is_tried_again_only_later(client, film, host, monkeypatch, reply, seconds):
    host.replies["/a.jpg"] = reply
    started = time.time()
    assert fetched(client, film).status_code == 200
    ended = time.time()
    host.replies["/a.jpg"] = (200, {}, picture())
    monkeypatch.setattr(time, "time", lambda: max(ended, started + seconds - 1))
    assert not is_poster(fetched(client, film))
    assert len(host.requests) == 1
    monkeypatch.setattr(time, "time", lambda: ended + seconds + 1)
    assert is_poster(fetched(client, film))


def test_a_busy_host_is_sent_no_more_than_the_requests_already_made(host):
    host.is_answering.clear()
    for number in range(20):
        host.replies[f"/{number}"] = (429, {}, b"")
        downloads.fetch_soon(f"{host.url}/{number}", contact="")
    host.is_answering.set()
    finish_downloads()
    assert len(host.requests) in (1, 2)


def test_the_cache_keeps_to_its_limit_and_keeps_what_is_shown(settings):
    settings.POSTER_CACHE_MB = 1
    store.save("shown", b"x")
    for number in range(300):
        store.save(str(number), b"x" * 10_000)
        assert store.read("shown")
    assert 900_000 < sum(path.stat().st_size for path in settings.DATA_DIR.rglob("*.webp")) <= 1_000_000
