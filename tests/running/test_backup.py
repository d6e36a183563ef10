import json
import stat
import zipfile
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from django.db import connection, models
from django.test.utils import isolate_apps

from recommender.services.operations import backups
from tests.support.site import PASSWORD, Site

FIRST_RELEASED = Path(__file__).parent / "backups/0.1.0.zip"

FILL = f"""
from recommender.formats.records import FilmRecord
from recommender.services import clients, groups, imports
from recommender.services.accounts import feeds, tokens
from recommender.services.film_lists import entries, keeping
from recommender.services.histories import diary, marks
ada = User.objects.create_superuser("ada", password={PASSWORD!r})
names = {{"1": "Amélie", "2": "Emma", "3": "Emma", "4": "Back\\\\slash"}}
films = [FilmRecord(n, title, 1996, ("Other",), ("Drama", "War")) for n, title in names.items()]
clients.put_films("shop", films)
clients.set_published(Dataset.objects.all(), is_published=True)
clients.write_ratings("shop", [clients.ClientRating("u", "1", 4.5, None)])
rows = "Title,Year,Rating,Date\\nAmélie,1996,4.5,2020-01-02T03:04:05.678\\n"
rows += "Emma,1996,3,\\nLost,2025,2,\\nBad,,x,"
imports.run_now(imports.start(ada, rows.encode(), "mine.csv"))
imports.add_row_film(ImportRow.objects.get(title="Lost"))
marks.set_mark(ada, Film.objects.get(title__startswith="Back"), "watchlist")
film_list = keeping.make_list(ada, "Rainy días", "Two\\nlines", groups.start_group(ada, "Friday"))
for film in Film.objects.filter(year=1996):
    entries.add_film(ada, film_list.pk, film)
entries.remove_film(ada, film_list.pk, film)
ada.offers.create(film=film)
diary.log(ada, ada.ratings.first().film, ada.date_joined.date(), tags=["cinéma"])
feeds.renew_feed(ada)
print(tokens.create_token(ada))
"""


def contents(path):
    with zipfile.ZipFile(path) as archive:
        tables = (name for name in archive.namelist() if name.endswith(".jsonl"))
        return {
            name: sorted(row for line in archive.read(name).splitlines() for row in json.loads(line))
            for name in tables
        }


@isolate_apps("recommender")
def test_dates_decimals_and_durations_come_back_exactly(transactional_db, tmp_path):
    class Screening(models.Model):  # noqa: DJ008
        day = models.DateField()
        booked_at = models.DateTimeField()
        price = models.DecimalField(max_digits=6, decimal_places=2)
        length = models.DurationField()

        class Meta:
            app_label = "recommender"

    booked_at = datetime(2020, 1, 2, 3, 4, 5, 678901, UTC)
    row = {"id": 1, "day": date(1895, 12, 28), "booked_at": booked_at, "price": Decimal("9.10")}
    row["length"] = timedelta(days=1, minutes=2, microseconds=3)
    with connection.schema_editor() as editor:
        editor.create_model(Screening)
    Screening.objects.create(**row)
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        entry = backups.save_table(archive, Screening, lambda: None)
        Screening.objects.all().delete()
        counts = list(backups.load_table(archive, Screening, entry["columns"]))
    restored = list(Screening.objects.values())
    with connection.schema_editor() as editor:
        editor.delete_model(Screening)
    assert (counts, restored) == ([1], [row])


def test_a_site_moves_from_sqlite_to_postgresql_and_back(site, production_site, tmp_path):
    token = site.python(FILL)
    site.run("rebuild")
    first, second, third = (tmp_path / f"{n}.zip" for n in range(3))
    site.run("backup", first)
    assert stat.S_IMODE(first.stat().st_mode) == 0o600
    assert "has data" in site.run("restore", first, check=False).stderr

    production_site.run("restore", first)
    production_site.run("backup", second)
    with Site(tmp_path / "again") as again:
        again.run("restore", second)
        again.run("backup", third)
        assert again.run("export_ratings", "ada").stdout == site.run("export_ratings", "ada").stdout
    assert contents(first) == contents(second) == contents(third)

    production_site.serve()
    ada = production_site.api(token)
    (pick,) = ada.recommendations()["results"]  # Both Emmas are still held back.
    assert ada.rate(pick["movie"]["id"], 3)["movie"]["title"] == "Back\\slash"
    ada.post("me/lists/", {"name": "New"})
    assert [own["count"] for own in ada.get("me/lists/")["results"]] == [0, 3]
    assert production_site.api().post("tokens/", {"username": "ada", "password": PASSWORD})


