"""A correction belongs to its own import, and can overrule "not a film"."""

import pytest

from recommender.models import Film
from recommender.services import imports
from recommender.services.histories import additions
from tests.support.fixtures import add_films, import_text, make_member, stars_of

SHEET = "Title,Stars out of 5\n"
TYPED = "Title,Year,Stars out of 5,Type\n"


@pytest.fixture
def kongs(db):
    return add_films(("King Kong", 1933), ("King Kong", 2005))


def kong(user, stars):
    return import_text(user, f"{SHEET}King Kong,{stars}").rows.get()


def by_year(user):
    return dict(user.ratings.values_list("film__year", "stars"))


def undo(row):
    imports.undo_import(row.member_import)
    imports.run_pending()


def test_a_correction_moves_no_other_imports_rating_and_goes_with_its_import(ada, kongs):
    imports.choose_film(kong(ada, 4.5), kongs[0])
    second = kong(ada, 1.5)
    assert by_year(ada) == {1933: 1.5}
    imports.choose_film(second, kongs[1])
    assert by_year(ada) == {1933: 4.5, 2005: 1.5}
    undo(second)
    assert by_year(ada) == {1933: 4.5}
    assert kong(ada, 3).film == kongs[0]


def test_a_row_that_followed_an_undone_choice_follows_the_one_before(ada, kongs):
    imports.choose_film(kong(ada, 4.5), kongs[0])
    imports.choose_film(second := kong(ada, 1.5), kongs[1])
    assert kong(ada, 3).film == kongs[1]
    undo(second)
    assert by_year(ada) == {1933: 3}


def test_with_no_choice_left_a_follower_is_to_be_checked_and_leads_nobody(ada, kongs):
    imports.choose_film(first := kong(ada, 4.5), kongs[0])
    follower = kong(ada, 3)
    undo(first)
    follower.refresh_from_db()
    assert (by_year(ada), follower.is_doubtful, kong(ada, 2).outcome) == ({1933: 3}, True, "ambiguous")


def test_undoing_takes_back_a_rejection(ada):
    add_films(("King Kong", 1933))
    imports.choose_film(first := kong(ada, 4.5), None)
    assert kong(ada, 3).outcome == "not_found"
    undo(first)
    assert by_year(ada) == {1933: 3}


def test_an_earlier_import_that_is_matched_again_follows_no_later_choice(ada, kongs):
    first = kong(ada, 4.5)
    imports.choose_film(kong(ada, 1.5), kongs[1])
    add_films(("King Kong", 1976))
    imports.run_pending()
    assert first.candidates.count() == 3


def test_not_a_film_is_overruled_on_the_page_and_put_back(signed_in, ada):
    (film,) = add_films(("Dekalog", 1989))
    row = import_text(ada, TYPED + "Dekalog,1989,4,TV series").rows.get()
    address = f"/my/imports/rows/{row.pk}/"
    assert address in signed_in.get(f"/my/imports/{row.member_import_id}/").text
    assert f'value="{film.pk}"' in signed_in.get(address).text
    signed_in.post(f"{address}settle/", {"film": film.pk})
    assert stars_of(ada) == {"Dekalog": 4}
    page = signed_in.post(f"{address}settle/", {"film": "none", "next": address}, follow=True)
    assert (stars_of(ada), imports.outcome_counts(row.member_import)) == ({}, {"not_a_film": 1})
    assert "is kept under Not a film" in page.text


@pytest.mark.parametrize(
    ("stars", "file", "status"),
    [(4, "a.csv", "rated"), (None, "a.csv", "seen"), (None, "Watchlist.csv", "watchlist")],
)
def test_the_api_overrules_a_row_that_did_not_keep_its_status(api, ada, stars, file, status):
    (film,) = add_films(("Dekalog", 1989))
    rows = import_text(ada, TYPED + "Dekalog,1989,4,TV series").rows
    rows.update(status="not_a_film", stars=stars, file=file)
    row = rows.get()
    api.force_login(ada)
    assert "It is a film" in api.get(f"/my/imports/{row.member_import_id}/").text
    reply = api.put(f"/api/v1/me/imports/{row.member_import_id}/rows/{row.pk}/", {"movie_id": film.pk}).json()
    assert (reply["outcome"], ada.statements.get(film=film).kind) == ("imported", status)


def test_a_series_does_not_follow_the_film_of_its_name(ada):
    (film,) = add_films(("Fargo", 1996))
    both = import_text(ada, TYPED + "Fargo,1996,4,Movie\nFargo,1996,2,TV series")
    imports.choose_film(both.rows.get(stars=4), film)
    import_text(ada, TYPED + "Fargo,1996,1,TV series")
    assert stars_of(ada) == {"Fargo": 4}


@pytest.mark.parametrize(
    "add", [lambda row: imports.add_missing(row.member_import.user), imports.add_row_film]
)
def test_a_row_without_a_year_joins_the_film_that_another_member_added(ada, add):
    film = additions.add_film(make_member("bo"), title="The Quiet Ferry", year=2025)
    add(import_text(ada, SHEET + "Quiet Ferry,4").rows.get())
    imports.run_pending()
    assert (ada.ratings.get().film, Film.objects.count()) == (film, 1)


def test_a_row_without_a_year_finds_the_members_own_film_unless_they_say_no(ada):
    film = additions.add_film(ada, title="Quiet Ferry", year=2025)
    row = import_text(ada, SHEET + "Quiet Ferry,4").rows.get()
    assert (row.film, row.is_doubtful) == (film, True)
    assert imports.add_row_film(row).year is None
