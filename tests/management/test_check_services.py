from contextlib import suppress
from dataclasses import replace
from io import StringIO

from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recommender.services.errors import Refusal
from tests.support.connections import link, set_up


def checked():
    """What it prints, and whether it passed."""
    out = StringIO()
    with suppress(Refusal):
        call_command("check_services", stdout=out)
        return out.getvalue(), True
    return out.getvalue(), False


def test_it_says_what_works_by_reading_only(ada, jellyfin, plex, seerr):
    assert checked()[0].startswith("No outside service")
    for server in (jellyfin, plex):
        server.add_film("Heat", 1995, "tt0113277", rating="R", poster=True)
        link(ada, server)
    set_up(seerr_url=seerr.url, seerr_key=seerr.key)
    for server in (servers := (jellyfin, plex, plex.tv, seerr)):
        server.calls.clear()
    with CaptureQueriesContext(connection) as queries:
        printed, has_passed = checked()
    assert has_passed, printed
    assert printed.count("Films for ada: 1. With an id: 1. With an age: 1.\n  Posters can be read.") == 2
    assert "must sign in to Seerr once: ada." in printed
    assert {call.method for server in servers for call in server.calls} == {"GET"}
    assert [query for query in queries if not query["sql"].strip().startswith("SELECT")] == []
    assert not any(secret in printed for secret in [*jellyfin.tokens, *plex.tokens, seerr.key])


def test_it_goes_on_past_a_failure_and_names_each_cause(db, jellyfin, plex, seerr, settings):
    jellyfin.has_quick_connect, plex.fault, seerr.has_csrf_protection = False, "html", True
    set_up(media_server_url=jellyfin.url, plex_url=plex.url, seerr_url=seerr.url, seerr_key=seerr.key)
    set_up(allows_letterboxd=True, uses_sentence_model=True)
    settings.SENDS_EMAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", 1
    printed, has_passed = checked()
    failures = [line for line in printed.splitlines() if "FAILED" in line]
    causes = ["Quick Connect", "not answer as a Plex", "CSRF", "did not answer", "embed_films", "EMAIL_URL"]
    assert not has_passed
    assert all(cause in line for cause, line in zip(causes, failures, strict=True)), printed


def test_it_reads_the_sign_in_provider(db, provider, settings):
    settings.OIDC = provider.register("http://testserver")
    printed, has_passed = checked()
    assert has_passed, printed
    assert "publishes a key" in printed
    settings.OIDC = replace(settings.OIDC, issuer=f"{provider.url}/elsewhere")
    printed, has_passed = checked()
    assert not has_passed
    assert "Check RECSITE_OIDC_ISSUER" in printed
