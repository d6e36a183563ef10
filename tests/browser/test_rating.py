import pytest
from playwright.sync_api import expect

from recommender.models import Rating
from tests.browser import steps


@pytest.fixture(autouse=True)
def open_site(settings, live_server, films):
    settings.SIGNUP = "open"


def test_a_first_visit_on_a_phone(new_page):
    page = new_page(viewport=steps.PHONE)
    steps.sign_up(page, "cy")
    unseen = steps.shown(page)[0]
    page.get_by_role("button", name="Haven’t seen it").first.click()
    expect(page.locator(f"[data-film='{unseen}']")).to_have_count(0)
    for _ in range(5):
        steps.rate(page.locator(".card").first, 5)
    assert steps.fits_the_screen(page)
    page.get_by_role("link", name="See your top 10").click()
    expect(steps.top_cards(page)).to_have_count(10)

    card, before = page.locator(".card").nth(6), steps.shown(page)
    card.locator(".stars").evaluate("stars => stars.scrollIntoView({block: 'center'})")
    place = page.evaluate("scrollY")
    steps.rate(card, 3.5)
    assert before[6] not in steps.shown(page)
    assert len(steps.shown(page)) == 10
    assert abs(page.evaluate("scrollY") - place) < 5 < place

    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert sorted(steps.shown(page)) == sorted(before)


def test_stars_by_keyboard(page, films):
    steps.sign_up(page, "cy")
    page.goto(films["Horror A"].get_absolute_url())
    page.locator("#yours-dismissed").focus()
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#yours [aria-pressed=true]").first).to_be_focused()
    assert Rating.objects.get(user__username="cy").stars == 3.5


def test_rating_without_javascript(new_page):
    page = new_page(java_script_enabled=False)
    steps.sign_up(page, "cy")
    steps.rate(page.locator(".card").nth(2), 2)
    assert Rating.objects.get(user__username="cy").stars == 2


def test_the_api_browser_needs_nothing_from_elsewhere(page):
    page.goto("/api/docs/")
    page.get_by_text("/api/v1/me/recommendations/").first.click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
