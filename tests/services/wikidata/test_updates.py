from datetime import date, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from recommender.models import Film, SiteOptions, WikidataJob, WikidataState
from recommender.services import imports
from recommender.services.base import throttles
from recommender.services.datasets import leftovers
from recommender.services.errors import Refusal
from recommender.services.operations import status
from recommender.services.operations.sweep import due_tasks
from recommender.services.wikidata import jobs, planning, updates
from recommender.services.wikidata.fetcher import Fetcher
from tests.support.catalogue_updates import RECENT, TODAY, age_everything, titles, update
from tests.support.fixtures import add_films, import_text, stars_of
from tests.support.wikimedia import item_called, release


def test_released_films_arrive_with_their_details_and_only_once(wikimedia):
    wikimedia.add({"title": "Tomorrow", "released": TODAY + timedelta(days=2)})
    wikimedia.add({"title": "Some Time This Year", "year": TODAY.year})
    wikimedia.add({"title": "A Series", "released": RECENT["released"], "kind": "Q5398426"})
    assert "2 films added" in update()
    assert titles() == {"The Matrix", "Last Month"}
    film = Film.objects.get(wikidata_id="Q83495")
    assert (film.year, film.runtime, film.age, film.genres) == (1999, 136, 17, ["Action", "Sci-Fi"])
    assert (film.countries, film.languages, film.translations) == (
        ["United States"],
        ["English"],
        ["Матрица"],
    )
    assert (film.cast[0], film.summary) == ("Keanu Reeves", "It stars Keanu Reeves.")
    assert film.wikipedia_poster.endswith("/250px-Q83495.jpg")
    assert Film.objects.get(title="Last Month").genres == ["Animation"]
    assert all("operator@example.org" in agent for _, _, agent in wikimedia.calls)
    wikimedia.calls.clear()
    update()
    assert wikimedia.calls == []


def test_the_contact_given_at_set_up_is_sent(wikimedia, settings):
    settings.CONTACT = ""
    SiteOptions.objects.create(pk=1, contact="set-up@example.org")
    update()
    assert {agent for _, _, agent in wikimedia.calls} == {"recsite/1 (set-up@example.org)"}


def test_odd_values_are_left_out(wikimedia):
    odd = ['wdt:P345 "nm0000001"', "wdt:P57 []", 'wdt:P4947 "12x"', release("1950-01-01", rank="Deprecated")]
    wikimedia.add({"title": "Odd\0", "year": 2010, "label_language": "mul", "sitelinks": 50, "triples": odd})
    wikimedia.load("wd:Q7 wdt:P31 wd:Q11424 ; wikibase:sitelinks 60 .")
    update()
    film = Film.objects.get(title="Odd")
    assert (film.year, film.imdb_id, film.tmdb_id, film.directors) == (2010, "", None, [])


@pytest.mark.parametrize(("width", "asked"), [(2000, 250), (251, 250), (250, 120), (220, 120), (120, None)])
def test_a_poster_is_a_standard_thumbnail_and_never_the_original(wikimedia, width, asked):
    item = wikimedia.add({"title": "Pictured", "year": 2000, "summary": "A film.", "poster_width": width})
    update()
    thumbnail = f"{wikimedia.url}/posters/thumb/{item}.jpg/{asked}px-{item}.jpg"
    assert Film.objects.get(title="Pictured").wikipedia_poster == (thumbnail if asked else "")


def test_a_list_is_no_series_whatever_it_is_called(wikimedia):
    wikimedia.add({"title": "Sequel", "year": 2000, "series": ["A Hundred Laughs", "list of films", "Saga"]})
    wikimedia.load(f"{item_called('A Hundred Laughs')} wdt:P31 wd:Q13406463 .")
    update()
    assert Film.objects.get(title="Sequel").series == "Saga"


def test_names_are_english_or_else_those_for_all_languages(wikimedia):
    wikimedia.add(
        {"title": "Amélie & Co?", "year": 2001, "summary": "Found.", "triples": ["wdt:P57 wd:Q1, wd:Q2"]}
    )
    wikimedia.load('wd:Q1 rdfs:label "Ann"@en, "Anne"@mul . wd:Q2 rdfs:label "Bo"@mul, "Beau"@fr .')
    update()
    film = Film.objects.get(year=2001)
    assert (film.directors, film.wikipedia, film.summary) == (["Ann", "Bo"], "Amélie & Co?", "Found.")


def test_a_subclass_of_a_subclass_of_film_is_a_film(wikimedia):
    wikimedia.load("wd:Q11 wdt:P279 wd:Q202866, wd:Q12 . wd:Q12 wdt:P279 wd:Q11 .")
    wikimedia.add({"title": "Deep", "year": 1980, "kind": "Q12"})
    update()
    assert "Deep" in titles()


def test_films_are_fetched_again_after_the_upgrade(wikimedia):
    item = wikimedia.add({"title": "Toys", "year": 1995, "summary": "A film.", "series": "Saga"})
    update()
    wikimedia.store.update("DELETE WHERE { ?film <http://www.wikidata.org/prop/direct/P179> ?series }")
    wikimedia.films[item]["poster_width"] = 200
    WikidataJob.objects.create(kind="best_known", subject="", rank=10_000)
    import_module("recommender.migrations.0022_wikidata_again").ask_again(apps, None)
    update()
    film = Film.objects.get(title="Toys")
    assert (film.series, "/120px-" in film.wikipedia_poster) == ("", True)


