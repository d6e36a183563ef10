from datetime import timedelta

import pytest
from django.db.models import F

from recommender.models import Film, FilmRequest
from recommender.services import connections
from recommender.services.base import throttles
from recommender.sources.client import ServiceError
from recommender.sources.seerr import Seerr
from tests.support.connections import browser_of, check_of, link, page_of, set_up, work, work_later
from tests.support.fixtures import add_films, make_member
from tests.support.seerr import NOT_AT_TMDB, Request

BUTTON = 'aria-label="Request Heat"'


@pytest.fixture
def heat(ada, jellyfin, seerr):
    link(ada, jellyfin)
    set_up(seerr_url=seerr.url, seerr_key=seerr.key)
    return add_films(("Heat", 1995, (), (), "tt0113277", 949))[0]


def ask(user, film):
    path = film.get_absolute_url()
    return browser_of(user).post(f"{path}request/", {"next": path}, follow=True).text


def test_a_request_goes_once_in_the_members_name_until_the_film_arrives(ada, jellyfin, seerr, heat):
    seerr.add_user(jellyfin.add_user("bob"))
    her = seerr.add_user(jellyfin.users["ada"])
    assert BUTTON in page_of(ada, "/films/")
    ask(ada, heat)
    page = ask(ada, heat)
    assert "Request waiting" in page
    assert BUTTON not in page
    assert seerr.calls == []
    work()
    assert "requested Heat already" in ask(ada, heat)
    work_later()
    assert seerr.requests == [Request(her, 949)]
    assert [call.method for call in seerr.calls].count("POST") == 1
    jellyfin.add_film("Heat", 1995, tmdb_id=949)
    work_later()
    assert "in your library already" in ask(ada, heat)
    assert not ada.film_requests.exists()


def test_someone_whom_seerr_does_not_know_is_never_sent_as_its_administrator(ada, jellyfin, seerr, heat):
    ask(ada, heat)
    work()
    assert seerr.requests == []
    assert "Seerr does not know you yet" in page_of(ada, heat.get_absolute_url())
    her = seerr.add_user(jellyfin.users["ada"])
    ask(ada, heat)
    work()
    assert seerr.requests == [Request(her, 949)]


@pytest.mark.parametrize(
    ("limits", "words"), [({"quota": 0}, "used up"), ({"may_request": False}, "not allowed")]
)
def test_a_refusal_is_shown_with_its_reason(ada, jellyfin, seerr, heat, limits, words):
    seerr.add_user(jellyfin.users["ada"], **limits)
    ask(ada, heat)
    work()
    assert words in page_of(ada)
    assert (ada.film_requests.get().state, check_of("Seerr").advice) == ("refused", "")


@pytest.mark.parametrize(
    "fault", ["down", "slow", "broken", "html", "redirect", "cut", "refusing", "partial", "key"]
)
def test_a_fault_shows_and_the_requests_wait(ada, jellyfin, seerr, heat, request, settings, caplog, fault):
    her = seerr.add_user(jellyfin.users["ada"])
    ask(ada, heat)
    ask(ada, add_films(("Alien", 1979, (), (), "", 348))[0])
    secret_key = settings.SECRET_KEY
    if fault == "key":
        settings.SECRET_KEY += "new"
    if fault == "slow":
        request.getfixturevalue("impatient")
    seerr.fault = fault
    work()
    assert len(seerr.calls) <= 1
    assert not connections.has_calls()
    (problem,) = set(ada.film_requests.values_list("problem", flat=True))
    assert "Seerr" in problem
    assert problem.replace("'", "&#x27;") in page_of(ada)
    assert problem in check_of("Seerr").advice
    assert seerr.key not in caplog.text
    seerr.fault, settings.SECRET_KEY = None, secret_key
    work_later()
    assert seerr.requests == [Request(her, 949), Request(her, 348)]
    assert not check_of("Seerr").advice


def test_who_may_request_what(ada, jellyfin, heat, monkeypatch):
    bob, child = make_member("bob"), make_member("child", age_limit=8)
    link(child, jellyfin)
    assert BUTTON not in page_of(bob, "/films/")
    assert "Link your Jellyfin account first" in ask(bob, heat)
    assert browser_of(child).post(f"{heat.get_absolute_url()}request/").status_code == 302
    assert not child.film_requests.exists()
    Film.objects.update(tmdb_id=None)
    assert BUTTON not in page_of(ada, "/films/")
    assert "this one has none" in ask(ada, heat)
    Film.objects.update(tmdb_id=949)
    monkeypatch.setattr(throttles, "REQUEST_FILM", throttles.REQUEST_FILM._replace(attempts=0))
    assert "Too many attempts" in ask(ada, heat)
    set_up(seerr_url="")
    assert "takes no requests" in ask(ada, heat)


@pytest.mark.parametrize(("error", "state"), [(NOT_AT_TMDB, "refused"), ("read ECONNRESET", "waiting")])
def test_a_film_that_seerr_fails_on_holds_up_no_other(ada, jellyfin, seerr, heat, error, state):
    her = seerr.add_user(jellyfin.users["ada"])
    seerr.tmdb_errors[949] = error
    ask(ada, heat)
    ask(ada, add_films(("Alien", 1979, (), (), "", 348))[0])
    work()
    assert seerr.requests == [Request(her, 348)]
    assert ada.film_requests.get(film=heat).state == state
    assert ("TMDB no longer lists it" in page_of(ada)) == (state == "refused")
    FilmRequest.objects.update(asked_at=F("asked_at") - timedelta(days=1))
    work_later()
    assert ada.film_requests.get(film=heat).state == "refused"


def test_a_request_that_times_out_goes_behind_the_others(ada, jellyfin, seerr, heat, monkeypatch):
    her = seerr.add_user(jellyfin.users["ada"])
    request_film = Seerr.request_film

    def hang_on_heat(client, tmdb_id, as_user):
        if tmdb_id == 949:
            raise ServiceError("Seerr did not answer in time.")
        request_film(client, tmdb_id, as_user=as_user)

    monkeypatch.setattr(Seerr, "request_film", hang_on_heat)
    ask(ada, heat)
    ask(ada, add_films(("Alien", 1979, (), (), "", 348))[0])
    work()
    FilmRequest.objects.update(due_at=F("due_at") - timedelta(minutes=2))
    work()
    assert seerr.requests == [Request(her, 348)]
