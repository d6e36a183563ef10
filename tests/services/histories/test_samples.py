import json
from collections import Counter
from io import StringIO

from django.core.management import call_command

from recommender.services import datasets, histories
from tests.support.fixtures import SAMPLES, make_member


def standing(user):
    marks = {
        kind: sorted(user.marks.filter(kind=kind).values_list("film__imdb_id", flat=True))
        for kind in ("seen", "watchlist")
    }
    return {"ratings": dict(user.ratings.values_list("film__imdb_id", "stars")), **marks}


def run(*arguments):
    call_command(*arguments, stdout=(out := StringIO()))
    return out.getvalue()


def test_every_sites_export(db, real_data, tmp_path):
    for name in ("movies.csv", "links.csv"):
        (tmp_path / name).write_bytes((real_data / "ml-latest-small" / name).read_bytes())
    datasets.import_movielens(str(tmp_path))
    for number, (name, expected) in enumerate(json.loads((SAMPLES / "expected.json").read_text()).items()):
        user, outcomes = make_member(f"m{number}"), expected.pop("outcomes", {})
        rows = json.loads(run("import_ratings", user.username, SAMPLES / name, "--json"))["rows"]
        assert standing(user) == {"seen": [], "watchlist": [], **expected}, name
        assert outcomes.items() <= Counter(row["outcome"] for row in rows).items(), name

        exported = run("export_ratings", user.username)
        assert "imported" not in run("import_ratings", user.username, SAMPLES / name).splitlines()[0]
        assert histories.export(user) == exported
        histories.run_now(
            histories.start(twin := make_member(f"twin{number}"), exported.encode(), "ours.csv")
        )
        assert histories.export(twin) == exported, name
