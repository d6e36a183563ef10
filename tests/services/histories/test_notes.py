"""What a member wrote is lost only when they remove it, and then it is gone."""

import zipfile
from datetime import date, timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from recommender.formats.history.letterboxd_feed import read_feed
from recommender.models import Film, ImportRow, Viewing
from recommender.services import imports
from recommender.services.connections.histories import import_new
from recommender.services.datasets import leftovers
from recommender.services.duplicates import merges
from recommender.services.errors import Refusal
from recommender.services.histories import diary, marks, note_room, standings
from recommender.services.histories.diary_rules import UNDO_TIME
from recommender.services.operations import backups, sweep
from tests.support.fixtures import add_films, export_text, import_text, make_member
from tests.support.letterboxd_feed import feed_item, feed_of

DAY = date(2024, 3, 9)


@pytest.fixture
def heat(db):
    return add_films(("Heat", 1995))[0]


@pytest.fixture
def jaws(db):
    return add_films(("Jaws", 1975))[0]


def notes(user):
    return sorted((own.film.title, str(own.watched_on), own.note) for own in user.viewings.all())


def import_review(user, text="A review.", day=DAY, rewatch=""):
    header = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Review,Tags,Watched Date"
    row = f"2024-03-10,Heat,1995,https://boxd.it/entry1,,{rewatch},{text},,{day}"
    return import_text(user, f"{header}\n{row}", "reviews.csv")


def import_sheet(user, cell="2024-03-09", note="with Sam", **answers):
    return import_text(user, f"Title,Year,Seen on,Notes\nHeat,1995,{cell},{note}", **answers)


def backed_up(folder):
    call_command("backup", folder / "backup.zip")
    with zipfile.ZipFile(folder / "backup.zip") as backup:
        return {name: backup.read(name).decode() for name in backup.namelist()}


def test_a_merge_keeps_a_note_beside_a_removed_viewing(ada, heat, jaws):
    diary.log(ada, heat, DAY, "Mine")
    diary.remove(ada, diary.log(ada, heat, DAY)[0].pk)
    diary.log(ada, jaws, DAY)
    merges.merge_films(jaws, [heat])
    assert notes(ada) == [("Jaws", "2024-03-09", "Mine")]


def test_every_sources_note_is_kept_until_its_import_is_undone(ada, heat):
    diary.log(ada, heat, DAY, "Mine")
    review = import_review(ada)
    import_sheet(ada)
    assert notes(ada) == [("Heat", "2024-03-09", "Mine\n\nA review.\n\nwith Sam")]
    imports.undo_import(review)
    assert notes(ada) == [("Heat", "2024-03-09", "Mine\n\nwith Sam")]


def test_a_review_that_was_rewritten_on_its_site_replaces_its_old_self(ada, heat):
    for text in ("First.", "Second.", "First."):  # The last is an old export again.
        import_review(ada, text)
    assert notes(ada) == [("Heat", "2024-03-09", "Second.")]


@pytest.mark.parametrize(("again", "left"), [("", ["", "Mine"]), ("Other", ["Mine", "Other"])])
def test_undo_brings_a_note_back_after_the_day_is_logged_again(ada, heat, again, left):
    removal = diary.remove(ada, diary.log(ada, heat, DAY, "Mine")[0].pk)
    diary.log(ada, heat, DAY, again)
    standings.undo_tap(ada, removal.pk)
    assert [own[2] for own in notes(ada)] == left


def test_logging_a_removed_note_again_leaves_nothing_to_undo(ada, heat):
    viewing, _ = diary.log(ada, heat, DAY, "Mine")
    removal = diary.remove(ada, viewing.pk)
    assert diary.log(ada, heat, DAY, "Mine")[0] == viewing
    with pytest.raises(Refusal, match="nothing left to undo"):
        standings.undo_tap(ada, removal.pk)


def test_a_deleted_films_notes_are_counted_and_kept(staff, ada, heat, jaws):
    viewing, _ = diary.log(ada, heat, DAY, "Mine")
    page = f"/admin/recommender/film/{heat.pk}/delete/"
    shown = staff.get(page).text
    assert ("1 viewing, with 1 note." in shown, "Mine" in shown) == (True, False)
    staff.post(page, {"post": "yes"})
    assert (notes(ada), ",Heat,1995,,diary,2024-03-09,,,,,Mine," in export_text(ada)) == ([], True)
    assert not Film.objects.visible_to(ada).exclude(pk=jaws.pk).exists()
    add_films(("Heat", 1995))
    imports.run_pending()
    imports.undo_import(ada.imports.get())
    assert (notes(ada), ada.viewings.get().pk) == ([("Heat", "2024-03-09", "Mine")], viewing.pk)


