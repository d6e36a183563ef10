"""axe-core on every page that a member meets."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import get_resolver

from recommender.services.film_lists import entries, keeping
from recommender.services.histories import additions, marks
from tests.browser import steps
from tests.security.test_every_route import address, rule_for
from tests.support.connections import set_up
from tests.support.fixtures import import_text, make_member
from tests.support.household import group_of
from tests.support.letterboxd_zip import letterboxd_zip
from tests.support.routes import routes

NOWHERE = "http://127.0.0.1:1"
NOT_OURS = ("admin/", "api/", "healthz", "readyz", "my/export/")
QUERIES = [
    "/films/?q=scary+like+horror+b",
    "/people/?name=Director+1+of+horror",
    "/my/diary/?year=2024&month=3",
    "/tonight/?companion=ben",
    "/films/?sort=newest&page=2",
]


@pytest.mark.parametrize(
    "screen",
    [{"color_scheme": "dark", "viewport": {"width": 1200, "height": 800}}, {"viewport": steps.PHONE}],
    ids=["dark", "phone"],
)
def test_every_page(live_server, signed_in, ada, detailed, new_page, screen):
    set_up(media_server_url=NOWHERE, plex_url=NOWHERE, allows_letterboxd=True)
    report, film = import_text(ada, letterboxd_zip(), "export.zip"), detailed["Horror A"]
    for kind, title in [("watchlist", "Comedy C"), ("dismissed", "Comedy D")]:
        marks.set_mark(ada, detailed[title], kind)
    marks.rest(ada, detailed["Comedy E"])
    ids = {"film_id": film.pk, "import_id": report.pk, "row_id": report.rows.first().pk}
    ids |= {"group_id": group_of(ada, make_member("ben")).pk, "viewing_id": ada.viewings.first().pk}
    film_list = keeping.make_list(ada, "Frights", "For October. " * 30, ada.watch_groups.get())
    for title in ("Horror A", "Horror B"):
        entries.add_film(ada, film_list.pk, detailed[title])
    film_list.entries.filter(film=film).update(note="The first of its kind.")
    ids["list_id"] = film_list.pk
    paths = [*QUERIES, f"/films/{additions.add_film(ada, title='Rare', year=2020).pk}/correct/"]
    for route in routes(get_resolver().url_patterns):
        if not route.startswith(NOT_OURS) and rule_for(route) != "staff":
            try:
                reply = signed_in.get(path := address(route, ids))
            except KeyError:  # It takes a secret, or only a POST.
                continue
            if reply.status_code == 200 and reply["Content-Type"].startswith("text/html"):
                paths.append(path)
    assert len(paths) > 35

    page, faults = new_page(**screen), set()
    page.context.add_cookies(
        [{"name": "sessionid", "value": signed_in.session.session_key, "url": live_server.url}]
    )
    for path in paths:
        page.goto(path)
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        found = (
            Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        )
        faults |= {(path, rule["id"], rule["nodes"][0]["html"][:120]) for rule in found}
        if not steps.fits_the_screen(page):
            faults.add((path, "too wide", ""))
        if page.locator(".marks").evaluate_all(
            "rows => rows.some(row => row.scrollWidth > row.clientWidth + 1)"
        ):
            faults.add((path, "buttons overflow their card", ""))
    assert not faults, "\n".join(map(str, sorted(faults)))


def test_the_site_can_be_installed(live_server, page):
    page.goto("/sign-in/")
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert (manifest["errors"], manifest["manifest"]["startUrl"]) == ([], f"{live_server.url}/")
    assert all(page.request.get(icon["url"]).ok for icon in manifest["manifest"]["icons"])
