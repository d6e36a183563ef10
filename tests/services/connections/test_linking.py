import logging
from datetime import timedelta

import pytest
from django.core import serializers
from django.utils import timezone

from recommender.models import Connection, Film, FilmClaim, LibraryItem, SignOut, SiteOptions
from recommender.services import connections
from recommender.services.accounts import members, preferences
from recommender.services.connections import credentials
from recommender.services.operations.sweep import due_tasks
from recommender.sources.media_servers import Jellyfin
from tests.support.connections import (
    library_of,
    link,
    marks_of,
    page_of,
    press,
    server_link,
    set_up,
    work,
    work_later,
)
from tests.support.fixtures import make_member

OPTIONS = "/admin/recommender/siteoptions/"


@pytest.fixture
def heat(jellyfin, ada):
    item = jellyfin.add_film("Heat", 1995, "tt0113277", rating="R")
    jellyfin.play("ada", item)
    return item


def test_a_member_links_by_a_code_and_no_page_calls_the_server(ada, jellyfin, heat):
    assert "no Jellyfin server" in press(ada, "link")
    set_up(media_server_url=jellyfin.url)
    assert "Asking for a code" in press(ada, "link")
    assert jellyfin.calls == []
    assert "call_services" in due_tasks()
    work()
    code = server_link(ada).code
    assert code in press(ada, "link")  # Pressing again keeps the code that they may be typing.
    work_later()
    assert server_link(ada).state == "linking"
    jellyfin.approve(code, "ada")
    work_later()
    assert "Linked as <strong>ada</strong>. Your library has 1 film." in page_of(ada)
    assert marks_of(ada) == {("Heat", "seen")}
    assert not {"call_services", "sync_connections"} & set(due_tasks())


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("late", "not approved in time"),
        ("expired", "code has expired"),
        ("off", "Quick Connect is turned off"),
    ],
)
def test_a_link_that_cannot_finish_says_why_and_can_be_tried_again(ada, jellyfin, trouble, words):
    set_up(media_server_url=jellyfin.url)
    press(ada, "link")
    work()
    if trouble == "late":
        Connection.objects.update(started_at=timezone.now() - timedelta(minutes=11))
    jellyfin.expire_codes()
    jellyfin.has_quick_connect = trouble != "off"
    work_later()
    assert words in page_of(ada)
    assert server_link(ada).credential == ""
    jellyfin.has_quick_connect = True
    link(ada, jellyfin)


def test_linking_outlasts_an_outage(ada, jellyfin):
    set_up(media_server_url=jellyfin.url)
    jellyfin.fault = "down"
    press(ada, "link")
    work()
    assert "did not answer. This site keeps trying." in page_of(ada)
    jellyfin.fault = None
    work_later()
    link(ada, jellyfin)
    assert "did not answer" not in page_of(ada)


def test_a_token_that_arrives_after_cancelling_is_revoked(ada, jellyfin, monkeypatch):
    set_up(media_server_url=jellyfin.url)
    press(ada, "link")
    work()
    jellyfin.approve(server_link(ada).code, "ada")
    finish_link = Jellyfin.finish_link

    def cancel_meanwhile(server, *arguments):
        press(ada, "cancel")
        return finish_link(server, *arguments)

    monkeypatch.setattr(Jellyfin, "finish_link", cancel_meanwhile)
    work_later()
    assert (jellyfin.tokens, ada.connections.count(), SignOut.objects.count()) == ({}, 0, 0)


@pytest.mark.parametrize("how", ["unlink", "leave", "turn off"])
def test_everything_of_a_link_goes_with_it(ada, jellyfin, how):
    jellyfin.add_film("Heat", 1995, "tt0113277", rating="R")
    link(ada, jellyfin)
    preferences.set_preferences(ada, only_library=True)
    ada.film_requests.create(film=Film.objects.get())
    if how == "leave":
        members.delete_account(ada)
    else:
        press(ada, "unlink") if how == "unlink" else set_up(media_server_url="")
        ada.refresh_from_db()
        assert not ada.only_library
        assert not ada.film_requests.exists()
    work()
    assert [
        model for model in (Connection, LibraryItem, Film, FilmClaim, SignOut) if model.objects.exists()
    ] == []
    assert bool(jellyfin.tokens) == (how == "turn off")  # An address that staff took away is not called.