def test_an_edit_outlives_its_import_even_with_no_film(ada, heat):
    review = import_review(ada)
    diary.change(ada, ada.viewings.get().pk, note="Mine")
    imports.choose_film(review.rows.get(), None)
    imports.undo_import(review)
    assert "Mine" in export_text(ada)
    imports.forget_import(ada.imports.get(state="done"))
    assert not Viewing.everything.exists()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("how", ["page", "api", "edit"])
def test_old_words_are_erased_and_never_return(api, ada, heat, jaws, how, tmp_path, monkeypatch):
    review = import_review(ada, "Rosebud is a sledge.")
    viewing = ada.viewings.get()
    if how == "page":
        removal = diary.remove(ada, viewing.pk)
        later = timezone.now() + UNDO_TIME + timedelta(seconds=1)
        monkeypatch.setattr(timezone, "now", lambda: later)
        with pytest.raises(Refusal, match="nothing left to undo"):
            standings.undo_tap(ada, removal.pk)
        sweep.due_tasks()
    elif how == "api":
        api.delete(f"/api/v1/me/diary/{viewing.pk}/")
    else:
        diary.change(ada, viewing.pk, note="Mine")
    assert "Rosebud" not in str(backed_up(tmp_path))
    import_review(ada, "Rosebud is a sledge.")
    imports.choose_film(review.rows.get(), jaws)
    leftovers.delete_in_turns(Film.objects.all())
    import_review(ada, "Rosebud is a sledge.")
    add_films(("Heat", 1995))
    imports.run_pending()
    assert [own[2] for own in notes(ada)] == (["Mine"] if how == "edit" else [])
    assert "Rosebud" not in str(backed_up(tmp_path))


def test_a_corrected_match_moves_the_viewing_whole(ada, heat, jaws):
    review = import_review(ada)
    viewing = diary.change(ada, ada.viewings.get().pk, note="Mine")
    imports.choose_film(review.rows.get(), jaws)
    assert (notes(ada), ada.viewings.get().pk) == ([("Jaws", "2024-03-09", "Mine")], viewing.pk)
    assert list(ada.marks.values_list("film__title", "kind")) == [("Jaws", "seen")]


def test_a_corrected_match_leaves_what_was_logged_by_hand(ada, heat, jaws):
    diary.log(ada, heat, DAY, "Mine")
    imports.choose_film(import_review(ada).rows.get(), jaws)
    assert notes(ada) == [("Heat", "2024-03-09", "Mine"), ("Jaws", "2024-03-09", "A review.")]


def test_a_corrected_day_moves_the_viewing_and_undo_moves_it_back(ada, heat):
    import_review(ada, day="2024-03-10")
    diary.change(ada, ada.viewings.get().pk, note="Mine")
    corrected = import_review(ada)
    assert (notes(ada), corrected.rows.get().outcome) == ([("Heat", "2024-03-09", "Mine")], "imported")
    imports.undo_import(corrected)
    assert notes(ada) == [("Heat", "2024-03-10", "Mine")]


def test_a_corrected_day_joins_the_viewing_that_is_there(ada, heat):
    diary.log(ada, heat, DAY)
    import_review(ada, day="2024-03-10")
    import_review(ada)
    assert notes(ada) == [("Heat", "2024-03-09", "A review.")]


def test_a_feeds_entry_follows_its_day_and_review(ada, heat):
    connection = ada.connections.create(service="letterboxd", state="linked")
    for day, review in [("2024-03-10", ""), ("2024-03-09", "Good."), ("2024-03-10", "Better.")]:
        item = feed_item(7, "Heat", 1995, day, kind="review" if review else "watch", text=review)
        import_new(connection, "Letterboxd", read_feed(feed_of([item])))
        imports.run_pending()
        assert notes(ada) == [("Heat", day, review)]


