"""OpenID Connect in a browser, which enforces the Content-Security-Policy and cookies' paths."""

from playwright.sync_api import expect

from tests.browser.steps import PHONE, fits_the_screen
from tests.support.site import PASSWORD


def test_from_an_invitation_to_relinking_under_a_subpath(site, provider, new_page):
    home = f"http://localhost:{site.port}/films"  # To the browser, 127.0.0.1 is then another site.
    client = provider.register(home)
    site.env |= {
        "RECSITE_PUBLIC_URL": home,
        "RECSITE_OIDC_ISSUER": client.issuer,
        "RECSITE_OIDC_CLIENT_ID": client.client_id,
        "RECSITE_OIDC_CLIENT_SECRET": client.client_secret,
        "RECSITE_OIDC_NAME": client.name,
    }
    site.serve()
    invitation = site.python(
        "from recommender.services.accounts.members import *; print(invite(Invitation()))"
    )
    page = new_page(viewport=PHONE)
    # The provider's page names a stylesheet on the internet, and has no icon.
    page.route("**/pico.min.css", lambda route: route.fulfill(content_type="text/css", body=""))
    page.route("**/favicon.ico", lambda route: route.fulfill(body=""))

    def press(name):
        assert fits_the_screen(page)
        page.get_by_role("main").locator("a, button").get_by_text(name, exact=True).click()

    def sign_in_there():
        page.get_by_placeholder("sub").fill("grace@example.org")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.wait_for_url(f"{home}/**")

    page.goto(f"http://localhost:{site.port}{invitation}")
    press("Sign up with Homelab")
    sign_in_there()
    expect(page.get_by_label("Username")).to_have_value("grace")
    press("Sign up")
    page.wait_for_url(f"{home}/welcome/")

    page.goto(f"{home}/account/")
    press("Set a password")
    press("Confirm with Homelab")
    sign_in_there()
    page.locator("[name=new_password1]").fill(PASSWORD)
    page.locator("[name=new_password2]").fill(PASSWORD)
    press("Save")
    press("Unlink")
    page.get_by_label("Your password").fill(PASSWORD)
    press("Unlink")
    press("Link Homelab")
    page.get_by_label("Your password").fill(PASSWORD)
    press("Continue to Homelab")
    sign_in_there()
    expect(page.get_by_role("status")).to_contain_text("You can now sign in with Homelab.")

    press("Sign out")
    page.goto(f"{home}/account/")
    press("Sign in with Homelab")
    sign_in_there()
    expect(page.get_by_role("heading", name="grace")).to_be_visible()
    assert "code=" not in site.logs
