"""Forms sent twice by a real browser, with and without JavaScript."""

import re
from threading import Barrier

import pytest
from django.core.signals import request_started
from playwright.sync_api import expect

from recommender.http.repeats import SHOWN_ONCE
from recommender.models import ApiToken, Film, Group, Import, Invitation, User
from recommender.services import groups
from recommender.services.accounts import feeds, members, tokens
from tests.browser.steps import PHONE, fits_the_screen
from tests.support.fixtures import make_member
from tests.support.site import PASSWORD


@pytest.fixture(params=[True, False], ids=["scripts", "no scripts"])
def page(request, new_page, live_server):
    return new_page(java_script_enabled=request.param, viewport=PHONE)


def double_click(page, name, *, leads_to):
    """The server holds the first request until the second comes, and then runs both at once."""
    both = Barrier(2, timeout=10)

    def hold(environ, **_):
        if environ["REQUEST_METHOD"] == "POST":
            both.wait()

    button = page.get_by_role("button", name=name, exact=True)
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    request_started.connect(hold)
    try:
        page.mouse.dblclick(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=250)
        expect(page).to_have_url(re.compile(leads_to))
    finally:
        request_started.disconnect(hold)


def fill_in_sign_up(page):
    page.get_by_label("Username").fill("cy")
    page.locator("[name=password1]").fill(PASSWORD)
    page.locator("[name=password2]").fill(PASSWORD)


def sign_in(page, user):
    page.goto("/sign-in/")
    page.get_by_label("Username").fill(user.username)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("link", name="Account")).to_be_visible()


def test_double_clicks_make_one_account_group_film_and_import(new_page, live_server):
    page = new_page(java_script_enabled=False, viewport=PHONE)  # site.js would drop the second click.
    page.goto(members.invite(Invitation()))
    fill_in_sign_up(page)
    double_click(page, "Sign up", leads_to="/welcome/")
    page.goto("/together/")
    double_click(page, "Start a group", leads_to=r"/together/\d+/")
    page.goto("/films/add/?title=Home Movie (2001)")
    double_click(page, "Add it", leads_to=r"/films/\d+/")
    page.goto("/my/imports/")
    file = {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Title,Rating\nHeat,4.5\n"}
    page.get_by_label("Your export").set_input_files(file)
    double_click(page, "Import", leads_to=r"/imports/\d+/")
    assert [model.objects.count() for model in (User, Group, Film, Import)] == [1, 1, 1, 1]


def test_reloading_a_new_secret_makes_no_other(page):
    boss = make_member("boss", is_staff=True)
    sign_in(page, boss)
    shown = []
    for path, button in [
        ("/account/feed/", "Make a new address"),
        ("/account/", "Create a token"),
        ("/admin/recommender/invitation/add/", "Save"),
    ]:
        page.goto(path)
        page.get_by_role("button", name=button, exact=True).click()
        secret = page.locator("code.secret, td code")
        shown.append(secret.inner_text())
        page.reload()
        expect(page.get_by_text(SHOWN_ONCE)).to_be_visible()
    assert feeds.owner_of(shown[0].split("/")[-2]) == boss
    assert (ApiToken.objects.count(), Invitation.objects.count()) == (1, 1)


def test_a_groups_link_survives_signing_up_from_the_header(new_page, live_server, settings):
    settings.SIGNUP, page = "open", new_page(viewport=PHONE)
    group = groups.start_group(make_member("ada"), "Friday")
    page.goto(f"/together/join/{group.link}/")
    expect(page.get_by_role("heading")).to_have_text("ada invites you to “Friday”")
    assert fits_the_screen(page)
    page.get_by_role("navigation").get_by_role("link", name="Sign up").click()
    fill_in_sign_up(page)
    page.get_by_role("button", name="Sign up").click()
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_text("For ada, cy.")).to_be_visible()


def test_the_api_browser_takes_a_pasted_token(new_page, live_server):
    page = new_page()
    page.goto("/api/docs/")
    page.get_by_role("button", name="Authorize", exact=True).click()
    form = page.locator(".auth-container", has_text="Paste your token")
    form.get_by_role("textbox").fill(tokens.create_token(make_member("ada")))
    form.get_by_role("button", name="Apply credentials").click()
    form.get_by_role("button", name="Close").click()
    page.locator("#operations-me-me_retrieve .opblock-summary-control").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"username": "ada"')
