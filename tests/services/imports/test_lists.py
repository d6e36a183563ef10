"""Lists through an import: what arrives, what stays as the member left it, and what an undo takes back."""

import pytest

from recommender.formats.history import entries as history_entries
from recommender.models import Film, FilmList, ImportedEntry, ImportedList, ListEntry
from recommender.services import imports
from recommender.services.accounts import members
from recommender.services.base.turns import Turns
from recommender.services.catalogue import films as catalogue
from recommender.services.duplicates import mending, merges
from recommender.services.errors import Refusal
from recommender.services.film_lists import arrivals, entries, keeping
from recommender.services.histories import additions
from recommender.services.imports import importer
from recommender.services.recommending.profiles import profile_of
from tests.support.fixtures import add_films, import_text, stars_of
from tests.support.letterboxd_lists import list_file, zip_of

ADDRESS = "https://boxd.it/list1"
TITLES = {
    "A": "Alien",
    "B": "Brazil",
    "C": "Casino",
    "D": "Dune",
    "E": "Elf",
    "K": "King Kong",
    "Z": "Zardoz",
}


@pytest.fixture
def film(db):
    """By initial. Zardoz is missing, and two films are King Kong."""
    add_films(("King Kong", 2000), ("King Kong", 2000))
    return dict(zip("ABCDE", add_films(*((TITLES[letter], 2000) for letter in "ABCDE")), strict=True))


def file_of(letters, name="Best", address=ADDRESS, description="", **notes):
    films = [(TITLES[letter], 2000, notes.get(letter, "")) for letter in letters]
    return list_file(name, films, address=address, description=description)


def bring(user, *arguments, **given):
    return import_text(user, zip_of({"lists/best.csv": file_of(*arguments, **given)}), "export.zip")


def order(user):
    return "".join(
        entry.film.title[0] for entry in ListEntry.objects.filter(film_list__owner=user).order_by("position")
    )


def state(user):
    film_list = user.film_lists.get()
    notes = {entry.film.title[0]: entry.note for entry in film_list.entries.exclude(note="")}
    return film_list.name, film_list.description, order(user), notes


def reasons(member_import):
    return list(member_import.rows.order_by("pk").values_list("reason", flat=True))


def test_a_list_says_nothing_of_what_was_seen(ada, film):
    report = bring(ada, "CKAZ", description="<b>Mine</b> &amp; yours", A="<i>Wow</i>")
    assert state(ada) == ("Best", "Mine & yours", "CA", {"A": "Wow"})
    assert imports.outcome_counts(report) == {"ambiguous": 1, "not_found": 1, "imported": 2}
    assert ada.film_lists.get().group is None
    assert not ada.statements.exists()
    assert not len(profile_of(ada).hidden)


def test_a_later_export_arrives_and_its_undoing_restores_the_earlier(ada, film):
    first = bring(ada, "ABC", description="Old", A="Good")
    again = bring(ada, "ABC", description="Old", A="Good")
    assert imports.outcome_counts(again) == {"unchanged": 3}
    later = bring(ada, "CDAB", name="Better", description="New", A="Great")
    assert state(ada) == ("Better", "New", "CDAB", {"A": "Great"})
    imports.undo_import(later)
    imports.undo_import(first)
    assert state(ada) == ("Best", "Old", "ABC", {"A": "Good"})
    assert imports.outcome_counts(again) == {"imported": 3}
    imports.undo_import(again)
    assert not FilmList.objects.exists()


def test_changes_by_hand_stay(ada, film):
    bring(ada, "ABC", description="Old")
    list_id = ada.film_lists.get().pk
    keeping.change_list(ada, list_id, name="Mine", description="My words")
    entries.remove_film(ada, list_id, film["B"])
    entries.move_film(ada, list_id, film["C"], 1)
    own = import_text(ada, imports.list_download(ada, ada.film_lists.get()).content, unrated="list")
    later = bring(ada, "ABCD", description="New")
    assert state(ada) == ("Mine", "My words", "CDA", {})
    assert reasons(later)[1] == "You have taken it off that list."
    imports.undo_import(later)
    imports.undo_import(own)
    assert state(ada) == ("Mine", "My words", "CA", {})


def test_undoing_leaves_what_was_added_by_hand(ada, film):
    report = bring(ada, "ABC", description="Old")
    list_id = ada.film_lists.get().pk
    entries.remove_film(ada, list_id, film["A"])
    for letter in "AE":
        entries.add_film(ada, list_id, film[letter])
    later = bring(ada, "EDCB")
    assert order(ada) == "DCBAE"
    imports.undo_import(later)
    imports.undo_import(report)
    assert state(ada) == ("Best", "", "AE", {})


def test_a_list_made_by_hand_outlives_an_import_into_it(ada, film):
    keeping.make_list(ada, "best")
    report = bring(ada, "AB")
    assert state(ada) == ("best", "", "AB", {})
    imports.undo_import(report)
    assert state(ada) == ("best", "", "", {})


