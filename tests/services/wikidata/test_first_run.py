"""What a new site asks for, in what order, and in how many requests."""

import os
from collections import Counter
from datetime import date, timedelta

from recommender.models import Dataset, Film, FilmSource, WikidataJob, WikidataState
from recommender.services import datasets
from recommender.services.wikidata import jobs, planning
from recommender.services.wikidata.fetcher import Fetcher
from tests.support.catalogue_updates import TODAY, titles, update

TENTHS = 10 if os.environ.get("RECSITE_TEST_FULL_SIZE") else 1
BEST_KNOWN = planning.BEST_KNOWN // 10 * TENTHS
NEW_FILMS = 750 * TENTHS  # A guess at three years' films that have three sitelinks.


def add_set(count, last_year):
    """A MovieLens set whose last films are the most rated."""
    dataset = Dataset.objects.create(name="set", kind=Dataset.Kind.MOVIELENS, ready=True)
    films = Film.objects.bulk_create(
        Film(title=f"Old {n}", year=last_year - n % 2, imdb_id=f"tt9{n:06}", audience=n) for n in range(count)
    )
    FilmSource.objects.bulk_create(
        FilmSource(dataset=dataset, outside_id=film.pk, film=film) for film in films
    )
    return films


def as_on_wikidata(film, **more):
    return {"title": film.title, "year": film.year, "imdb_id": film.imdb_id, **more}


def test_a_large_set_is_looked_up_and_only_newer_films_are_listed(wikimedia, monkeypatch):
    monkeypatch.setattr(planning, "BEST_KNOWN", 300)
    last_year = TODAY.year - 5
    films = add_set(300, last_year)
    Film.objects.filter(pk=films[0].pk).update(year=TODAY.year)  # One slip does not move the set's end.
    wikimedia.add(as_on_wikidata(films[1], runtime=90, sitelinks=1))
    wikimedia.add({"title": "Just After", "year": last_year})
    wikimedia.add({"title": "Just Before", "year": last_year - 1})
    update()
    assert titles() - {film.title for film in films} == {"Just After", "Last Month"}
    assert Film.objects.get(pk=films[1].pk).runtime == 90


def test_every_year_is_listed_only_if_no_set_is_on_its_way(db):
    datasets.request_download("ml-32m", max_ratings=10)
    planning.plan(WikidataState.current())
    assert not WikidataJob.objects.filter(kind=jobs.Kind.BEST_KNOWN).exists()
    datasets.stop_uploads(datasets.waiting_uploads())
    assert planning.is_due(WikidataState.current())
    planning.plan(WikidataState.current())
    assert WikidataJob.objects.filter(kind=jobs.Kind.BEST_KNOWN).count() == 10


def test_the_best_known_and_the_last_three_years_take_under_an_hours_requests(wikimedia, monkeypatch):
    monkeypatch.setattr(planning, "BEST_KNOWN", BEST_KNOWN)
    wikimedia.leads_a_reply = 20  # As Wikipedia gives.
    films = add_set(1100 * TENTHS, TODAY.year - 4)
    for n, film in enumerate(films):  # Sitelinks are no guide to the set's own order.
        wikimedia.add(as_on_wikidata(film, summary="A film.", runtime=90, sitelinks=3 + n % 15))
    first_day = date(TODAY.year - 3, 1, 1)
    for n in range(NEW_FILMS):
        released = first_day + timedelta(days=n % (TODAY - first_day).days)
        wikimedia.add({"title": f"New {n}", "released": released, "summary": "A film.", "sitelinks": 3})

    planning.plan(WikidataState.current())
    fetcher = Fetcher()
    fetcher.do(jobs.next_batch())
    fetcher.do(jobs.next_batch())
    assert set(Film.objects.filter(runtime=90)) == set(films[-100:])
    while jobs.first().rank >= jobs.EARLY:
        fetcher.do(jobs.next_batch())

    arrived = Film.objects.exclude(summary="")
    assert set(arrived.filter(title__startswith="Old")) >= set(films[-BEST_KNOWN:])
    assert arrived.filter(title__startswith="New").count() == NEW_FILMS
    print("Requests:", len(wikimedia.calls), dict(Counter(path for path, _, _ in wikimedia.calls)))
    # At full size that is 1,800: two seconds for each, where Wikimedia allows 12,000 an hour.
    assert len(wikimedia.calls) <= 200 + 160 * TENTHS
