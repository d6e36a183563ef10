import shutil

import pytest
from django.db import connections
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import require

# The first draws no window round each page, and so costs a third as much.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]

expect.set_options(timeout=15_000)


@pytest.fixture
def browser(monkeypatch):
    """One for each test: Playwright's event loop holds the thread, and must not outlive the test."""
    chromium = require(next(filter(None, map(shutil.which, PROGRAMS)), None), "Chromium is not on PATH")
    # Django takes the loop for async code, and would refuse queries.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser
        browser.close()
        connections.close_all()  # Those opened under the loop are out of reach once it ends.


@pytest.fixture
def browser_errors():
    """Console and page errors, which fail the test. One that expects some checks and clears this list."""
    errors = []
    yield errors
    assert not errors, "The browser reported errors:\n" + "\n".join(errors)


@pytest.fixture
def new_page(browser, browser_errors, request):
    """Opens a page with cookies of its own. Takes Playwright's options, such as `viewport`."""

    def note_error(message):
        if message.type == "error":
            browser_errors.append(f"{message.text} ({message.location['url']})")

    def new_page(**options):
        if "live_server" in request.fixturenames:
            options.setdefault("base_url", request.getfixturevalue("live_server").url)
        context = browser.new_context(**options)
        context.on("console", note_error)
        context.on("weberror", lambda failure: browser_errors.append(str(failure.error)))
        return context.new_page()

    return new_page


@pytest.fixture
def page(new_page):
    return new_page()