def test_lists_are_known_by_address_and_then_by_name(ada, film):
    files = {"lists/a.csv": file_of("A"), "lists/b.csv": file_of("B", address="https://boxd.it/list2")}
    import_text(ada, zip_of(files))
    import_text(ada, zip_of(dict(reversed(files.items()))))
    bring(ada, "C", address="https://boxd.it/list3")
    import_text(ada, "Title,Year\nDune,2000\n", "Canon.csv", unrated="list")
    keeping.change_list(ada, ada.film_lists.get(name="Canon").pk, name="Renamed")
    import_text(ada, "Title,Year\nDune,2000\n", "Canon.csv", unrated="list")
    assert [(own.name, own.entries.get().film.title) for own in ada.film_lists.order_by("pk")] == [
        ("Best", "Alien"),
        ("Best", "Brazil"),
        ("Best", "Casino"),
        ("Renamed", "Dune"),
    ]


def test_deleting_the_report_keeps_the_list_through_a_later_undo(ada, film):
    for _ in range(2):
        imports.forget_import(bring(ada, "BZA", A="Good"))
    assert ImportedEntry.objects.count() == 2
    imports.undo_import(bring(ada, "ABC", A="Great"))
    assert state(ada) == ("Best", "", "BA", {"A": "Good"})


def test_rows_take_their_places_when_they_are_settled(ada, film):
    report = bring(ada, "ZAKB", K="Ape", Z="Head")
    imports.choose_film(report.rows.get(title="King Kong"), Film.objects.filter(title="King Kong")[0])
    assert order(ada) == "AKB"
    add_films(("Zardoz", 2000))
    imports.run_pending()
    assert order(ada) == "ZAKB"
    imports.choose_film(report.rows.get(title="King Kong"), film["E"])
    assert state(ada) == ("Best", "", "ZAEB", {"E": "Ape", "Z": "Head"})
    imports.choose_film(report.rows.get(title="Alien"), None)
    assert order(ada) == "ZEB"


def rated_and_listed(title, address):
    return {
        "ratings.csv": f"Name,Year,Letterboxd URI,Rating\n{title},2000,{address},4\n",
        "lists/best.csv": file_of(title[0]),
    }


def test_another_address_on_a_list_holds_back_neither_the_film_nor_its_rating(ada, film):
    import_text(ada, zip_of(rated_and_listed("Alien", "https://boxd.it/other")))
    assert (order(ada), stars_of(ada)) == ("A", {"Alien": 4})
    later = import_text(ada, file_of("A").replace("Alien2000", "third"), unrated="list")
    assert imports.outcome_counts(later) == {"unchanged": 1}


def test_namesakes_on_one_list_are_asked_about(ada, film):
    report = import_text(ada, file_of("AA").replace("Alien2000", "other", 1), unrated="list")
    assert imports.outcome_counts(report) == {"ambiguous": 2}


@pytest.mark.parametrize("list_comes_later", [False, True])
def test_a_choice_reaches_a_list_that_has_the_films_short_address(ada, film, list_comes_later):
    files = rated_and_listed("King Kong", "https://letterboxd.com/film/king-kong/")
    report = import_text(ada, zip_of({"ratings.csv": files["ratings.csv"]} if list_comes_later else files))
    imports.choose_film(report.rows.get(status="rated"), film["E"])
    if list_comes_later:
        bring(ada, "K")
    assert order(ada) == "E"


def test_a_missing_film_is_added_kept_mended_and_undone(ada, film):
    report = bring(ada, "AZB")
    imports.add_missing(ada)
    imports.run_pending()
    zardoz = Film.objects.get(title="Zardoz")
    imports.undo_import(import_text(ada, "Title,Year,Rating\nZardoz,2000,3.5\n"))
    additions.delete_abandoned_films()
    assert [entry.film for entry in entries.entries_of(ada, ada.film_lists.get())][1] == zardoz
    imports.undo_import(report)
    assert not Film.objects.filter(title="Zardoz").exists()

    imports.add_row_film(bring(ada, "AZB").rows.get(title="Zardoz"))
    mending.mend_film(ada, Film.objects.get(title="Zardoz"), title="Elf", year=2000)
    assert order(ada) == "AEB"
    assert not Film.objects.filter(title="Zardoz").exists()


def test_merging_leaves_one_entry_with_both_notes(ada, film):
    report = bring(ada, "ABCD", A="First", C="Second")
    entries.remove_film(ada, ada.film_lists.get().pk, film["B"])
    merges.merge_films(film["C"], [film["A"]])
    merges.merge_films(film["B"], [film["D"]])
    assert state(ada) == ("Best", "", "CB", {"C": "First\n\nSecond"})
    imports.undo_import(report)
    assert not FilmList.objects.exists()


