"""The query service closes, empties or freezes. Its successor here is a second stand-in."""

from datetime import timedelta

import pytest
from django.utils import timezone

from recommender.models import WikidataJob, WikidataState
from recommender.services.errors import Refusal
from recommender.services.operations import status
from recommender.services.wikidata import updates
from recommender.sources.wikidata import SUCCESSORS
from tests.support.catalogue_updates import MATRIX, RECENT, TODAY, age_everything, titles, update
from tests.support.wikimedia import Wikimedia

LONG_AGO = TODAY - timedelta(days=60)
NEWEST = {"title": "Yesterday", "released": TODAY - timedelta(days=1)}


@pytest.fixture
def successor(following, monkeypatch):
    with Wikimedia([MATRIX, RECENT, NEWEST]) as server:
        monkeypatch.setitem(SUCCESSORS, f"{following.url}/sparql", f"{server.url}/sparql")
        yield server


def close(server, status=410):
    server.faults["/sparql"] = [status] * 1000


def empty(server):
    server.store.clear()


def freeze(server):
    server.date_data(LONG_AGO)


def on_status():
    return next(check for check in status.checks() if check.name == "Wikidata")


def errors(caplog):
    return [record.getMessage() for record in caplog.records if record.levelname == "ERROR"]


def test_the_default_service_has_a_successor(site):
    del site.env["RECSITE_WIKIDATA_SPARQL_URL"]
    default = site.python("from django.conf import settings; print(settings.WIKIDATA_SPARQL_URL)")
    assert SUCCESSORS[default] == "https://query-next.wikidata.org/sparql"


def test_a_working_service_is_kept(following, successor):
    following.faults["/sparql"] = [502]
    update()
    assert successor.calls == []
    assert on_status() == ("Wikidata", "Up to date", "")


@pytest.mark.parametrize("spoil", [close, empty, freeze])
def test_the_site_moves_to_the_successor_and_stays(following, successor, spoil, caplog):
    spoil(following)
    update()
    assert titles() == {"The Matrix", "Last Month", "Yesterday"}
    assert f"now asks {successor.url}" in caplog.text
    assert (on_status(), errors(caplog)) == (("Wikidata", "Up to date", ""), [])
    following.calls.clear()
    age_everything()
    update()
    assert {path for path, _, _ in following.calls} == {"/wikipedia"}


def test_it_moves_back_if_the_successor_takes_the_old_name(following, successor):
    WikidataState.objects.create(pk=1, endpoint=f"{successor.url}/sparql")
    close(successor)
    update()
    assert titles() == {"The Matrix", "Last Month"}


def test_the_operators_choice_outranks_a_move(following):
    with Wikimedia() as earlier:
        WikidataState.objects.create(pk=1, endpoint=f"{earlier.url}/sparql")
        update()
    assert (earlier.calls, titles()) == ([], {"The Matrix", "Last Month"})


@pytest.mark.parametrize("spoil", [close, empty, freeze])
def test_an_unfit_successor_is_not_moved_to(following, successor, spoil):
    close(following)
    spoil(successor)
    with pytest.raises(Refusal, match="answered 410"):
        update()
    assert (WikidataState.current().endpoint, titles()) == ("", set())


@pytest.mark.parametrize(("path", "fault"), [("/sparql", 403), ("/sparql", 429), ("/wikipedia", 502)])
def test_a_refusal_or_another_services_fault_is_no_reason_to_move(following, successor, path, fault):
    following.faults[path] = [fault] * 100
    for _ in range(4):
        WikidataState.objects.update(paused_until=timezone.now())
        updates.run_slice()
    assert len(following.faults[path]) == 96
    assert successor.calls == []


def test_an_empty_service_answers_no_job(following):
    empty(following)
    with pytest.raises(Refusal, match="does not hold Wikidata's films"):
        update()
    assert not WikidataJob.objects.filter(is_answered=True).exists()
    assert "does not hold Wikidata's films" in on_status().advice


@pytest.mark.parametrize("spoil", [close, empty, freeze, lambda server: close(server, 429)])
def test_staff_are_told_of_a_stale_catalogue_until_it_is_mended(following, spoil, caplog, settings):
    update()
    WikidataState.objects.update(data_from=LONG_AGO)
    age_everything()
    spoil(following)
    updates.run_slice()
    updates.run_slice()
    told = f"The catalogue is out of date: it has nothing from Wikidata since {LONG_AGO}."
    assert (on_status().state, told in on_status().advice) == ("Out of date", True)
    assert [told in error for error in errors(caplog)] == [True]

    with Wikimedia([MATRIX]) as another:
        settings.WIKIDATA_SPARQL_URL = f"{another.url}/sparql"
        WikidataState.objects.update(paused_until=timezone.now())
        age_everything()
        update()
    assert on_status() == ("Wikidata", "Up to date", "")


def test_the_command_and_its_check_fail_on_old_data(wikimedia):
    freeze(wikimedia)
    with pytest.raises(Refusal, match=f"nothing from Wikidata since {LONG_AGO}"):
        update()
    assert "The Matrix" in titles()
    with pytest.raises(Refusal, match=f"data is from {LONG_AGO}"):
        update("--check")
