from io import StringIO

import pytest
from django.core.management import call_command

from recommender.formats.records import DatasetContents, FilmRecord
from recommender.models import Dataset, Film, ImportRow, Stamp
from recommender.services import datasets, imports
from recommender.services.accounts import members
from recommender.services.base import background
from recommender.services.catalogue.films import delete_films
from recommender.services.errors import Refusal
from recommender.services.histories import additions, marks, ratings
from recommender.services.recommending import lists
from tests.support.fixtures import SAMPLES, add_films, export_text, ids, import_text, make_member, stars_of

HEADER = "Title,Year,Stars out of 5,Date\n"


def outcomes(member_import):
    return list(member_import.rows.order_by("pk").values_list("outcome", flat=True))


def offered(user):
    return set(ids(lists.top_list(user, 100)))


@pytest.fixture
def emmas(films):
    return add_films(("Emma", 1996), ("Emma", 1996))


def test_the_latest_rating_wins_and_dates_are_kept(ada, films):
    ratings.rate(ada, films["Horror B"], 1)
    header = HEADER.replace("Date", "Date rated")
    rows = "Horror A,1960,2,2021-01-01\nHorror A,1960,4,2023-05-06\n"
    rows += "Horror A,1960,3,2022-01-01\nHorror B,1964,5,2020-01-01"
    assert outcomes(import_text(ada, header + rows)) == ["unchanged", "imported", "unchanged", "unchanged"]
    assert outcomes(import_text(ada, HEADER + "Horror A,1960,1,")) == ["unchanged"]
    assert stars_of(ada) == {"Horror A": 4, "Horror B": 1}
    assert str(ada.ratings.get(stars=4).rated_at.date()) == "2023-05-06"


def test_an_import_causes_one_refresh_and_its_repeat_none(ada, films, monkeypatch):
    sent = []
    monkeypatch.setattr(background, "send", lambda task, *args: sent.append(task))
    text = HEADER + "".join(f"{film.title},{film.year},4,\n" for film in films.values())
    import_text(ada, text)
    stamp = Stamp.objects.get(user=ada).value
    assert set(outcomes(import_text(ada, text))) == {"unchanged"}
    assert (sent.count("refresh_lists"), Stamp.objects.get(user=ada).value) == (1, stamp)


def test_candidates_are_held_back_until_the_row_is_settled(ada, emmas):
    first, second = emmas
    assert {first.pk, second.pk} <= offered(ada)
    row = import_text(ada, HEADER + "Emma,1996,3,").rows.get()
    assert (row.outcome, {first.pk, second.pk} & offered(ada)) == ("ambiguous", set())

    imports.choose_film(row, first)
    assert {first.pk, second.pk} & offered(ada) == {second.pk}
    imports.choose_film(row, second)
    assert [rating.film for rating in ada.ratings.all()] == [second]
    assert outcomes(import_text(ada, HEADER + "Emma,1996,3,")) == ["unchanged"]


def test_two_films_of_one_name_are_settled_apart(ada, emmas):
    text = "Date,Name,Year,Letterboxd URI,Rating\n,Emma,1996,https://boxd.it/a,2\n,Emma,1996,https://boxd.it/b,5\n"
    for row, film in zip(import_text(ada, text).rows.order_by("pk"), emmas, strict=True):
        imports.choose_film(row, film)
    assert dict(ada.ratings.values_list("film", "stars")) == {emmas[0].pk: 2, emmas[1].pk: 5}


def test_a_rejected_match_is_not_made_again(ada, films):
    member_import = import_text(ada, HEADER + "Horror A,1961,3,")
    imports.choose_film(member_import.rows.get(), None)
    add_films(("Unrelated", 2000))
    imports.run_pending()
    assert outcomes(member_import) == outcomes(import_text(ada, HEADER + "Horror A,1961,3,")) == ["not_found"]
    (right,) = add_films(("Horror A", 1961))
    imports.run_pending()
    assert ada.ratings.get().film == right


def test_undoing_restores_what_was_there_but_keeps_later_changes(ada, films):
    import_text(ada, HEADER + "Horror A,1960,1,2001-01-01")
    marks.set_mark(ada, films["Horror C"], "seen")
    before = export_text(ada)
    member_import = import_text(
        ada, HEADER + "Horror A,1960,5,2020-01-01\nHorror B,1964,5,\nHorror C,1968,5,\nLost,2025,2,"
    )
    ratings.rate(ada, films["Horror B"], 2)
    imports.undo_import(member_import)
    assert stars_of(ada) == {"Horror A": 1, "Horror B": 2}
    ratings.unrate(ada, films["Horror B"])
    assert export_text(ada) == before


