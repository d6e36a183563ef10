import os
import subprocess
import sys
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import call_command
from django.db.models import F

from recommender.engine.overlay import facts_by_id
from recommender.formats.asking.terms import theme_term
from recommender.formats.details import Details
from recommender.formats.postings import as_hashes
from recommender.models import CatalogueChange, Dataset, Film, FilmVector, Snapshot
from recommender.services import clients, datasets
from recommender.services.base import array_files, changes
from recommender.services.browsing import search
from recommender.services.catalogue import backlog, film_arrays, snapshots
from recommender.services.catalogue.films import delete_films
from recommender.services.duplicates import merges
from recommender.services.histories import additions, ratings
from recommender.services.recommending import cards, lists, live_model
from recommender.services.recommending.filter_names import filters_from
from tests.support.fixtures import add_films, camps, edit_film, ids, make_member, set_details, titles


@pytest.fixture
def large(monkeypatch):
    """The camps' sixty films count as a large catalogue, and a change to four of them as a large one."""
    monkeypatch.setattr(snapshots, "SMALL_CATALOGUE", 3)
    monkeypatch.setattr(snapshots, "MOST_FILMS_OVERLAID", 3)
    monkeypatch.setattr(backlog, "MOST_FILMS_READ", 3)
    monkeypatch.setattr(backlog, "FEW_FILMS", 1)


@pytest.fixture
def films_read(monkeypatch):
    read, read_catalogue = [], film_arrays.read_catalogue
    monkeypatch.setattr(film_arrays, "read_catalogue", lambda some: read.extend(some) or read_catalogue(some))
    return read


def pass_time(**time):
    earlier = {name: F(name) - timedelta(**time) for name in ("started_at", "finished_at")}
    Snapshot.objects.update(**earlier)
    CatalogueChange.objects.update(made_at=F("made_at") - timedelta(**time))


def served():
    return live_model.current().recommender.catalogue


def found(text):
    return [film.title for film in search.search(Film.objects.listed(), text)]


def assert_as_if_read_afresh(catalogue):
    assert facts_by_id(catalogue) == facts_by_id(film_arrays.read_catalogue(Film.objects.loaded()))


def test_a_process_maps_the_snapshot_and_reads_no_film(films, films_read):
    FilmVector.objects.create(film_id=films["Horror A"].pk, numbers=b"\x03\x04")
    snapshots.write_if_due()
    films_read.clear()
    texts = live_model.current().films.texts
    assert (found("horor a")[0], texts.films_with(theme_term("western")), films_read) == ("Horror A", 15, [])
    horror = np.flatnonzero(texts.catalogue.ids == films["Horror A"].pk)
    np.testing.assert_allclose(texts.mean_vector(horror), [0.6, 0.8])
    assert isinstance(served().years.base, np.memmap)
    assert not snapshots.is_due()


def test_the_search_index_means_the_same_to_another_process():
    code = "from recommender.formats.postings import as_hashes; print(as_hashes(['heat'])[0])"
    other = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "1"})
    assert int(other) == as_hashes(["heat"])[0]


def test_only_the_changed_films_are_read_again(films, films_read):
    snapshots.write_if_due()
    served()
    (heat,) = add_films(("Heat", 1995, (), ("Crime",)))
    set_details(
        "sample", {heat.pk: Details(countries=("Peru",), languages=("Quechua",), runtime=170, age=15)}
    )
    edit_film(films["Horror A"], year=1950, genres=["Action"])
    merges.merge_films(films["Comedy A"], [films["Comedy B"]])
    delete_films(Film.objects.filter(genres__has="Western"))
    films_read.clear()
    catalogue = served()
    assert sorted(film.title for film in films_read) == ["Comedy A", "Heat", "Horror A"]
    assert_as_if_read_afresh(catalogue)
    assert (found("heat"), found("western")) == (["Heat"], [])
    texts = live_model.current().films.texts
    assert [texts.films_with(theme_term(word)) for word in ("heat", "western", "comedy")] == [1, 0, 14]


def test_a_process_that_has_missed_too_much_reads_everything(films, monkeypatch):
    monkeypatch.setattr(changes, "KEPT_CATALOGUE_CHANGES", 1)
    served()
    add_films(("Heat", 1995), ("Ran", 1985))
    assert CatalogueChange.objects.count() == 1
    assert_as_if_read_afresh(served())


