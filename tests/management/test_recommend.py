import json
from io import StringIO

import pytest
from django.core.management import call_command

from recommender.engine.methods import METHODS
from recommender.services import datasets
from recommender.services.errors import Refusal
from recommender.services.histories import ratings
from tests.support.fixtures import edit_film, titles


def run(*arguments):
    out, err = StringIO(), StringIO()
    call_command("recommend", *map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def test_json_is_the_apis(films, ada, api):
    ratings.rate(ada, films["Horror A"], 5)
    assert json.loads(run("ADA", "-n", 3, "--json")[0]) == api.get("/api/v1/me/recommendations/?n=3").json()


@pytest.mark.parametrize("algorithm", METHODS)
def test_every_method_serves_a_rater(films, algorithm):
    assert len(run("camps:1", "--algorithm", algorithm)[0].splitlines()) == 10


def test_options_reach_the_method(films):
    variants = [(), ("--k", 2), ("--k", 2, "--subtract-bias")]
    assert len({run("1", "--algorithm", "textbook-user", "--json", *options)[0] for options in variants}) == 3


@pytest.mark.parametrize("ending", ["0\n2\n", ""])
def test_the_prompt_asks_again_until_told_to_stop(films, monkeypatch, ending):
    monkeypatch.setattr("sys.stdin", StringIO(f"999\n1o\0\n\n 1 \n{ending}"))
    out, err = run()
    assert out == run("1")[0]
    assert out.count("★") == 10
    assert (err.count("User (0 to quit)"), err.count("No user is called")) == (5, 2)


def test_a_title_cannot_drive_the_terminal(films, ada):
    for film in films.values():
        edit_film(film, title=film.title + "\x1b[2J")
    assert "\x1b" not in run("ada")[0]


def test_titles_follow_ids_and_the_chain_shows_the_same_list(db, real_data, tmp_path):
    datasets.import_movielens(str(real_data / "ml-100k"))
    top = json.loads(
        run("196", "--algorithm", "textbook-pearson", "--json", "--chain", tmp_path / "c.html")[0]
    )
    assert titles(top)[:4] == ["Star Wars", "Fargo", "Return of the Jedi", "The Godfather"]
    page = (tmp_path / "c.html").read_text()
    last_step = page[page.index("The top 10 for user 196") :]
    places = [last_step.index(f">{title}<") for title in titles(top)[:4]]
    assert places == sorted(places)
    assert "943 × 943" in page
    assert page.count("data:image/png") == 7


def test_a_chain_needs_a_textbook_method(films, tmp_path):
    with pytest.raises(Refusal, match="textbook-pearson"):
        run("1", "--chain", tmp_path / "c.html")
