import threading
from dataclasses import fields, replace

import numpy as np
import pytest

from recommender.engine.names import Names
from recommender.formats.details import Details
from recommender.models import CatalogueChange, Dataset, Film
from recommender.services import clients, datasets
from recommender.services.base import changes
from recommender.services.browsing import search
from recommender.services.catalogue import copies
from recommender.services.catalogue.films import delete_films
from recommender.services.duplicates import merges
from recommender.services.histories import ratings
from recommender.services.recommending import lists, live_model, texts, training_data
from recommender.services.recommending.filter_names import filters_from
from tests.support.fixtures import add_films, camps, edit_film, ids, set_details


def served():
    return live_model.current().recommender.catalogue


def found(text):
    return [film.title for film in search.search(Film.objects.listed(), text)]


def assert_as_if_read_afresh(catalogue):
    afresh = training_data.read_catalogue(Film.objects.loaded())
    for field in fields(afresh):
        ours, theirs = getattr(catalogue, field.name), getattr(afresh, field.name)
        if isinstance(ours, Names):
            assert ours.names.tolist() == theirs.names.tolist()
            ours, theirs = ours.matrix.toarray(), theirs.matrix.toarray()
        np.testing.assert_array_equal(ours, theirs, field.name)


def test_only_the_changed_films_are_read_again(films, monkeypatch):
    served()
    (heat,) = add_films(("Heat", 1995, (), ("Crime",)))
    set_details(
        "sample", {heat.pk: Details(countries=("Peru",), languages=("Quechua",), runtime=170, age=15)}
    )
    edit_film(films["Horror A"], year=1950, genres=["Action"])
    merges.merge_films(films["Comedy A"], [films["Comedy B"]])
    delete_films(Film.objects.filter(genres__has="Western"))
    read, read_catalogue = [], training_data.read_catalogue
    monkeypatch.setattr(
        training_data, "read_catalogue", lambda some: read.extend(some) or read_catalogue(some)
    )
    catalogue = served()
    assert sorted(film.title for film in read) == ["Comedy A", "Heat", "Horror A"]
    assert_as_if_read_afresh(catalogue)


def test_a_process_that_has_missed_too_much_reads_everything(films, monkeypatch):
    monkeypatch.setattr(changes, "KEPT_CATALOGUE_CHANGES", 1)
    served()
    add_films(("Heat", 1995), ("Ran", 1985))
    assert CatalogueChange.objects.count() == 1
    assert_as_if_read_afresh(served())


def test_an_index_of_many_patches_is_made_afresh(db, monkeypatch):
    monkeypatch.setattr(search, "MOST_SEGMENTS", 2)
    for count, title in enumerate(["Red Sun", "Red Sea", "Red Sky"], 1):
        add_films((title, 2000))
        assert len(found("red")) == count
    assert len(search.current(changes.stamps_for(None)).segments) == 1


@pytest.mark.parametrize("touches_all", [False, True])
def test_requests_go_on_while_a_large_change_is_read(transactional_db, films, ada, monkeypatch, touches_all):
    may_read, complete = threading.Event(), copies.Copy._complete
    live_model.warm_up()
    first = ids(lists.top_list(ada))[0]
    assert found("heat") == []
    monkeypatch.setattr(copies, "MOST_FILMS_IN_A_REQUEST", 3)
    monkeypatch.setattr(copies.Copy, "_complete", lambda copy: may_read.wait(60) and complete(copy))
    try:
        westerns = Film.objects.filter(genres__has="Western")
        with changes.catalogue_write():
            westerns.update(year=1901, translations=["Vaquero"])
            changes.outdate_catalogue(None if touches_all else westerns.values_list("pk", flat=True))
        delete_films(Film.objects.filter(pk__in=[first, *(films[f"Romance {n}"].pk for n in "KLMNO")]))
        (heat,) = add_films(("Heat", 1995))
        top = ids(lists.top_list(ada))
        assert (len(top), first in top) == (10, False)
        assert found("heat") == ["Heat"]
        ratings.rate(ada, heat, 5)
        old_ones = filters_from(year_to=1901)
        assert ids(lists.top_list(ada, filters=old_ones)) == []
    finally:
        may_read.set()
        copies.catch_up()
    assert len(ids(lists.top_list(ada, filters=old_ones))) == 10
    assert len(found("vaquero")) == westerns.count()
    assert_as_if_read_afresh(served())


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
    texts.beside(live_model.current())
    monkeypatch.setattr(copies, "MOST_FILMS_IN_A_REQUEST", 3)
    monkeypatch.setattr(copies.Copy, "_complete_in_background", lambda copy: copy._completing.release())
    bring_films()
    assert len(ids(lists.top_list(ada))) == 10
    assert len(found("western")) == 15
    assert set(texts.beside(live_model.current()).words.film_ids) == set(served().ids)