def test_a_large_change_waits_for_the_worker_but_removals_and_small_ones_do_not(
    transactional_db, films, ada, large, films_read
):
    child = make_member("kid", age_limit=12)
    set_details("file", {film.pk: Details(age=6) for film in films.values()})
    live_model.warm_up()
    first, for_child = ids(lists.top_list(ada))[0], ids(lists.top_list(child))
    set_details("file", {film_id: Details(age=18) for film_id in for_child[1:6]})
    westerns = Film.objects.filter(genres__has="Western")
    with changes.catalogue_write():
        westerns.update(year=1901, translations=["Vaquero"])
        changes.outdate_catalogue(westerns.values_list("pk", flat=True))
    delete_films(Film.objects.filter(pk__in=[first, *(films[f"Romance {n}"].pk for n in "KLMNO")]))
    (heat,) = add_films(("Heat", 1995))
    films_read.clear()

    top = ids(lists.top_list(ada))
    assert (len(top), first in top, found("heat"), films_read) == (10, False, ["Heat"], [heat])
    assert not set(ids(lists.top_list(child))) & set(for_child[1:6])
    ratings.rate(ada, heat, 5)
    old_ones = filters_from(year_to=1901)
    assert (ids(lists.top_list(ada, filters=old_ones)), snapshots.is_due()) == ([], False)

    pass_time(seconds=30)
    snapshots.write_if_due()
    assert len(ids(lists.top_list(ada, filters=old_ones))) == 10
    assert len(found("vaquero")) == westerns.count()
    assert_as_if_read_afresh(served())


def test_a_command_leaves_a_snapshot_of_its_change(transactional_db, films, large, settings):
    set_details("file", {film.pk: Details(runtime=90) for film in films.values()})
    live_model.warm_up()
    call_command("remove_details", "file")
    assert served().runtimes.max() < 0
    assert len(list((settings.DATA_DIR / "snapshots").iterdir())) == Snapshot.objects.count() == 1


@pytest.mark.parametrize("is_embedded", [True, False])
def test_a_lost_or_spoilt_snapshot_is_fetched_or_written_again(
    transactional_db, films, large, settings, is_embedded
):
    settings.EMBEDDED = is_embedded
    first = snapshots.catch_up()
    spoilt = settings.DATA_DIR / "snapshots" / first.key / "films.catalogue.years.npy"
    spoilt.unlink()
    spoilt.write_bytes(b"rot")
    assert_as_if_read_afresh(served())
    assert (snapshots.newest() == first) != is_embedded


def test_with_a_full_disk_a_process_reads_the_films_itself(transactional_db, films, large, monkeypatch):
    monkeypatch.setattr(array_files, "spare_bytes", lambda: 0)
    live_model.forget()
    assert (len(found("western")), snapshots.newest(), snapshots.is_due()) == (15, None, False)


def test_an_edit_outdates_only_the_lists_that_it_could_change(films, ada, monkeypatch):
    def top_and_whether_cached():
        scored.clear()
        return titles(lists.top_list(ada)), not scored

    scored, make_cards = [], cards.recommendations_from
    monkeypatch.setattr(cards, "recommendations_from", lambda *given: scored.append(1) or make_cards(*given))
    ratings.rate(ada, films["Horror A"], 5)
    top, _ = top_and_whether_cached()
    other = next(film for title, film in films.items() if title not in [*top, "Horror A"])

    edit_film(other, title="Renamed", summary="New words.")
    additions.add_film(make_member("ben"), title="Home Movie", year=2020)
    assert top_and_whether_cached() == (top, True)
    edit_film(films[top[0]], title="First")
    assert top_and_whether_cached() == (["First", *top[1:]], False)
    assert top_and_whether_cached() == (["First", *top[1:]], True)
    edit_film(other, genres=["Horror"])
    assert not top_and_whether_cached()[1]


def import_camps():
    datasets.load_dataset(camps(), kind=Dataset.Kind.MOVIELENS)


def an_empty_site():
    return import_camps


def a_site_with_two_films():
    add_films(("Heat", 1995), ("Ran", 1985))
    return import_camps


def a_site_on_the_sample():
    others = [replace(film, title=f"Simulated {n}", genres=()) for n, film in enumerate(camps().films)]
    datasets.load_dataset(replace(camps(), name="sample", films=others), kind=Dataset.Kind.SAMPLE)
    return import_camps


def a_site_with_a_private_set():
    datasets.load_dataset(camps(), kind=Dataset.Kind.CLIENT)

    def publish():
        with changes.catalogue_write():
            clients.set_published(Dataset.objects.all(), is_published=True)

    return publish


@pytest.mark.parametrize(
    "set_up", [an_empty_site, a_site_with_two_films, a_site_on_the_sample, a_site_with_a_private_set]
)
def test_a_large_change_shows_at_once_where_few_films_are_left(transactional_db, ada, monkeypatch, set_up):
    bring_films = set_up()
    assert found("western") == []
    monkeypatch.setattr(backlog, "MOST_FILMS_READ", 3)
    monkeypatch.setattr(backlog, "FEW_FILMS", 1)
    bring_films()
    assert len(ids(lists.top_list(ada))) == 10
    assert len(found("western")) == 15
    assert live_model.current().films.texts.films_with(theme_term("western")) == 15