def test_unmatched_rows_are_exported_and_tried_again(ada, films):
    member_import = import_text(ada, HEADER + "=1+1,2025,2.5,")
    assert ",,'=1+1,2025,2.5,rated," in export_text(ada)
    assert not imports.has_work()
    add_films(("=1+1", 2025))
    imports.run_pending()
    assert (outcomes(member_import), stars_of(ada)) == (["imported"], {"=1+1": 2.5})
    for layout in ("recsite", "letterboxd"):
        import_text(twin := make_member(layout), export_text(ada, layout))
        assert stars_of(twin) == {"=1+1": 2.5}


def test_a_row_whose_film_is_deleted_is_open_again(ada, films):
    member_import = import_text(ada, HEADER + "Horror A,1960,3,")
    delete_films(Film.objects.filter(title="Horror A"))
    imports.run_pending()
    assert outcomes(member_import)[0] in ImportRow.UNMATCHED


def test_every_valid_row_can_end_up_rated(ada, films):
    old = [f"{film.title},{film.year},4,\n" for film in films.values()]
    new = [f"Sequel {n},{2019 + n % 8},3,\n" for n in range(40)]
    import_text(ada, HEADER + "".join(old + new + new[:3]))
    assert ada.ratings.count() == 60
    imports.add_missing(ada)
    imports.run_pending()
    assert (ada.ratings.count(), Film.objects.count()) == (100, 100)


def test_an_added_film_is_shared_by_imports_listed_at_three_and_merged_into_a_later_catalogue(ada, films):
    text = HEADER + "The Quiet Ferry,2025,5,\nPrivate Joke,2024,4,"
    import_text(ada, text)
    imports.add_missing(ada)
    imports.run_pending()
    ferry, bystander = Film.objects.get(year=2025), make_member("bystander")
    import_text(make_member("bo"), HEADER + "quiet ferry,2025,4,")
    assert ferry not in Film.objects.visible_to(bystander)
    assert ferry.pk not in offered(bystander)
    import_text(make_member("cy"), HEADER + "The Quiet Ferry,2025,4,")
    assert ferry.pk in offered(bystander)
    assert lists.fresh_for(bystander) == [ferry.pk]

    later = [
        FilmRecord("1", "Private Joke!", 2024, imdb_id="tt7654321"),
        FilmRecord("2", "The Quiet Ferry", 2025),
    ]
    datasets.load_dataset(DatasetContents("later", later, lambda: iter([])), kind=Dataset.Kind.MOVIELENS)
    assert Film.objects.listed().get(imdb_id="tt7654321").ratings.get().user == ada
    assert Film.objects.get(year=2025).ratings.count() == 3


def test_deleting_an_account_leaves_nothing_of_it(ada, emmas, api):
    import_text(ada, (SAMPLES / "letterboxd-export.zip").read_bytes())
    imports.add_missing(ada)
    imports.run_pending()
    api.post("/api/v1/me/groups/", {})
    api.post("/api/v1/me/feed/")
    assert "sample@example.org" not in (before := dump())
    assert all(
        word in before for word in ('"ada"', "Quiet Bay Ferry", "recommender.group", "recommender.feed")
    )
    members.delete_account(ada)
    assert not any(
        word in dump() for word in ('"ada"', "Quiet Bay Ferry", "recommender.group", "recommender.feed")
    )


def dump():
    call_command("dumpdata", "recommender", exclude=["recommender.BuildChunk"], stdout=(out := StringIO()))
    return out.getvalue()


def test_the_command_names_the_flag_that_answers_its_question(ada, films, tmp_path):
    (tmp_path / "mine.csv").write_text("Title,Rating\nHorror A,8\n")
    with pytest.raises(Refusal, match="--scale 10"):
        call_command("import_ratings", "ada", tmp_path / "mine.csv")
    call_command("import_ratings", "ada", tmp_path / "mine.csv", "--scale", "10")
    assert stars_of(ada) == {"Horror A": 4}


def test_an_unmatched_row_joins_the_film_when_someone_else_adds_it(ada, films):
    import_text(ada, HEADER + "The Quiet Ferry,2025,5,")
    film = additions.add_film(make_member("bo"), title="Quiet Ferry", year=2025)
    imports.run_pending()
    assert (ada.ratings.get().film, film in Film.objects.visible_to(ada)) == (film, True)
