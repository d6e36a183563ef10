from datetime import UTC, datetime

import pytest

from recommender.models import Film, Import
from recommender.services import imports
from recommender.services.duplicates import merges
from recommender.services.histories import additions, marks, ratings
from tests.support.fixtures import add_films, import_text, stars_of

HEADER = "Title,Year,Stars out of 5,Date\n"
FIRST = HEADER + "Heat,1995,1,2024-01-01\nThe Matrix,1999,5,2024-01-01\n"
SECOND = HEADER + "Heat,1995,4.5,2025-01-01\nThe Matrix,1999,4,2020-01-01\n"
WATCHLIST = "Date,Name,Year,Letterboxd URI\n2024-01-01,Heat,1995,https://boxd.it/a\n,The Matrix,1999,https://boxd.it/b\n"


@pytest.fixture
def heat(db):
    return add_films(("Heat", 1995))[0]


@pytest.fixture
def matrix(db):
    return add_films(("The Matrix", 1999))[0]


def marks_of(user):
    return set(user.marks.values_list("film__title", "kind"))


def test_overlapping_imports_are_undone_in_any_order(ada, heat, matrix):
    first, second = import_text(ada, FIRST), import_text(ada, SECOND)
    assert stars_of(ada) == {"Heat": 4.5, "The Matrix": 5}
    imports.undo_import(first)
    assert stars_of(ada) == {"Heat": 4.5, "The Matrix": 4}
    assert imports.outcome_counts(second) == {"imported": 2}
    imports.undo_import(second)
    assert stars_of(ada) == {}


def test_undoing_one_of_two_uploads_keeps_the_other(ada, heat, matrix):
    first, _ = import_text(ada, FIRST), import_text(ada, FIRST)
    imports.undo_import(first)
    assert stars_of(ada) == {"Heat": 1, "The Matrix": 5}


def test_a_repeat_brings_back_nothing_that_the_member_has_changed(ada, heat, matrix):
    import_text(ada, WATCHLIST, "watchlist.csv")
    import_text(ada, HEADER + "Heat,1995,3,")
    marks.set_mark(ada, matrix, "dismissed")
    import_text(ada, WATCHLIST, "watchlist.csv")
    assert marks_of(ada) == {("The Matrix", "dismissed")}

    imports.forget_import(import_text(ada, FIRST))
    ratings.unrate(ada, heat)
    assert import_text(ada, FIRST).rows.get(film=heat).remark == "You have removed this rating since."
    assert stars_of(ada) == {"The Matrix": 5}


@pytest.mark.parametrize("way", ["import", "seen in an import", "admin", "merge"])
def test_however_a_film_is_watched_it_leaves_the_watchlist(ada, heat, matrix, staff, way):
    if way == "merge":
        ratings.rate(ada, matrix, 4)
    marks.set_mark(ada, heat, "watchlist")
    if way == "import":
        import_text(ada, FIRST)
    elif way == "seen in an import":
        import_text(ada, WATCHLIST, "watched.csv")
    elif way == "admin":
        staff.post("/admin/recommender/rating/add/", {"user": ada.pk, "film": heat.pk, "stars": 4.0})
    else:
        merges.merge_films(heat, [matrix])
    assert not ada.marks.filter(kind="watchlist").exists()


def test_a_wish_to_watch_again_survives_a_repeat(ada, heat, matrix):
    import_text(ada, FIRST)
    marks.set_mark(ada, heat, "watchlist")
    import_text(ada, FIRST)
    assert marks_of(ada) == {("Heat", "watchlist")}


@pytest.mark.parametrize("date", ["2024-01-01", ""])
def test_a_second_upload_corrects_the_scale(ada, heat, date):
    for scale, stars in ((10, 2), (5, 4), (100, 0.5), (5, 4)):
        import_text(ada, f"Title,Rating,Date\nHeat,4,{date}", scale=scale)
        assert stars_of(ada) == {"Heat": stars}


def test_a_rating_confirmed_by_hand_outlives_its_import(ada, heat, matrix):
    member_import = import_text(ada, FIRST)
    ratings.rate(ada, heat, 1)
    imports.undo_import(member_import)
    assert list(ada.ratings.values_list("stars", "rated_at")) == [(1, datetime(2024, 1, 1, tzinfo=UTC))]


def test_undoing_keeps_a_film_that_was_added_by_hand(ada):
    film = additions.add_film(ada, title="Heat", year=1995)
    member_import = import_text(ada, FIRST)
    imports.add_missing(ada)
    imports.run_pending()
    imports.undo_import(member_import)
    assert list(Film.objects.all()) == list(Film.objects.visible_to(ada)) == [film]


def test_an_undo_that_is_cut_short_is_finished_in_the_background(ada, heat, matrix):
    import_text(ada, FIRST)
    Import.objects.update(state="undone", progress=0)
    assert imports.has_work()
    imports.run_pending()
    assert (stars_of(ada), imports.has_work()) == ({}, False)


def test_a_tap_is_undone_once_and_only_by_its_owner(signed_in, staff, ada, heat):
    first = ratings.rate(ada, heat, 2)
    second = ratings.rate(ada, heat, 5)
    staff.post(f"/my/undo/{second.pk}/")
    signed_in.post(f"/my/undo/{first.pk}/")
    assert stars_of(ada) == {"Heat": 5}
    signed_in.post(f"/my/undo/{second.pk}/")
    assert "nothing left to undo" in signed_in.post(f"/my/undo/{second.pk}/", follow=True).text
    assert stars_of(ada) == {}


def test_clearing_a_duplicate_does_not_clear_the_film_that_it_is_merged_with(ada, heat, matrix):
    import_text(ada, FIRST)
    ratings.unrate(ada, heat)
    merges.merge_films(heat, [matrix])
    assert stars_of(ada) == {"Heat": 5}