@pytest.mark.parametrize("kind", ["site", "production_site"])
def test_the_upgrade_takes_back_what_had_leaked_or_been_overwritten(request, kind):
    """A shop wrote first, then MovieLens renamed the sample's films, and a sync lowered an age."""
    site = request.getfixturevalue(kind)
    backup = Path(__file__).parent / "backups/0.2.0-leaks.zip"
    site.run("restore", backup if kind == "site" else without_huge_audience(backup, site.folder))
    printed = site.python("""
from recommender.services.catalogue import claims
from recommender.services import imports
imports.run_pending()
for _ in range(2):
    for film in Film.objects.order_by("title"):
        print(film, film.status, *film.genres, film.poster_url or film.tmdb_id, film.age, film.audience)
    claims.refresh(list(Film.objects.values_list("pk", flat=True)))
print(FilmSource.objects.get(outside_id="disc").facts["title"], Rating.objects.count())
""")
    films = [
        "Airplane! (1981) listed Comedy None None None",
        "Fight Club (1999) listed Drama None None None",
        "Heat (1995) listed None None None",
        "Jaws (1975) listed Adventure Horror Thriller 578 13 None",
        "La Haine (1995) listed Crime 406 16 None",
        "Le Trou (1960) listed None None None",
        "Only ours (2001) private Paperback https://shop.example/cover.jpg None None",
        "Quiet Ferry (2025) proposed Drama None None None",
        "The Boy and the Heron (2023) listed Animation 508883 12 None",
        "Toy Story (1995) listed Comedy Animation 862 None None",
    ]
    assert printed.splitlines() == [*films, *films, "Toy Story (2 discs) 3"]


def test_an_upgraded_site_gets_the_film_notes(site):
    """The backup's film is made up, so its note is too."""
    site.run("restore", Path(__file__).parent / "backups/0.3.0.zip")
    printed = site.python(r"""
from recommender.formats import film_notes
from recommender.services.catalogue import noting
from recommender.services.operations.sweep import due_tasks
film_notes._file = lambda: b"\ntt9900010\tHarbour Lights (1981)\tA pilot comes home.\tsea\t0000040"
print("apply_notes" in due_tasks(), noting.catch_up(), "apply_notes" in due_tasks())
print(*Film.objects.values_list("premise", "dials__sad").get(imdb_id="tt9900010"))
""")
    assert printed.splitlines() == ["True 1 False", "A pilot comes home. 4"]


def without_huge_audience(backup, folder):
    """Only SQLite could store it."""
    with zipfile.ZipFile(backup) as source, zipfile.ZipFile(folder / "backup.zip", "w") as copy:
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(
                name, content.replace(b"99999999999", b"null") if name.endswith("film.jsonl") else content
            )
    return folder / "backup.zip"


@pytest.mark.parametrize("kind", ["site", "production_site"])
def test_a_released_backup_restores_into_a_migrated_site_and_its_imports_can_be_undone(request, kind):
    """Bo imported two overlapping files, rejected a match, removed a rating and rated by hand."""
    site = request.getfixturevalue(kind)
    site.run("restore", Path(__file__).parent / "backups/0.1.0-histories.zip")
    printed = site.python("""
from recommender.services import imports
bo = User.objects.get(username="bo")
imports.run_pending()
for member_import in [None, *bo.imports.order_by("pk")]:
    member_import and imports.undo_import(member_import)
    marks = bo.marks.values_list("film__title", "kind")
    print(sorted(bo.ratings.values_list("film__title", "stars")), *marks)
print(Film.objects.get(year=2014).title, *Film.objects.get(title="Nine").genres, *bo.added_films.all())
""")
    assert printed.splitlines() == [
        "[('Fargo', 2.0), ('Heat', 4.5), ('The Matrix', 5.0)]",
        "[('Fargo', 2.0), ('Heat', 4.5), ('The Matrix', 4.0)]",
        "[('Fargo', 2.0)] ('The Matrix', 'seen')",
        "Birdman: Or (The Unexpected Virtue of Ignorance) Drama By hand (2025)",
    ]


def test_a_released_backup_restores_unless_damaged_or_later_and_other_files_are_safe(empty_site, tmp_path):
    def altered(name, change):
        with (
            zipfile.ZipFile(FIRST_RELEASED) as source,
            zipfile.ZipFile(tmp_path / "altered.zip", "w") as copy,
        ):
            for member in source.namelist():
                copy.writestr(member, change(source.read(member)) if member == name else source.read(member))
        return empty_site.run("restore", tmp_path / "altered.zip", check=False).stderr

    assert "later version" in altered(
        "recsite-backup.json", lambda text: text.replace(b"0001_initial", b"0999_next")
    )
    assert "is damaged" in altered("recommender_rating.jsonl", lambda text: b"")
    assert empty_site.python("print(User.objects.count())") == "0"
    (notes := tmp_path / "notes.txt").write_text("Mine")
    assert "not a whole recsite backup" in empty_site.run("backup", notes, check=False).stderr
    assert notes.read_text() == "Mine"

    empty_site.run("restore", FIRST_RELEASED)
    exported = empty_site.run("export_ratings", "ada").stdout
    assert ",,Amélie,1996,4.5,rated,2020-01-02T03:04:05.678000+00:00" in exported
    assert len(exported.splitlines()) == 5
