from uuid import UUID

import pytest

from recommender.sources import seerr as seerr_client
from recommender.sources.client import Refused, ServiceError
from recommender.sources.seerr import BadKey, Seerr

ADA = "ab" * 16


@pytest.fixture
def client(seerr):
    return Seerr(seerr.url, seerr.key)


def test_a_user_is_found_on_any_page_by_either_spelling_of_their_id(seerr, client, monkeypatch):
    monkeypatch.setattr(seerr_client, "USERS_A_PAGE", 2)
    seerr.users[seerr.add_user("cd" * 16)]["username"] = ADA
    ada = seerr.add_user(str(UUID(ADA)).upper())
    assert client.user_for(ADA) == ada
    assert client.user_for("ef" * 16) is None
    assert client.user_for("") is None  # The administrator has no Jellyfin id either.
    seerr.fault = "partial"
    with pytest.raises(ServiceError, match="did not list all"):
        client.user_for(ADA)


def test_a_request_is_the_members_own_and_may_be_repeated(seerr, client):
    ada = seerr.add_user(ADA)
    client.request_film(949, as_user=ada)
    client.request_film(949, as_user=ada)
    assert seerr.requests == [(ada, 949)]


def test_each_refusal_names_its_cause(seerr, client):
    seerr.blocklist.add(949)
    causes = {
        seerr.add_user(None, quota=0): "used up",
        seerr.add_user(None, may_request=False): "not allowed",
        seerr.add_user(None): "that film",
        99: "not allowed",
    }
    for user, cause in causes.items():
        with pytest.raises(Refused, match=cause):
            client.request_film(949, as_user=user)


def test_a_wrong_key_is_not_blamed_on_the_member(seerr):
    client = Seerr(seerr.url, "wrong")
    with pytest.raises(BadKey):
        client.user_for(ADA)
    with pytest.raises(BadKey):
        client.request_film(949, as_user=seerr.add_user(ADA))


@pytest.mark.parametrize("page", [None, [], {"results": None}, {"results": [], "pageInfo": 3}])
def test_an_odd_list_does_not_mean_that_there_is_no_such_user(seerr, client, page):
    seerr.replies["/user"] = 200, page
    with pytest.raises(ServiceError, match="could not be read"):
        client.user_for(ADA)