def test_summaries_follow_continued_replies_and_redirects(wikimedia):
    for n in range(25):
        wikimedia.add({"title": f"Film {n}", "year": 1950 + n, "sitelinks": 40, "summary": f"About {n}."})
    wikimedia.redirects["Film 3"] = "Moved"
    wikimedia.articles["Moved"] = wikimedia.articles.pop("Film 3")
    update()
    summaries = (
        Film.objects.filter(title__startswith="Film").order_by("year").values_list("summary", flat=True)
    )
    assert list(summaries) == [f"About {n}." for n in range(25)]


@pytest.mark.parametrize("path", ["/sparql", "/wikipedia"])
def test_passing_faults_lose_nothing(wikimedia, path):
    wikimedia.faults[path] = ["cut", 500, 502]
    update()
    assert titles() == {"The Matrix", "Last Month"}
    assert Film.objects.get(title="The Matrix").summary


def test_a_period_that_keeps_timing_out_is_halved(following):
    year = jobs.period_subject(date(1999, 1, 1), date(2000, 1, 1))
    WikidataJob.objects.create(kind="period", subject=year, rank=1, failures=1)
    following.faults["/sparql"] = [500]
    Fetcher().do(jobs.next_batch())
    assert {job.subject for job in jobs.due()} == {"1999-01-01/1999-07-02", "1999-07-02/2000-01-01"}


def test_an_outage_is_reported_keeps_what_is_there_and_is_resumed(following):
    update()
    age_everything()
    following.faults["/wikipedia"] = [502] * 50
    with pytest.raises(Refusal, match="answered 502"):
        update()
    assert Film.objects.get(title="The Matrix").summary
    assert "502" in next(check for check in status.checks() if check.name == "Wikidata").advice
    following.faults["/wikipedia"] = []
    update()
    assert updates.progress() == ("Up to date", 1, "", True)


def test_nothing_is_sent_until_retry_after_has_passed(following):
    following.faults["/sparql"] = [429]
    updates.run_slice()
    updates.run_slice()
    with pytest.raises(Refusal, match="pause of 120 seconds"):
        update("--check")
    assert len(following.calls) == 1
    WikidataState.objects.update(paused_until=timezone.now())
    updates.run_slice()
    assert "The Matrix" in titles()


def test_nothing_is_called_until_it_is_turned_on(wikimedia, signed_in):
    assert "Wikidata" not in signed_in.get("/films/?q=little+known").text
    assert "update_catalogue" not in due_tasks()
    updates.run_slice()
    assert wikimedia.calls == []


def test_an_imports_missing_rows_go_first_and_then_match(following, ada):
    following.add({"title": "By Name", "year": 2003, "sitelinks": 0})
    following.add({"title": "By Name", "year": 1960, "sitelinks": 0})
    import_text(ada, "title,year,imdb_id,rating\nX,2001,tt7654321,4.5\nBy Name,2003,,3.5\n")
    assert planning.state_of_imports() == "looking"
    assert "update_catalogue" in due_tasks()
    updates.run_slice()
    imports.run_pending()
    assert stars_of(ada) == {"Little Known": 4.5, "By Name": 3.5}
    assert {film.year for film in Film.objects.order_by("pk")[:2]} == {2001, 2003}
    assert not Film.objects.filter(year=1960).exists()


def test_a_search_that_misses_is_looked_up(following, films, signed_in, monkeypatch):
    monkeypatch.setattr(throttles, "LOOK_UP", throttles.LOOK_UP._replace(attempts=2))
    as_a_wish = signed_in.get("/films/", {"q": "little known"}).text
    assert "Wikidata…" not in as_a_wish  # Wishes stay on the site.
    assert "?q=little+known&amp;titles=on" in as_a_wish
    for query in ("q=little+known&titles=on", "q=Little++Known&titles=on", "q=zzz%22+%7D"):
        assert "Looking it up on Wikidata" in signed_in.get(f"/films/?{query}").text
    assert "Search again later" in signed_in.get("/films/?q=qqqq").text
    assert following.calls == []
    updates.run_slice()
    assert "Little Known" in signed_in.get("/films/?q=little+known").text
    assert "We have looked it up" in signed_in.get("/films/", {"q": 'zzz" }'}).text


def test_a_film_that_staff_deleted_stays_away(wikimedia):
    add_films(("Matrix", 1999, (), (), "tt0133093"))
    leftovers.delete_in_turns(Film.objects.all())
    update()
    assert titles() == {"Last Month"}
    leftovers.delete_in_turns(Film.objects.all())
    age_everything()
    update()
    assert titles() == set()


def test_the_check_names_the_step_that_fails(wikimedia):
    assert "The Matrix (1999), by Lana Wachowski and Lilly Wachowski" in update("--check")
    assert titles() == set()
    wikimedia.faults["/wikipedia"] = [403]
    with pytest.raises(Refusal, match=r"Reading Wikipedia failed.*403.*RECSITE_WIKIPEDIA_API_URL"):
        update("--check")
