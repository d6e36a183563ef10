import csv
import io

from playwright.sync_api import expect

from recommender.services import imports
from tests.browser import steps
from tests.support.fixtures import make_member
from tests.support.household import group_of
from tests.support.letterboxd_lists import list_file, zip_of
from tests.support.letterboxd_zip import letterboxd_zip

DESCRIPTION = 'For dark evenings, "in order".\n\nÇa fait peur.'
FRIGHTS = [
    ("Horror D", "1972", "Start here, then\nsleep."),
    ("Horror A", "1960", ""),
    ("Horror B", "1964", "Loud"),
]


def titles_on(page):
    return steps.top_cards(page).locator(".poster-title")


def downloaded_from(page):
    """The list's name and description, and each film's title, year and note."""
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    _, _, about, _, _, *films = csv.reader(io.StringIO(download.value.path().read_text()))
    return about[1], about[4], [(title, year, note) for _, title, year, _, note in films]


def test_from_a_letterboxd_zip_to_a_shared_list_to_tonight_and_out_again(
    live_server, client, ada, films, new_page
):
    def page_of(user):
        client.cookies.clear()
        client.force_login(user)
        page, session = new_page(viewport=steps.PHONE), client.session.session_key
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        return page

    ben = make_member("ben")
    group = group_of(ada, ben, leave_out_seen=True)
    adas, bens = page_of(ada), page_of(ben)
    # A film has one address throughout an export, and the history has this one for Horror A.
    frights = list_file("Frights", FRIGHTS, description=DESCRIPTION).replace("/HorrorA1960", "/H1960")
    lists = {"lists/frights.csv": frights, "lists/dust.csv": list_file("Dust", [("Western A", "1960")])}
    adas.goto("/my/imports/")
    upload = {
        "name": "letterboxd.zip",
        "mimeType": "application/zip",
        "buffer": zip_of(lists, letterboxd_zip()),
    }
    adas.get_by_label("Your export").set_input_files(upload)
    adas.get_by_role("button", name="Import", exact=True).click()
    adas.wait_for_url("**/my/imports/*/")
    imports.run_pending()

    adas.get_by_role("link", name="Lists", exact=True).click()
    expect(adas.locator(".film-lists > li")).to_have_count(2)
    adas.get_by_role("link", name="Frights").click()
    expect(adas.get_by_text("You have seen 1 of 3")).to_be_visible()
    adas.get_by_role("link", name="Share", exact=True).click()
    adas.get_by_role("button", name="Share with Film night").click()
    expect(adas.get_by_role("status")).to_contain_text("The list is shared")
    assert downloaded_from(adas) == ("Frights", DESCRIPTION, FRIGHTS)

    bens.goto("/films/?q=comedy+c")
    bens.get_by_role("link", name="Add to a list: Comedy C").click()
    bens.get_by_role("button", name="Frights", pressed=False).click()
    expect(bens.get_by_role("button", name="Frights", pressed=True)).to_be_visible()
    bens.get_by_role("link", name="Done").click()
    bens.wait_for_url("**/films/?q=comedy*#slot-1")
    bens.goto(f"/together/{group.pk}/")
    bens.get_by_role("link", name="Frights").click()
    expect(titles_on(bens)).to_have_text(["Horror D", "Horror A", "Horror B", "Comedy C"])
    expect(bens.get_by_text("You have seen 0 of 4")).to_be_visible()

    for page in (adas, bens):
        page.get_by_role("link", name="Choose for tonight").click()
        expect(page.get_by_text("From the list Frights")).to_be_visible()
        assert sorted(titles_on(page).all_inner_texts()) == ["Comedy C", "Horror B", "Horror D"]

    adas.go_back()
    added = ("Comedy C", "1968", "")
    assert downloaded_from(adas) == ("Frights", DESCRIPTION, [*FRIGHTS, added])
    adas.get_by_role("link", name="Reorder").click()
    adas.get_by_label("Place of Comedy C").fill("1")
    adas.keyboard.press("Enter")
    expect(adas.locator(".arranging .title").first).to_have_text("Comedy C (1968)")
    adas.get_by_role("link", name="Done").click()
    expect(steps.top_cards(adas).first).to_contain_text("Added by ben")
