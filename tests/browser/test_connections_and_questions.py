from playwright.sync_api import expect

from recommender.services import connections
from tests.browser.steps import PHONE, fits_the_screen
from tests.support.connections import browser_of, link, press, set_up, work
from tests.support.fixtures import add_films, make_member
from tests.support.household import group_of


def page_as(user, new_page, live_server, **options):
    page = new_page(viewport=PHONE, **options)
    cookies = browser_of(user).cookies.values()
    page.context.add_cookies(
        [{"name": each.key, "value": each.value, "url": live_server.url} for each in cookies]
    )
    return page


def test_unlink_remove_and_leave_ask_first_without_scripts(new_page, live_server, jellyfin):
    ada = make_member("ada")
    jellyfin.add_film("Our wedding", 2003)
    link(ada, jellyfin)
    group = group_of(ada, make_member("ben"), make_member("cy"))
    page = page_as(ada, new_page, live_server, java_script_enabled=False)
    for path, name, rows in [
        ("/account/connections/", "Unlink", ada.connections),
        (f"/together/{group.pk}/", "Remove ben", group.members),
        (f"/together/{group.pk}/", "Leave the group", group.members),
    ]:
        before = rows.count()
        button = page.get_by_role("button", name=name, exact=True)
        page.goto(path)
        button.click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("?")
        assert fits_the_screen(page)
        page.get_by_role("link", name="Cancel").click()
        button.click()
        expect(page.get_by_role("link", name="Cancel")).to_be_visible()
        assert rows.count() == before
        button.click()
        expect(page.get_by_role("link", name="Cancel")).to_have_count(0)
        assert rows.count() == before - 1


def test_the_requests_panel_follows_a_request_until_its_film_arrives(new_page, live_server, jellyfin, seerr):
    ada = make_member("ada")
    link(ada, jellyfin)
    set_up(seerr_url=seerr.url, seerr_key=seerr.key)
    seerr.add_user(jellyfin.users["ada"])
    connections.request_film(ada, add_films(("Heat", 1995, (), (), "tt0113277", 949))[0])
    page = page_as(ada, new_page, live_server)
    state = page.locator("#requests .request-state")
    page.goto("/account/connections/")
    expect(state).to_have_text("Waiting")
    work()
    expect(state).to_have_text("Sent")
    jellyfin.add_film("Heat", 1995, tmdb_id=949)
    press(ada, "sync")
    page.reload()
    work()
    expect(state).to_have_count(0)
    expect(page.get_by_role("heading", name="Requests")).to_have_count(1)
