import json
import subprocess
import sys
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from recommender.engine.errors import TooLarge
from recommender.services.errors import Refusal
from tests.engine.support import random_table
from tests.support.servers import require


def run(*arguments):
    out = StringIO()
    call_command("evaluate", *map(str, arguments), stdout=out)
    return out.getvalue()


@pytest.fixture
def ratings(tmp_path):
    table = random_table()
    rows = [f"u{u},f{f},{table[u, f]},{1 + f * 100_000}\n" for u, f in zip(*table.nonzero(), strict=True)]
    (tmp_path / "all.csv").write_text("".join(rows))
    return tmp_path / "all.csv"


def test_it_agrees_with_the_independent_scorer_without_a_database(site, real_data, tmp_path):
    train, test = real_data / "ml-100k/u2.base", real_data / "ml-100k/u2.test"
    outputs = ["--predictions", tmp_path / "p.csv", "--lists", tmp_path / "l.csv"]
    nowhere = {
        "DATABASE_URL": f"postgres:///none?host={tmp_path}",
        "REDIS_URL": f"redis://127.0.0.1:{site.port}",
        "SECRET_KEY": "x",
    }
    printed = site.run("evaluate", "--train", train, "--test", test, "--json", *outputs, **nowhere).stdout
    ours, popular = json.loads(printed)["results"]
    scorer = [sys.executable, real_data.parent / "tools/score", train, test, *outputs]
    require(scorer[1].exists(), "there is no tools/score beside the test data")
    theirs = json.loads(subprocess.check_output(scorer))
    assert (theirs.pop("already_rated"), theirs.pop("short_lists")) == (0, 0)
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs)
    assert (ours["algorithm"], popular["algorithm"]) == ("best-match", "popular")


def test_outputs_use_the_files_ids_and_never_the_test_ratings(ratings, tmp_path):
    written = []
    for stars in (1, 5):
        (tmp_path / "test.csv").write_text(f"u1,new film,{stars}\nstranger,f2,{stars}\n")
        outputs = ["--predictions", tmp_path / "p.csv", "--lists", tmp_path / "l.csv"]
        run("--train", ratings, "--test", tmp_path / "test.csv", *outputs)
        written.append([(tmp_path / name).read_text() for name in ("p.csv", "l.csv")])
    predictions, lists = written[0]
    assert written[0] == written[1]
    assert [line.rsplit(",", 1)[0] for line in predictions.splitlines()] == [
        "user,movie",
        "u1,new film",
        "stranger,f2",
    ]
    assert len(lists.splitlines()) == 1 + 60 * 10
    assert "new film" not in lists


@pytest.mark.parametrize("split", ["random", "time", "ten"])
def test_a_split_follows_its_seed(ratings, split):
    def figures(seed):
        result = json.loads(run("--ratings", ratings, "--split", split, "--seed", seed, "--json"))
        return result["data"]["test"], result["results"][0]["rmse"]

    assert figures(1) == figures(1)
    assert (figures(1) == figures(2)) == (split == "time")
    if split == "ten":
        assert figures(1)[0] == 10 * ((random_table() > 0).sum(axis=1) > 10).sum()


def test_it_compares_methods_on_the_sites_own_ratings(films):
    lines = run("--algorithm", "user-knn,item-knn", "--algorithm", "centred-user").splitlines()
    assert lines[0].startswith("80 users × 60 films")
    assert [line.split()[0] for line in lines[3:]] == ["user-knn", "item-knn", "centred-user", "popular"]
    with pytest.raises(Refusal, match="no dates"):
        run("--split", "time")


@pytest.mark.parametrize(("name", "start"), [("k.png", b"\x89PNG"), ("k.SVG", b"<?xml")])
def test_a_sweep_is_printed_and_drawn(ratings, tmp_path, name, start):
    printed = run("--ratings", ratings, "--sweep", "2,5", "--plot", tmp_path / name)
    assert "k = 5  best k" in printed
    assert "textbook-item, bias subtracted" in printed
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--train {}", "both --train and --test"),
        ("--ratings {} --k 5", "--k is for"),
        ("--ratings {} --algorithm item-knn --subtract-bias", "--subtract-bias is for"),
        ("--ratings {} --algorithm svd", "'svd' is not one of"),
        ("--ratings {} --lists {}", "would overwrite"),
        ("--ratings {} --lists {}.d/lists.csv", "no folder"),
        ("--ratings {} --algorithm all --lists {}.out", "one --algorithm"),
        ("--ratings {} --sweep 0", "whole number"),
        ("--ratings {} --sweep --algorithm popular", "--sweep sets"),
        ("--ratings {} --plot {}.pdf", ".png or .svg"),
    ],
)
def test_a_mistake_is_named(ratings, arguments, message):
    with pytest.raises((Refusal, CommandError), match=message):
        run(*(part.format(ratings) for part in arguments.split()))


def test_data_too_large_is_refused_before_any_method_runs(tmp_path, capsys):
    (tmp_path / "wide").write_text("".join(f"1\t{film}\t4\n" for film in range(10_001)))
    with pytest.raises(TooLarge, match="10,000"):
        run("--ratings", tmp_path / "wide", "--algorithm", "popular,textbook-user")
    assert "Fitting" not in capsys.readouterr().err


def test_details_and_known_score_members_who_were_not_trained_on(ratings, tmp_path):
    films = [f"f{n},Film {n} (2000),Drama" for n in range(50)]
    details = [{"title": f"Film {n}", "year": 2000, "directors": ["Varda"]} for n in range(44, 50)]
    files = {
        "movies": "\n".join(["movieId,title,genres", *films]),
        "details": "\n".join(map(json.dumps, details)),
        "known": "\n".join(f"ada,f{n},5" for n in range(44, 49)),
        "test": "ada,f49,5",
    }
    for name, text in files.items():
        (tmp_path / f"{name}.csv").write_text(text)
    options = [part for name in files for part in (f"--{name}", tmp_path / f"{name}.csv")]
    ours, popular = json.loads(run("--train", ratings, *options, "--json"))["results"]
    assert (ours["ndcg"], popular["ndcg"]) == (1, 0)
    with pytest.raises(Refusal, match="--details needs --movies"):
        run("--ratings", ratings, "--details", tmp_path / "details.csv")


def test_events_and_labels_by_the_papers_protocol(tmp_path):
    """Each customer keeps to one author, and ends on a book that nobody has bought before."""
    items, events, lists = (tmp_path / name for name in ("items.csv", "events.csv", "lists.csv"))
    items.write_text("id,title,labels\n" + "".join(f"b{n},Book {n},author:{n // 5}\n" for n in range(100)))
    rows = (f"c{user},b{user * 5 + day},2026-01-0{day + 1}\n" for user in range(20) for day in range(4))
    events.write_text("user,item,time\n" + "".join(rows))
    out = StringIO()
    given = {"events": events, "items": items, "type": "purchase", "split": "last", "lists": lists}
    call_command("evaluate", json=True, stdout=out, **given)
    report = json.loads(out.getvalue())
    assert (report["data"]["train"], report["data"]["test"]) == (40, 20)
    ours, popular = (result["recall"] for result in report["results"])
    assert (ours, popular) == (1, 0)
    assert "c0,1,b" in lists.read_text()
