import os
import pty
from contextlib import suppress
from ipaddress import ip_address
from types import SimpleNamespace

import pytest

from devtools.processes import Process
from recommender.management.commands.demo import Command
from recommender.services.errors import Refusal
from tests.running.checks import assert_refused
from tests.support.grouplens import GroupLens
from tests.support.site import fetch, is_serving
from tests.support.wikimedia import Wikimedia

LOADED = "print(*Dataset.objects.values_list('kind', flat=True), ModelBuild.objects.count())"


@pytest.fixture
def mirror(site, empty_site, tmp_path):
    with GroupLens(tmp_path / "mirror") as mirror, Wikimedia() as wikimedia:
        for each in (site, empty_site):
            each.env |= mirror.settings | wikimedia.settings
        yield mirror


def demo_on_a_terminal(site, answer):
    """Returns what it showed."""
    keyboard, terminal = pty.openpty()
    command = [*site.program, "demo", "--port", site.port]
    site.processes.append(Process(command, env=site.env, stdin=terminal, stdout=terminal, stderr=terminal))
    os.close(terminal)
    os.write(keyboard, answer.encode())
    shown = b""
    with suppress(OSError):
        while b"is serving at" not in shown and (more := os.read(keyboard, 4096)):
            shown += more
    assert b"is serving at" in shown, shown.decode()
    assert is_serving(site.port)
    os.close(keyboard)
    return shown.decode()


def test_with_no_terminal_it_serves_the_sample_and_a_second_run_changes_nothing(empty_site, mirror):
    server = empty_site.demo()
    assert "simulated" in empty_site.get("/").text.lower()
    assert "/sign-up/administrator/" in server.log
    assert "invitation" not in server.log
    assert empty_site.python("print(User.objects.filter(is_staff=True).count())") == "0"
    assert server.stop() == 0
    assert mirror.asked == []

    empty_site.demo()
    assert empty_site.python(LOADED) == "sample 1"
    assert len(empty_site.member().recommendations()["results"]) == 10


def test_given_data_is_imported_into_a_site_that_has_films_but_only_once(site, tiny_set):
    site.python("Film.objects.create(title='Already Here')")
    site.demo("--data", tiny_set).stop()
    site.demo("--data", tiny_set)
    assert site.python(LOADED) == "movielens 1"


def test_data_that_is_missing_is_refused_rather_than_replaced(site, tmp_path):
    result = site.run("demo", "--port", site.port, "--data", tmp_path / "nowhere", check=False)
    assert_refused(result, "nowhere")


def test_a_terminal_is_offered_the_recommended_data_with_its_terms(site, mirror, tiny_set):
    mirror.publish("ml-32m", tiny_set)
    shown = demo_on_a_terminal(site, "y\nn\nn\n")
    assert "commercial use" in shown
    assert "CC BY-SA" in shown
    site.wait_until(lambda: "GroupLens" in site.get("/").text, "the real ratings")
    assert site.python("print(SiteOptions.current().follows_wikidata)") == "False"


def test_a_terminal_is_asked_for_a_contact_until_it_gives_a_usable_one(site, mirror):
    del site.env["RECSITE_CONTACT"]
    shown = demo_on_a_terminal(site, "n\ny\nme\nme@example.org\nn\nn\n")
    assert "200 requests a minute" in shown
    assert "Give an email or web address" in shown
    assert site.python("print(SiteOptions.current().wikimedia_contact)") == "me@example.org"


def test_a_clean_restart_does_not_use_up_a_downloads_last_try(site, mirror, tiny_set):
    mirror.publish("ml-32m", tiny_set)
    mirror.is_answering.clear()
    site.python("Upload.objects.create(name='ml-32m', is_download=True, is_whole=True, tries=2)")
    server = site.demo()
    site.wait_until(lambda: mirror.asked, "the download to begin")
    assert server.stop() == 0
    mirror.is_answering.set()
    site.demo()
    site.wait_until(lambda: "GroupLens" in site.get("/").text, "the real ratings")


def test_a_given_host_is_answered(site, tiny_set):
    server = site.start("demo", "--host", "127.0.0.2", "--port", site.port, "--data", tiny_set)
    server.wait_for(lambda: is_serving(site.port, "127.0.0.2"), "the site to answer", timeout=240)
    assert fetch(site.port, "/", host="127.0.0.2").status == 200


@pytest.mark.parametrize(
    ("ip", "given", "signup", "answers_any_name"),
    [
        ("127.0.0.1", {}, "open", False),
        ("::1", {}, "open", False),
        ("127.0.0.1", {"RECSITE_SIGNUP": "invite"}, "invite", False),
        ("192.0.2.1", {}, "invite", False),
        ("0.0.0.0", {}, "invite", True),
        ("0.0.0.0", {"ALLOWED_HOSTS": "films.example"}, "invite", False),
    ],
)
def test_defaults_follow_the_address(settings, monkeypatch, ip, given, signup, answers_any_name):
    settings.SIGNUP = "invite"
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    defaults = Command().defaults_for_visitors(SimpleNamespace(ip=ip_address(ip)))
    assert defaults.get("RECSITE_SIGNUP", "invite") == signup
    assert (defaults.get("ALLOWED_HOSTS") == "*") == answers_any_name


def test_a_site_that_sends_mail_must_name_its_hosts(settings):
    settings.SENDS_EMAIL = True
    with pytest.raises(Refusal, match="ALLOWED_HOSTS"):
        Command().defaults_for_visitors(SimpleNamespace(ip=ip_address("0.0.0.0"), host="0.0.0.0"))
