import pytest

from recommender.models import Film


def test_the_browser_and_the_test_share_one_database(live_server, page):
    film = Film.objects.create(title="Harbour Story")
    assert page.goto(film.get_absolute_url()).ok
    assert "Harbour Story" in page.title()


@pytest.mark.parametrize(
    ("script", "reported"),
    [
        ("document.body.setAttribute('style', 'color: red')", "Content Security Policy"),
        ("setTimeout(() => { throw new Error('reel jammed') })", "reel jammed"),
    ],
)
def test_faults_in_a_page_are_noticed(live_server, page, browser_errors, script, reported):
    page.goto("/")
    assert not browser_errors
    with page.context.expect_event("weberror" if "throw" in script else "console"):
        page.evaluate(script)
    assert reported in browser_errors.pop()
