"""A member correcting a film that they added."""

import pytest

from recommender.models import Film
from recommender.services import imports
from recommender.services.histories import additions, ratings
from tests.support.fixtures import add_films, api_as, edit_film, import_text, make_member, stars_of


@pytest.fixture
def slip(ada):
    ratings.rate(ada, film := additions.add_film(ada, title="Quiet Fery", year=2025), 4)
    return film


def mend(api, film, **given):
    return api.patch(f"/api/v1/me/movies/{film.pk}/", given, format="json")


def test_the_page_corrects_a_film_in_place(signed_in, ada, slip):
    address = f"/films/{slip.pk}/correct/"
    assert address in signed_in.get(slip.get_absolute_url()).text
    assert 'value="Quiet Fery"' in signed_in.get(address).text
    signed_in.post(address, {"title": "Quiet Ferry", "year": 2024})
    film = ada.ratings.get().film
    assert (film.pk, str(film), film.other_titles) == (slip.pk, "Quiet Ferry (2024)", [])


def test_a_film_that_proves_to_be_here_takes_the_rating(api, ada, slip):
    (listed,) = add_films(("Night Boat", 2025))
    assert "Did you mean" in mend(api, slip, title="Night Boats").json()["detail"]
    assert mend(api, slip, title="night boat").json()["id"] == listed.pk
    assert (stars_of(ada), Film.objects.get_current(slip.pk)) == ({"Night Boat": 4}, listed)


def test_others_keep_their_film_until_they_correct_it_too(api, ada, slip):
    ratings.rate(bo := make_member("bo"), additions.add_film(bo, title="Quiet Fery", year=2025), 2)
    assert "not yours alone" in mend(api, slip, title="QUIET FERY").json()["detail"]
    mended = mend(api, slip, title="Quiet Ferry").json()
    assert (stars_of(ada), stars_of(bo)) == ({"Quiet Ferry": 4}, {"Quiet Fery": 2})
    assert mend(api_as(bo), slip, title="Quiet Ferry").json() == mended
    assert Film.objects.get().added_by.count() == 2


@pytest.mark.parametrize(
    "take_over", [lambda film: additions.approve(Film.objects.all()), lambda film: edit_film(film, year=2024)]
)
def test_a_film_that_is_listed_or_edited_is_for_staff_to_correct(api, signed_in, ada, slip, take_over):
    assert mend(api_as(make_member("bo")), slip, title="Mine").status_code == 404
    take_over(slip)
    assert "staff" in mend(api, slip, title="Mine").json()["detail"]
    signed_in.post(f"/films/{slip.pk}/correct/", {"title": "Mine", "year": 2025})
    assert stars_of(ada) == {"Quiet Fery": 4}


def test_the_file_with_the_slip_finds_the_corrected_film(api, ada):
    text = "Title,Year,Stars out of 5\nQuiet Fery,2025,4"
    mend(api, imports.add_row_film(import_text(ada, text).rows.get()), title="Night Boat")
    assert import_text(ada, text).rows.get().film.title == "Night Boat"


@pytest.mark.parametrize(
    ("typed", "title", "year"),
    [("Dune 2021", "Dune", 2021), ("1917", "1917", None), ("Blade Runner 2049", "Blade Runner 2049", None)],
)
def test_a_year_that_was_searched_for_goes_in_its_own_field(signed_in, typed, title, year):
    form = signed_in.get("/films/add/", {"title": typed}).context["form"]
    assert form.initial == {"title": title, "year": year}


def test_a_title_loses_its_own_year_unless_a_film_is_called_so(ada):
    add_films(("Dracula 2000", 2000))
    typed = [("Dune 2021", 2021), ("Dune (2021)", 2021), ("Dracula 2000", 2000), ("Class of 1984", 1982)]
    titles = [additions.add_film(ada, title=title, year=year).title for title, year in typed]
    assert (titles, Film.objects.count()) == (["Dune", "Dune", "Dracula 2000", "Class of 1984"], 3)
