"""With the real model, which one test site fetches from Hugging Face for the whole run."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from django.core.management import call_command

from recommender.formats.errors import FormatError
from recommender.formats.film_notes.shortlists import bundled_shortlists
from recommender.models import Film, FilmVector, SiteOptions
from recommender.services.asking import shortlists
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


def as_a_service(folder, hub):
    """As Docker and systemd run it: with no home folder, and nothing set for the libraries."""
    site = MigratedSite(folder, HF_ENDPOINT=hub, HOME=f"{os.devnull}/home")
    for name in [name for name in site.env if name.startswith(("HF_HUB_DISABLE", "HF_HOME", "ORT_", "XDG_"))]:
        del site.env[name]
    return site


class Hub(BaseHTTPRequestHandler):
    """Offers each file through Xet as well, as Hugging Face does. A mirror may not."""

    def do_HEAD(self):
        self.server.asked.append(self.path)
        file = self.server.folder / self.path.partition(f"{sentence_model.REVISION}/")[2]
        content = file.read_bytes() if file.is_file() else b""
        self.send_response(200 if content else 404)
        self.send_header("Content-Length", len(content))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", sentence_model.REVISION)
        self.send_header("X-Xet-Hash", "ab" * 32)
        self.send_header("X-Xet-Refresh-Route", f"http://127.0.0.1:{self.server.server_port}/xet")
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


@pytest.fixture(scope="session")
def model_folder():
    def fetch(folder):
        site = as_a_service(folder, os.environ["RECSITE_TEST_HF_ENDPOINT"])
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


def test_the_shortlists_vectors_are_those_of_todays_wordings(model_folder):
    some, stored = bundled_shortlists()[::25], np.load(shortlists.VECTORS)
    assert len(stored) == len(bundled_shortlists())
    fresh = sentence_model.SentenceModel(model_folder).vectors([own.text for own in some])
    cosines = (fresh * stored[::25]).sum(axis=1) / np.linalg.norm(stored[::25], axis=1)
    assert cosines.min() > 0.97  # The network rounds a little differently on each kind of processor.


def test_the_model_is_fetched_with_no_home_folder_and_nothing_else_is_asked_for(model_folder, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.folder, hub.asked = model_folder, []
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        result = as_a_service(tmp_path, f"http://127.0.0.1:{hub.server_port}").run("embed_films", check=False)
        hub.shutdown()
    assert sentence_model.is_in(tmp_path / "data/sentence-model"), result.stderr
    assert all(path.endswith(tuple(sentence_model.SHA256)) for path in hub.asked)
    assert "telemetry" not in result.stderr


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
    assert "from Hugging Face: the connection to 127.0.0.1 was refused." in staff.get("/setup/").text
    assert not vectors.has_work()
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(FormatError, match=r"does not hold tokenizer\.json"):
        call_command("embed_films", model=tmp_path)
    assert not vectors.folder().exists()