def test_a_deleted_films_row_is_open_again(ada, film):
    report = bring(ada, "ABC", B="Ducts")
    catalogue.delete_films(Film.objects.filter(title="Brazil"))
    imports.run_pending()
    assert (order(ada), report.rows.get(title="Brazil").outcome) == ("AC", "not_found")
    add_films(("Brazil", 2000))
    imports.run_pending()
    assert state(ada) == ("Best", "", "ABC", {"B": "Ducts"})


@pytest.mark.parametrize("steps_before", [0, 1, 2])
def test_a_list_deleted_while_its_import_runs_stays_deleted(ada, film, steps_before):
    report = imports.start(ada, zip_of({"lists/best.csv": file_of("AB", A="Secret")}), "export.zip")
    steps = importer.steps_of(report, Turns())
    for _ in range(steps_before):
        next(steps)
    keeping.delete_list(ada, ada.film_lists.get().pk)
    list(steps)
    report.refresh_from_db()
    assert report.state == "done"
    assert not FilmList.objects.exists()
    assert not ImportedList.objects.exists()


def test_two_waiting_imports_make_one_list_in_whichever_order_they_run(ada, film):
    uploads = [imports.start(ada, zip_of({"lists/a.csv": file_of(own)}), "a.zip") for own in ("AB", "BCA")]
    for report in reversed(uploads):
        imports.run_now(report)
    assert state(ada) == ("Best", "", "BCA", {})


def test_an_imdb_list_keeps_its_ratings_too(ada, film):
    text = (
        "Position,Const,Created,Description,Title,Title Type,Year,Your Rating,Date Rated\n"
        "2,,2020-01-01,Second,Alien,Movie,2000,8,2019-05-05\n"
        "1,,2020-01-01,,Brazil,Movie,2000,,\n"
        "3,,2020-01-01,,Casino,TV Series,2000,,\n"
    )
    import_text(ada, text, "Critics' poll.csv", unrated="list")
    assert state(ada) == ("Critics' poll", "", "BA", {"A": "Second"})
    assert stars_of(ada) == {"Alien": 4}
    assert not ada.marks.exclude(film=film["A"]).exists()


@pytest.mark.parametrize(
    ("module", "limit", "value", "words"),
    [
        (keeping, "MOST_LISTS", 0, "You can keep 0 lists"),
        (keeping, "LONGEST_DESCRIPTION", 3, "description of “Best”"),
        (keeping, "LONGEST_DESCRIPTION", 4, "line 6: a note"),
        (entries, "MOST_FILMS", 1, "“Best” has 2"),
        (arrivals, "MOST_NOTE_BYTES", 8, "in all"),
    ],
)
def test_limits_refuse_before_anything_is_stored(ada, monkeypatch, module, limit, value, words):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(Refusal, match=words):
        bring(ada, "AB", description="Four", A="Longer")
    assert not ada.imports.exists()
    assert not ada.film_lists.exists()


@pytest.mark.parametrize(("module", "limit"), [(entries, "MOST_FILMS"), (history_entries, "MOST_ROWS")])
def test_a_history_is_imported_although_its_lists_are_too_long(ada, film, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    files = {
        "ratings.csv": "Name,Year,Letterboxd URI,Rating\nElf,2000,,4\n",
        "lists/best.csv": file_of("ABC"),
    }
    report = import_text(ada, zip_of(files), "export.zip")
    assert (ada.ratings.get().stars, ada.film_lists.count()) == (4, 0)
    assert report.rows.get(outcome="invalid").note.startswith("Every list was left out. A")


def test_a_full_list_takes_no_more(ada, film, monkeypatch):
    monkeypatch.setattr(entries, "MOST_FILMS", 3)
    monkeypatch.setattr(keeping, "MOST_LISTS", 1)
    bring(ada, "AB")
    assert reasons(bring(ada, "CD")) == ["", "That list is full, at 3 films."]
    assert order(ada) == "ABC"
    with pytest.raises(Refusal, match="would add 1 to yours"):
        bring(ada, "A", address="https://boxd.it/list2")


def test_what_imports_said_of_a_list_goes_with_the_account(ada, film):
    imports.forget_import(bring(ada, "AB", A="Secret"))
    bring(ada, "AZ")
    imports.add_missing(ada)
    imports.run_pending()
    members.delete_account(ada)
    assert [table.objects.count() for table in (FilmList, ImportedList, ImportedEntry)] == [0, 0, 0]
    assert not Film.objects.filter(title="Zardoz").exists()


def test_importing_again_stores_no_note_that_was_erased(ada, film):
    bring(ada, "AB", A="Secret", B="Kept")
    entries.remove_film(ada, ada.film_lists.get().pk, film["A"], can_undo=False)
    bring(ada, "AB", A="Secret", B="Kept")
    assert set(ImportedEntry.objects.values_list("note", flat=True)) == {"", "Kept"}
