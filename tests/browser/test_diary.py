from playwright.sync_api import expect

from recommender.services import imports
from tests.browser import steps
from tests.support.letterboxd_zip import DIARY, diary_in, letterboxd_zip


def test_a_letterboxd_zip_goes_to_the_diary_and_out_again_unchanged(settings, live_server, films, new_page):
    settings.SIGNUP = "open"
    page = new_page(viewport=steps.PHONE)
    steps.sign_up(page, "cy")
    page.goto("/my/imports/")
    upload = {"name": "letterboxd.zip", "mimeType": "application/zip", "buffer": letterboxd_zip()}
    page.get_by_label("Your export").set_input_files(upload)
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**/my/imports/*/")
    imports.run_pending()

    page.get_by_role("link", name="Diary", exact=True).click()
    page.get_by_role("link", name="March 2024", exact=True).click()
    expect(page.locator(".viewing .title")).to_have_text(["Comedy B", "Horror A", "Horror A"])
    expect(page.locator(".note").last).to_contain_text('Better than I "remembered"')
    assert steps.fits_the_screen(page)

    page.get_by_role("link", name="Comedy B", exact=True).click()
    page.get_by_text("Log another viewing").click()
    page.get_by_label("Note, for you alone").fill("By mistake.")
    page.locator("#yours-watchlist").click()
    expect(page.get_by_role("status")).to_contain_text("is on your watchlist")
    page.get_by_role("button", name="Add to my diary").click()
    page.locator(".viewing", has_text="By mistake.").get_by_role("link", name="Edit").click()
    page.get_by_role("button", name="Remove this viewing").click()
    expect(page.locator(".viewing")).to_have_count(1)

    page.goto("/my/imports/")
    with page.expect_download() as download:
        page.locator("[href$='/export/letterboxd/']").click()
    assert diary_in(download.value.path().read_text()) == sorted(DIARY)
