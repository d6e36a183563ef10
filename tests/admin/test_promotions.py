"""No way into an account that plain staff may have outlives its promotion."""

import re
from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.test import Client

from recommender.models import Feed, ProviderLink, User
from recommender.services.accounts import feeds, first_administrator, members, tokens
from tests.support.fixtures import make_member
from tests.support.forms import as_sent
from tests.support.site import PASSWORD

USERS = "/admin/recommender/user"
KNOWN = "known-to-the-clerk"
NEW_PASSWORD = {"password1": KNOWN, "password2": KNOWN, "usable_password": "true"}


@pytest.fixture
def clerk(db):
    browser = Client()
    browser.force_login(make_member("clerk", is_staff=True))
    return browser


def ada_now():
    return User.objects.get(username="ada")


def link_on(page):
    return re.search(r"/reset/[\w-]+/[\w-]+/", page.text)[0]


def make_link(browser):
    chosen = {"action": "make_reset_links", "_selected_action": ada_now().pk}
    return link_on(browser.post(f"{USERS}/", chosen))


def use(link, browser=None, password=KNOWN):
    """Whether the link set the password."""
    browser = browser or Client()
    form = browser.get(link).get("Location", link)
    browser.post(form, {"new_password1": password, "new_password2": password})
    return ada_now().check_password(password)


def edit(browser, **changes):
    page = f"{USERS}/{ada_now().pk}/change/"
    return browser.post(page, as_sent(browser.get(page)) | changes)


def set_password(browser):
    browser.post(f"{USERS}/{ada_now().pk}/password/", NEW_PASSWORD)


def add_afresh(browser):
    ada_now().delete()
    browser.post(f"{USERS}/add/", {"username": "ada", **NEW_PASSWORD})


WAYS_IN = {
    "link": lambda browser: use(make_link(browser)),
    "password": set_password,
    "email": lambda browser: edit(browser, email="clerk@example.org"),
    "account": add_afresh,
}


@pytest.mark.parametrize("rank", ["is_staff", "is_superuser"])
def test_an_unused_link_ends_and_their_own_password_stays(staff, clerk, ada, rank):
    link, opened = make_link(clerk), Client()
    form = opened.get(link).url
    assert edit(staff, **{rank: "on"}).status_code == 302
    assert not use(link)
    assert not use(form, opened)
    assert ada_now().check_password(PASSWORD)


def test_anyones_link_ends_when_staff_become_a_superuser(staff, ada):
    edit(staff, is_staff="on")
    link = make_link(staff)
    edit(staff, is_superuser="on")
    assert not use(link)
    assert use(make_link(staff))


@pytest.mark.parametrize("way", WAYS_IN)
def test_promotion_ends_every_way_in_that_plain_staff_may_have(staff, clerk, ada, client, way):
    WAYS_IN[way](clerk)
    inside = ada_now()
    members.set_email(inside, "clerk@example.org")
    token, mailed = tokens.create_token(inside), members.reset_path(inside)
    feeds.renew_feed(inside)
    ProviderLink.objects.create(user=inside, issuer="https://id.example.org", subject="clerk")
    client.force_login(inside)
    assert "promoting it ends" in staff.get(f"{USERS}/{inside.pk}/change/").text

    page = edit(staff, is_staff="on", is_superuser="on")
    assert (ada_now().is_superuser, ada_now().has_usable_password(), ada_now().email) == (True, False, "")
    assert client.get("/admin/").status_code == 302
    assert (tokens.look_up(token), Feed.objects.count(), ProviderLink.objects.count()) == (None, 0, 0)
    assert not use(mailed)
    assert use(link_on(page), password="only-ada-knows-it")


@pytest.mark.parametrize("way", WAYS_IN)
def test_what_a_superuser_did_lasts(staff, ada, way):
    WAYS_IN[way](staff)
    before = ada_now()
    edit(staff, is_staff="on")
    assert (ada_now().is_staff, ada_now().password, ada_now().email) == (True, before.password, before.email)


def test_an_address_that_is_given_with_the_promotion_stays(staff, clerk, ada):
    set_password(clerk)
    edit(staff, is_staff="on", email="ada@example.org")
    assert ada_now().email == "ada@example.org"


@pytest.mark.parametrize(
    "add", [tokens.create_token, feeds.renew_feed, lambda user: members.set_password(user, KNOWN)]
)
def test_a_request_that_was_under_way_adds_no_way_in(staff, clerk, ada, add):
    set_password(clerk)
    as_it_was_read = ada_now()
    edit(staff, is_staff="on")
    with pytest.raises(PermissionDenied):
        add(as_it_was_read)


def test_the_set_up_link_promotes_by_the_same_rule(clerk, ada, client):
    set_password(clerk)
    client.force_login(ada_now())
    answer = client.post(first_administrator.new_link())
    assert not ada_now().has_usable_password()
    assert use(answer.url, password="only-ada-knows-it")


@pytest.mark.parametrize("way", ["password", "email", "account"])
def test_an_upgrade_finds_exposed_accounts_in_the_admins_log(staff, clerk, ada, way):
    WAYS_IN[way](clerk)
    staff.post(f"{USERS}/add/", {"username": "ben", **NEW_PASSWORD})
    clerk.post(f"{USERS}/{make_member('cy').pk}/change/", {"username": "cy", "age_limit": 12})
    User.objects.update(is_exposed=False)
    import_module("recommender.migrations.0020_exposed_accounts").find_exposed(apps, None)
    assert User.objects.get(is_exposed=True) == ada_now()
