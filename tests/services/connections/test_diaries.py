from datetime import date

import pytest

from recommender.services import connections, imports
from recommender.services.histories import ratings
from tests.support.connections import check_of, marks_of, page_of, press, set_up, work, work_later
from tests.support.fixtures import add_films, stars_of


@pytest.fixture
def diary(letterboxd, settings, ada):
    settings.LETTERBOXD_URL = letterboxd.url
    set_up(allows_letterboxd=True)
    letterboxd.log("ada", "Heat", 1995, 4)
    letterboxd.log("ada", "Alien", 1979)
    return {film.title: film for film in add_films(("Heat", 1995), ("Alien", 1979), ("Bambi", 1942))}


def follow(user, username="ada"):
    page = press(user, "follow", "letterboxd", username=username)
    work()
    return page


def test_a_diarys_new_and_changed_entries_arrive_once(ada, letterboxd, diary):
    follow(ada, "https://letterboxd.com/Ada/films/")
    assert (stars_of(ada), marks_of(ada)) == ({"Heat": 4}, {("Alien", "seen")})
    follow(ada)
    work_later()
    assert ada.imports.count() == 1
    letterboxd.log("ada", "Heat", 1995, 5)  # The same day again, so both are in the feed.
    letterboxd.log("ada", "Bambi", 1942, 3)
    work_later()
    work_later()
    assert stars_of(ada) == {"Heat": 5, "Bambi": 3}
    assert [each.rows.count() for each in ada.imports.order_by("pk")] == [2, 2]
    imports.undo_import(ada.imports.latest("pk"))
    work_later()
    assert stars_of(ada) == {"Heat": 4}


def test_a_rating_made_here_outlasts_a_later_one_in_the_diary(ada, letterboxd, diary):
    ratings.rate(ada, diary["Bambi"], 1)
    ada.statements.update(said_at="2020-01-01T00:00Z")
    letterboxd.log("ada", "Bambi", 1942, 5, watched=date(2024, 5, 1))
    follow(ada)
    assert stars_of(ada) == {"Heat": 4, "Bambi": 1}


def test_a_wrong_name_is_explained_and_can_be_corrected(ada, letterboxd, diary):
    assert "Give your Letterboxd username" in follow(ada, "../../admin")
    assert letterboxd.calls == []
    follow(ada, "adda")
    assert "no member called adda" in page_of(ada)
    follow(ada)
    assert "Following the diary of <strong>ada" in page_of(ada)
    press(ada, "unlink", "letterboxd")
    assert (ada.connections.count(), stars_of(ada)) == (0, {"Heat": 4})


def test_nothing_is_read_while_staff_have_it_off(ada, letterboxd, diary):
    follow(ada)
    set_up(allows_letterboxd=False)
    letterboxd.calls.clear()
    assert "does not follow Letterboxd" in follow(ada, "other")
    work_later()
    assert (letterboxd.calls, connections.has_syncs()) == ([], False)
    assert "is not being read" in page_of(ada)


@pytest.mark.parametrize(
    "fault", ["down", "slow", "broken", "html", "redirect", "cut", "refusing", "empty", "partial"]
)
def test_a_fault_shows_and_loses_nothing(ada, letterboxd, diary, request, fault):
    follow(ada)
    letterboxd.log("ada", "Bambi", 1942, 3)
    letterboxd.fault = fault
    if fault == "slow":
        request.getfixturevalue("impatient")
    work_later()
    is_noticed = fault not in ("empty", "partial")  # A feed does not say how long it should be.
    assert ("Nothing is lost" in page_of(ada)) == bool(check_of("Letterboxd").advice) == is_noticed
    letterboxd.fault = None
    work_later()
    assert (stars_of(ada), ada.imports.count()) == ({"Heat": 4, "Bambi": 3}, 2)


def test_following_again_leaves_undone_what_was_undone(ada, letterboxd, diary):
    follow(ada)
    imports.undo_import(ada.imports.get())
    assert "Stop following your diary?" in page_of(ada, "/account/connections/letterboxd/")
    press(ada, "unlink", "letterboxd")
    letterboxd.log("ada", "Bambi", 1942, 3)
    follow(ada)
    assert stars_of(ada) == {"Bambi": 3}
