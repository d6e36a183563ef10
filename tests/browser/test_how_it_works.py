from playwright.sync_api import expect

from tests.browser.steps import PHONE, fits_the_screen


def row(page, step, number):
    return page.locator(f"#step-{step} tbody tr").nth(number).locator("td")


def test_by_keyboard_on_a_phone(live_server, new_page):
    page = new_page(viewport=PHONE)
    page.goto("/how-it-works/")
    page.get_by_role("link", name="Six films, twelve users").press("Enter")
    expect(page.locator("#sum")).to_contain_text("(0.41 × 2 + 0.59 × 3) / (0.41 + 0.59) = 2.59")
    assert fits_the_screen(page)

    page.locator("#predict-r4-1").press("Enter")
    expect(page.locator("#sum")).to_contain_text("= 4.54")
    expect(page.locator("#predict-r4-1")).to_be_focused()
    expect(page.locator("#step-4 .used")).to_have_text(["0.47", "0.4"])
    expect(page.locator("#step-2 .used")).to_have_count(2)

    page.get_by_label("Rating: User 5, Dune").fill("1")
    page.keyboard.press("Tab")
    expect(row(page, 3, 3).nth(4)).to_have_text("1")
    expect(page.get_by_label("Rating: User 5, Emma")).to_be_focused()
    expect(page.locator("#sum")).to_contain_text("User 5, Brazil")
    expect(page.locator("#sum")).not_to_contain_text("= 4.54")

    page.get_by_label("Compare").press("ArrowUp")
    expect(page.locator("#step-4 .shape")).to_have_text("12 × 12")
    page.reload()
    expect(page.get_by_label("Rating: User 5, Dune")).to_have_value("1")
    assert fits_the_screen(page)


def test_without_javascript(live_server, new_page):
    page = new_page(java_script_enabled=False)
    page.goto("/how-it-works/?example=four-users")
    expect(row(page, 4, 0)).to_have_text(["1", "0.38", "0.32", "0"])
    page.get_by_label("Centring").select_option("rated")
    page.get_by_role("button", name="Update").click()
    expect(row(page, 4, 0)).to_have_text(["1", "0.09", "−0.56", "0"])
    page.locator("#predict-r0-2").click()
    expect(page.locator("#sum")).to_contain_text("User 1, Casino")