def test_unlinking_keeps_what_was_imported_and_other_members_libraries(ada, jellyfin, heat):
    bob = make_member("bob")
    link(ada, jellyfin)
    link(bob, jellyfin)
    press(ada, "unlink")
    assert (marks_of(ada), library_of(bob), Film.objects.get().age) == ({("Heat", "seen")}, ["Heat"], 17)
    press(bob, "unlink")
    assert Film.objects.get().age is None


def test_a_token_is_forgotten_even_if_it_cannot_be_revoked(ada, jellyfin):
    link(ada, jellyfin)
    jellyfin.fault = "down"
    press(ada, "unlink")
    work()
    assert SignOut.objects.exists()
    work_later()
    work_later()
    assert not SignOut.objects.exists()


@pytest.mark.parametrize("change", ["address", "address, unannounced", "key", "revoked"])
def test_a_link_that_no_longer_holds_is_made_again_and_loses_nothing(ada, jellyfin, heat, settings, change):
    link(ada, jellyfin)
    jellyfin.calls.clear()
    if change == "address":
        set_up(media_server_url=f"{jellyfin.url}/moved")
    elif change == "address, unannounced":
        SiteOptions.objects.update(media_server_url=f"{jellyfin.url}/moved")
    elif change == "key":
        settings.SECRET_KEY += "new"
    else:
        jellyfin.tokens.clear()
    work_later()
    work_later()
    assert bool(jellyfin.calls) == (change == "revoked")
    assert "link your account again" in page_of(ada)
    assert (server_link(ada).credential, library_of(ada)) == ("", ["Heat"])
    press(ada, "link")
    press(ada, "cancel")
    link(ada, jellyfin)
    assert ada.imports.count() == 1


def test_linking_another_account_starts_afresh(ada, jellyfin):
    jellyfin.add_film("Heat", 1995, "tt0113277", only_for="ada")
    link(ada, jellyfin)
    jellyfin.tokens.clear()
    work_later()
    link(ada, jellyfin, "guest")
    assert (library_of(ada), server_link(ada).problem) == ([], "")


def test_no_credential_is_stored_plain_shown_or_logged(ada, staff, jellyfin, seerr, heat, caplog):
    caplog.set_level(logging.DEBUG)
    link(ada, jellyfin)
    form = {"fewest_sitelinks": 3, "media_server_url": jellyfin.url, "seerr_url": seerr.url}
    shown = staff.post(OPTIONS, form | {"new_seerr_key": seerr.key, "fewest_sitelinks": "x"}).text
    staff.post(OPTIONS, form | {"new_seerr_key": seerr.key})
    secrets = [
        *jellyfin.tokens,
        seerr.key,
        *(call.query["secret"] for call in jellyfin.calls if "secret" in call.query),
    ]
    for fault in ("broken", "html", "cut", "redirect", "down"):
        jellyfin.fault = fault
        work_later()
        shown += page_of(ada) + staff.get("/admin/status/").text + staff.get(OPTIONS).text
    stored = serializers.serialize("json", [server_link(ada), SiteOptions.current()])
    assert len(secrets) == 3
    assert [secret for secret in secrets if secret in shown + stored + caplog.text] == []
    assert server_link(ada).credential not in shown


def test_staff_give_seerrs_key_once_for_each_address(staff):
    def save(**fields):
        form = {"fewest_sitelinks": 3, "media_server_url": "http://media:8096/", "seerr_url": "http://seerr/"}
        return staff.post(OPTIONS, form | fields).text

    assert "Give the key for this address" in save()
    assert "only plain letters" in save(new_seerr_key="a key")
    assert "so give that too" in save(new_seerr_key="key", media_server_url="")
    assert "with no password" in save(new_seerr_key="key", media_server_url="http://me:secret@media")
    save(new_seerr_key=" key ")
    save()
    options = SiteOptions.current()
    assert (options.media_server_url, options.seerr_url) == ("http://media:8096", "http://seerr")
    assert credentials.decrypt(options.seerr_key, "http://seerr") == "key"
    assert not credentials.is_readable(options.seerr_key, "http://elsewhere")
    assert "Give the key for this address" in save(seerr_url="http://elsewhere")
    save(seerr_url="")
    assert SiteOptions.current().seerr_key == ""
    assert not connections.has_calls()
