"""With the real model, which one test site fetches from Hugging Face for the whole run."""

import os

import pytest
from django.core.management import call_command

from recommender.formats.errors import FormatError
from recommender.models import Film, FilmVector, SiteOptions
from recommender.services.catalogue import vectors
from recommender.services.operations import first_run
from recommender.sources import sentence_model
from tests.support.fixtures import add_films, edit_film, titles
from tests.support.servers import require
from tests.support.templates import MigratedSite, made_once

STORIES = {
    "Cold Hands": "Two climbers are trapped by an avalanche near the summit.",
    "Oven Fresh": "A baker enters a contest for the finest cake.",
    "The Brief": "A lawyer defends a stranger before a hostile jury.",
}


@pytest.fixture(scope="session")
def model_folder():
    def fetch(folder):
        site = MigratedSite(folder, HF_ENDPOINT=os.environ["RECSITE_TEST_HF_ENDPOINT"])
        result = site.run("embed_films", check=False)
        require(result.returncode == 0, f"the sentence model could not be fetched: {result.stderr}")

    return made_once("sentence-model", fetch) / "data/sentence-model"


@pytest.fixture
def stories(films, monkeypatch):
    monkeypatch.setattr(vectors, "_failed_at", -1e9)
    added = add_films(*((title, 2000) for title in STORIES))
    return {film.title: edit_film(film, summary=STORIES[film.title]) for film in added}


def ask(api, text):
    return titles(api.get("/api/v1/me/ask/", {"q": text}).json())


def test_the_model_adds_meaning_and_losing_it_only_makes_answers_plainer(api, stories, model_folder):
    assert ask(api, "mountain snow") == []
    call_command("embed_films", model=model_folder)
    assert FilmVector.objects.count() == Film.objects.count()
    assert ask(api, "mountain snow")[0] == "Cold Hands"
    assert ask(api, "pastry")[0] == "Oven Fresh"
    assert ask(api, "xqzzy") == []
    (vectors.folder() / sentence_model.NETWORK).write_bytes(b"damaged")
    vectors._loaded.cache_clear()
    assert (ask(api, "pastry"), ask(api, "baker")) == ([], ["Oven Fresh"])
    FilmVector.objects.all().delete()
    assert ask(api, "baker") == ["Oven Fresh"]


def test_the_background_work_follows_changes_with_the_best_known_first(api, stories, model_folder):
    vectors.install(model_folder)
    assert not vectors.has_work()
    edit_film(stories["The Brief"], audience=5000)
    first_run.accept([first_run.SENTENCES])
    vectors.run_slice()
    assert FilmVector.objects.earliest("pk").film_id == stories["The Brief"].pk
    assert not vectors.has_work()
    edit_film(stories["The Brief"], summary="Astronauts land on a distant moon.")
    assert (vectors.has_work(), vectors.lacking().count()) == (True, 1)
    vectors.run_slice()
    assert ask(api, "lunar mission")[0] == "The Brief"


def test_a_failed_download_is_shown_and_another_model_is_refused(staff, stories, tmp_path):
    assert "Apache 2.0" in staff.get("/setup/").text
    staff.post("/setup/", {"start": "sentences"})
    assert SiteOptions.current().uses_sentence_model
    vectors.run_slice()
    assert "could not be fetched from Hugging Face" in staff.get("/setup/").text
    assert not vectors.has_work()
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(FormatError, match=r"does not hold tokenizer\.json"):
        call_command("embed_films", model=tmp_path)
    assert not vectors.folder().exists()
