import re

from playwright.sync_api import expect

from tests.browser import steps
from tests.support.fixtures import SAMPLES


def test_from_a_letterboxd_zip_to_a_joint_list_on_a_phone(site, latest_small, new_page):
    site.demo("--data", latest_small)
    page = new_page(base_url=site.url, viewport=steps.PHONE)
    steps.sign_up(page, "ada")
    page.get_by_role("link", name="Import your history").click()
    page.get_by_label("Your export").set_input_files(SAMPLES / "letterboxd-export.zip")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("button", name="Emma (1996)")).to_have_count(2, timeout=60_000)
    assert steps.fits_the_screen(page)
    page.get_by_role("button", name="Emma (1996)").first.click()
    expect(page.get_by_text("The Quiet Bay Ferry (2025)").first).to_be_visible()
    page.get_by_role("button", name="Add all my missing films").click()
    expect(page.get_by_role("link", name="Imported 12")).to_be_visible(timeout=60_000)

    page.get_by_role("link", name="See your top 10").click()
    page.get_by_text("Filter", exact=True).click()
    page.get_by_role("group", name="Any of these").get_by_text("Comedy").click()
    page.get_by_label("From year").fill("1990")
    page.get_by_label("To year").fill("1999")
    assert steps.fits_the_screen(page)
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".poster-year")).to_have_text([re.compile("199.")] * 10)

    before = steps.shown(page)
    page.locator(".card").nth(2).get_by_role("button", name="Not interested").click()
    expect(page.get_by_role("status")).to_contain_text("will not be recommended")
    assert (before[2] in steps.shown(page), len(steps.shown(page))) == (False, 10)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(f"[data-film='{before[2]}']")).to_be_visible()
    page.get_by_role("link", name="Show more").click()
    expect(page.locator(".poster-year")).to_have_text([re.compile("199.")] * 20)

    page.get_by_role("link", name="Together").click()
    page.get_by_role("button", name="Start a group").click()
    friend = new_page(base_url=site.url, viewport=steps.PHONE)
    steps.sign_up(friend, "bo")
    steps.rate(friend.locator(".card").first, 5)
    friend.goto(page.locator(".secret").inner_text())
    friend.get_by_role("button", name="Join").click()
    expect(steps.top_cards(friend)).to_have_count(10)
    expect(friend.locator(".reason, .predicted, .stars .lit")).to_have_count(0)
    page.reload()
    expect(page.get_by_text("For ada, bo.")).to_be_visible()
    assert steps.fits_the_screen(page)
