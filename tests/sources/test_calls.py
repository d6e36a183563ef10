"""What every client does when its service goes wrong, and the check that the stand-ins make."""

import pytest

from recommender.sources import calls
from recommender.sources.client import Refused, ServiceError
from recommender.sources.letterboxd import diary
from recommender.sources.media_servers import Account, Jellyfin
from recommender.sources.seerr import Seerr

SECRET = "s3cret"
CLIENTS = {
    "jellyfin": lambda url: Jellyfin(url).films(Account("ab" * 16, "ada", SECRET)),
    "seerr": lambda url: Seerr(url, SECRET).request_film(949, as_user=2),
    "letterboxd": lambda url: diary(url, "ada", "recsite"),
}
FAULTS = {"down": "did not answer", "slow": "in time", "broken": "500", "redirect": "redirects", "html": "."}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("service", CLIENTS)
def test_an_outage_is_worth_another_try_and_gives_nothing_away(request, service, fault):
    stand_in = request.getfixturevalue(service)
    stand_in.fault = fault
    if fault == "slow":
        request.getfixturevalue("impatient")
    with pytest.raises(ServiceError, match=FAULTS[fault]) as caught:
        CLIENTS[service](stand_in.url)
    assert not isinstance(caught.value, Refused)
    assert caught.value.__context__ is None
    assert SECRET not in repr(caught.value)
    assert len(stand_in.calls) == 1


def test_a_reply_that_is_cut_off_or_too_large_is_an_error(jellyfin, monkeypatch):
    jellyfin.fault = "cut"
    with pytest.raises(ServiceError, match="cut off"):
        Jellyfin(jellyfin.url).begin_link()
    jellyfin.fault = None
    monkeypatch.setattr(calls, "MOST_BYTES", 20)
    with pytest.raises(ServiceError, match="too large"):
        Jellyfin(jellyfin.url).begin_link()


def test_a_key_that_cannot_be_sent_is_not_quoted(seerr):
    with pytest.raises(ServiceError, match="cannot be used") as caught:
        Seerr(seerr.url, f"{SECRET}\nx").user_for("ab" * 16)
    assert caught.value.__context__ is None


@pytest.mark.parametrize("address", ["", "jellyfin:8096", "http://[", "http://127.0.0.1:port"])
def test_a_bad_address_is_named_as_the_cause(address):
    with pytest.raises(ServiceError, match="address"):
        Jellyfin(address).begin_link()


@pytest.mark.parametrize(
    ("method", "path", "content", "violation"),
    [
        ("GET", "/Films", {}, "no such operation"),
        ("GET", "/Items", {}, "needs Authorization"),
        ("GET", "/Items", {"query": {"page": 1}}, "no parameter page"),
        ("GET", "/Items", {"query": {"fields": "Genres,Plot"}}, "'Plot' is not one of"),
        ("GET", "/QuickConnect/Connect", {}, "secret is missing"),
        ("POST", "/Playlists", {"body": {"Name": "A", "Ids": ["1"]}}, "not a 'uuid'"),
        ("POST", "/Playlists", {"body": {"Name": "A", "Public": False}}, "'Public' was unexpected"),
    ],
)
def test_a_stand_in_notes_a_call_that_the_spec_forbids(jellyfin, method, path, content, violation):
    calls.Service("Jellyfin", jellyfin.url).call_api(method, path, {}, **content)
    assert violation in " ".join(jellyfin.violations)
    jellyfin.violations.clear()


def test_a_stand_in_notes_a_reply_that_the_spec_forbids(seerr):
    del seerr.users[1]["email"]
    Seerr(seerr.url, seerr.key).user_for("ab" * 16)
    assert "'email' is a required property" in seerr.violations.pop()