def test_a_sheet_read_in_the_right_order_moves_its_viewings(ada, heat):
    import_sheet(ada, "03/09/2024", "", dates="dmy")
    import_sheet(ada, "03/09/2024", "", dates="mdy")
    assert notes(ada) == [("Heat", "2024-03-09", "")]
    import_sheet(ada, "2024-09-03", "")
    assert len(notes(ada)) == 2


def test_a_films_address_is_not_taken_for_an_entrys(ada, heat):
    header = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Tags,Watched Date\n"
    for day in ("2023-01-01", "2024-01-01"):
        import_text(
            ada, f"{header}{day},Heat,1995,https://letterboxd.com/film/heat-1995/,,,,{day}", "diary.csv"
        )
    assert len(notes(ada)) == 2


def test_a_rewatch_follows_from_the_diary(ada, heat):
    def rewatches():
        return list(ada.viewings.order_by("watched_on").values_list("is_rewatch", flat=True))

    later, _ = diary.log(ada, heat, DAY + timedelta(days=9))
    first, _ = diary.log(ada, heat, DAY)
    assert rewatches() == [False, True]
    diary.remove(ada, first.pk)
    assert rewatches() == [False]
    diary.change(ada, later.pk, is_rewatch=True)
    assert rewatches() == [True]
    import_review(ben := make_member("ben"), rewatch="Yes")
    assert ben.viewings.get().is_rewatch


@pytest.mark.parametrize("source", ["hand", "sheet"])
def test_removing_a_mistaken_viewing_restores_the_watchlist(ada, heat, source):
    marks.set_mark(ada, heat, "watchlist")
    diary.log(ada, heat, DAY) if source == "hand" else import_sheet(ada)
    assert ada.marks.get().kind == "seen"
    removal = diary.remove(ada, ada.viewings.get().pk)
    assert ada.marks.get().kind == "watchlist"
    standings.undo_tap(ada, removal.pk)
    assert ada.marks.get().kind == "seen"


def test_saving_an_old_form_keeps_a_review_that_came_meanwhile(signed_in, ada, heat):
    viewing, _ = diary.log(ada, heat, DAY, "Mine\nall mine")
    import_review(ada)
    form = {"watched_on": DAY, "initial-watched_on": DAY, "initial-note": "Mine\r\nall mine", "note": "New"}
    for _ in range(2):
        signed_in.post(f"/my/diary/{viewing.pk}/", form)
        assert notes(ada) == [("Heat", "2024-03-09", "New\n\nA review.")]


def test_notes_have_a_limit_in_all(api, ada, heat, monkeypatch):
    monkeypatch.setattr(note_room, "MOST_BYTES", 1000)
    viewing, _ = diary.log(ada, heat, DAY, "é" * 400)
    more = {"movie_id": heat.pk, "watched_on": "2024-01-01", "note": "x" * 300}
    assert list(api.post("/api/v1/me/diary/", more, format="json").json()["errors"]) == ["note"]
    with pytest.raises(Refusal, match="in all"):
        import_sheet(ada, note="x" * 300)
    assert not ImportRow.objects.exists()
    monkeypatch.setattr(note_room, "MOST_BYTES", 100)
    import_text(ada, export_text(ada))
    assert diary.change(ada, viewing.pk, note="é" * 300).note == "é" * 300


@pytest.mark.django_db(transaction=True)
def test_a_backup_holds_few_long_notes_at_once(ada, heat, tmp_path, monkeypatch):
    monkeypatch.setattr(backups, "CHARACTERS_A_LINE", 2500)
    for days in range(5):
        diary.log(ada, heat, DAY + timedelta(days), "x" * 1000)
    tables = backed_up(tmp_path)
    for table in ("recommender_viewing.jsonl", "recommender_statement.jsonl"):
        assert [line.count("x" * 1000) for line in tables[table].splitlines()] == [2, 2, 1]


def test_two_notes_that_were_joined_are_not_doubled_by_a_sheet_that_parts_them(ada, heat):
    for notes_given in (["One"], ["Two"], ["One", "Two"]):
        import_text(
            ada, "Title,Year,Seen on,Notes\n" + "".join(f"Heat,1995,{DAY},{n}\n" for n in notes_given)
        )
    assert notes(ada) == [("Heat", "2024-03-09", "One\n\nTwo")]
