"""Forms that are sent twice, one after the other or both at once."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from importlib import import_module
from threading import Barrier

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, connections
from django.db.migrations.loader import MigrationLoader
from django.test import Client
from django.utils import timezone

from recommender.http.repeats import SHOWN_ONCE
from recommender.models import ApiToken, Film, Group, Import, Invitation, Receipt, User
from recommender.services.accounts import feeds, members
from tests.support.fixtures import add_films, make_member, stars_of
from tests.support.site import PASSWORD

pytestmark = pytest.mark.django_db(transaction=True)
NEWCOMER = {"username": "cy", "password1": PASSWORD, "password2": PASSWORD}


def browser_of(user=None):
    browser = Client(enforce_csrf_checks=True)
    if user:
        browser.force_login(user)
    return browser


def form_on(browser, path, **fields):
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get(path).text)[1]
    return {"csrfmiddlewaretoken": token, **fields}


def at_once(*requests):
    """Each is (browser, path, form). Returns the replies."""
    barrier = Barrier(len(requests))

    def send(request):
        browser, path, form = request
        twin = browser_of()
        twin.cookies = deepcopy(browser.cookies)
        barrier.wait()
        try:
            return twin.post(path, deepcopy(form))
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(send, requests))


def secret_on(page):
    return re.search(r"\b[0-9a-f]{40}\b", page.text)[0]


@pytest.mark.parametrize(
    ("path", "fields", "model"),
    [
        ("/together/start/", {"name": "Friday"}, Group),
        ("/films/add/", {"title": "Home Movie", "year": 2001}, Film),
        ("/account/", {"name": "script"}, ApiToken),
        ("/admin/recommender/invitation/add/", {"note": "Cy"}, Invitation),
        ("/my/imports/", {"file": SimpleUploadedFile("a.csv", b"Title,Rating\nHeat,4.5\n")}, Import),
    ],
)
def test_two_at_once_make_one_thing(path, fields, model):
    browser = browser_of(make_member("boss", is_staff=True))
    first, second = at_once(*[(browser, path, form_on(browser, "/account/", **fields))] * 2)
    assert model.objects.count() == 1
    if model in (ApiToken, Invitation):  # One gets the page with the secret.
        assert {first.get("Location"), second.get("Location")} == {None, path}
    else:
        assert first["Location"] == second["Location"]


def test_both_sign_ups_are_signed_in_and_no_cookie_is_stored():
    browser, path = browser_of(), members.invite(Invitation())
    replies = at_once(*[(browser, path, form_on(browser, path, **NEWCOMER))] * 2)
    assert [reply["Location"] for reply in replies] == ["/welcome/"] * 2
    for reply in replies:
        assert reply.client.get("/account/").status_code == 200
        assert reply.cookies["sessionid"].value not in str(Receipt.objects.values().get())


@pytest.mark.parametrize("since", ["nothing", "signed out", "new password", "deactivated"])
def test_a_repeat_signs_in_only_while_the_first_sign_in_stands(ada, since):
    browser, twin = browser_of(), browser_of()
    form = form_on(browser, "/sign-in/", username="ada", password=PASSWORD)
    twin.cookies = deepcopy(browser.cookies)
    browser.post("/sign-in/", form)
    if since == "signed out":
        browser.post("/sign-out/", form_on(browser, "/account/"))
        assert not Receipt.objects.exclude(member_id=None).exists()
        return
    changes = {"new password": {"password": "another"}, "deactivated": {"is_active": False}}
    User.objects.update(**changes.get(since, {"is_active": True}))
    twin.post("/sign-in/", form)
    assert ("_auth_user_id" in twin.session) == (since == "nothing")


def test_a_second_click_may_bring_the_new_cookies_but_another_browser_gets_nothing():
    browser, other, path = browser_of(), browser_of(), members.invite(Invitation())
    form = form_on(browser, path, **NEWCOMER)
    other.get(path)
    assert [sender.post(path, form).status_code for sender in (browser, browser, other)] == [302, 302, 403]
    assert "sessionid" not in other.cookies


def test_a_reload_never_ends_the_feed_however_late(ada):
    browser, path = browser_of(ada), "/account/feed/"
    form = form_on(browser, path, do="renew")
    secret = secret_on(browser.post(path, form))
    assert secret not in f"{Receipt.objects.values().get()} {browser.cookies}"
    browser.post("/together/start/", form_on(browser, "/together/"))
    page = browser.post(path, form, follow=True).text
    assert "Your feed is on" in page
    assert SHOWN_ONCE in page
    assert secret not in page
    assert feeds.owner_of(secret) == ada


def test_a_secret_is_not_shown_again_after_signing_out(ada):
    browser = browser_of(ada)
    form = form_on(browser, "/account/")
    secret = secret_on(browser.post("/account/", form))
    browser.post("/sign-out/", form)
    assert secret not in browser.post("/account/", form, follow=True).text


def test_the_same_form_can_be_meant_again(ada):
    browser, (film,) = browser_of(ada), add_films(("Heat", 1995))
    for _ in range(2):
        browser.post("/together/start/", form_on(browser, "/together/"))
    form = form_on(browser, "/together/")
    for stars in (3, 4, 3):
        browser.post(f"/films/{film.pk}/rate/", form | {"rating": stars})
    assert (Group.objects.count(), stars_of(ada)) == (2, {"Heat": 3})


def test_a_refused_form_can_be_tried_again(ada, settings):
    settings.SIGNUP, browser = "open", browser_of()
    form = form_on(browser, "/sign-up/", **NEWCOMER | {"username": "ada"})
    assert browser.post("/sign-up/", form).status_code == 200
    ada.delete()
    assert browser.post("/sign-up/", form).status_code == 302


def test_two_people_cannot_take_one_name_at_once(settings):
    settings.SIGNUP = "open"
    at_once(*[_sign_up_as(name) for name in ("Émile", "émile")])
    assert User.objects.count() == 1


def _sign_up_as(name):
    browser = browser_of()
    return browser, "/sign-up/", form_on(browser, "/sign-up/", **NEWCOMER | {"username": name})


@pytest.mark.parametrize("route", ["change", "delete", "leave"])
def test_two_administrators_cannot_both_go_at_once(route):
    requests = []
    for name in ("ann", "ben"):
        user = make_member(name, is_staff=True, is_superuser=True)
        browser = browser_of(user)
        path = "/account/delete/" if route == "leave" else f"/admin/recommender/user/{user.pk}/{route}/"
        form = form_on(browser, "/account/", username=name, post="yes", password=PASSWORD)
        requests.append((browser, path, form))
    at_once(*requests)
    assert User.objects.administrators().count() == 1


def test_an_upgrade_keeps_the_receipts_of_pages_that_showed_a_secret():
    for state in ("working", "redirected", "shown", "erased"):
        Receipt.objects.create(key=state, state=state, expires_at=timezone.now())
    loader = MigrationLoader(connection)
    (name,) = [name for _, name in loader.disk_migrations if name.endswith("receipts_without_answers")]
    import_module(f"recommender.migrations.{name}").keep_shown(apps, connection.schema_editor())
    kept = Receipt.objects.filter(expires_at__gt=timezone.now())
    assert dict(kept.values_list("key", "state")) == {"shown": "shown", "erased": "shown"}
    assert Receipt.objects.count() == 2
