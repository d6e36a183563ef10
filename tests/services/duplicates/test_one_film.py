"""One film is one row, and a rating lands on no other."""

import pytest

from recommender.formats.records import DatasetContents, FilmRecord
from recommender.models import Arrival, Dataset, Film, ImportRow
from recommender.services import clients, datasets, imports
from recommender.services.duplicates import merges, twins
from recommender.services.histories import additions, ratings
from recommender.services.operations import status
from recommender.services.recommending import lists
from tests.support.fixtures import (
    add_films,
    api_as,
    edit_film,
    export_text,
    ids,
    import_text,
    make_member,
    stars_of,
)

LETTERBOXD = "Date,Name,Year,Letterboxd URI,Rating\n"
IMDB = "Const,Your Rating,Title,Original Title,Title Type,Year,Genres\n"
SHEET = "Title,Year,Stars out of 5\n"
NAMESAKES = LETTERBOXD + "".join(
    f",{name},https://boxd.it/a{stars},{stars}\n"
    for stars, name in enumerate(
        ["The Killer,2023", "The Killer,2024", "Swan Song,2021", "Swan Song,2021"], 1
    )
)
FILMS = "/admin/recommender/film/"


def add_all(user):
    imports.add_missing(user)
    imports.run_pending()


def rated(user):
    return sorted(user.ratings.values_list("film__title", "film__year", "stars"))


def load(*records):
    datasets.load_dataset(DatasetContents("later", records, lambda: iter([])), kind=Dataset.Kind.MOVIELENS)
    imports.run_pending()


def test_namesakes_are_added_apart_and_come_back_apart(ada):
    import_text(ada, NAMESAKES)
    add_all(ada)
    assert ada.ratings.count() == Film.objects.count() == 4
    import_text(twin := make_member("twin"), export_text(ada))
    assert set(twin.ratings.values_list("film", "stars")) == set(ada.ratings.values_list("film", "stars"))


def test_two_rows_that_differ_do_not_share_the_catalogues_one_film(ada):
    add_films(("The Killer", 2023), ("Swan Song", 2021))
    member_import = import_text(ada, NAMESAKES)
    assert (rated(ada), imports.outcome_counts(member_import)["ambiguous"]) == ([("The Killer", 2023, 1)], 3)
    imports.choose_film(member_import.rows.get(stars=3), Film.objects.get(year=2021))
    import_text(twin := make_member("twin"), export_text(ada))
    assert rated(twin) == rated(ada)


@pytest.mark.parametrize("order", [1, -1])
def test_one_film_under_two_titles_is_added_once_with_all_that_is_known(films, order):
    files = [
        LETTERBOXD + ",Parasite,2019,https://boxd.it/a,5",
        IMDB + "tt6751668,8,Gisaengchung,Parasite,Movie,2019,horror",
    ]
    for name, text in zip("ab", files[::order], strict=True):
        import_text(member := make_member(name), text)
        add_all(member)
    film = Film.objects.get(year=2019)
    assert (film.imdb_id, film.genres, film.ratings.count()) == ("tt6751668", ["Horror"], 2)


def test_one_members_addition_settles_nobody_elses_question(db):
    add_films(("Emma", 1996), ("Emma", 1996))
    rows = [import_text(make_member(name), SHEET + "Emma,1996,4").rows.get() for name in "abc"]
    film = imports.add_row_film(rows[0])
    assert imports.add_row_film(rows[0]) == film
    imports.run_pending()
    assert ImportRow.objects.filter(outcome="ambiguous").count() == 2
    assert (film.ratings.count(), Film.objects.listed().count()) == (1, 2)


def test_a_film_without_a_year_absorbs_no_other(ada):
    import_text(ada, SHEET + "Parasite,,1\nParasite,2019,5")
    add_all(ada)
    assert set(ada.ratings.values_list("film__year", "stars")) == {(None, 1), (2019, 5)}


def test_rows_without_years_are_settled_apart(ada):
    kongs = add_films(("King Kong", 1933), ("King Kong", 2005))
    text = SHEET + "King Kong,,5\nKing Kong,,2"
    for row, film in zip(import_text(ada, text).rows.order_by("pk"), kongs, strict=True):
        imports.choose_film(row, film)
    assert imports.outcome_counts(import_text(ada, text)) == {"unchanged": 2}
    assert rated(ada) == [("King Kong", 1933, 5), ("King Kong", 2005, 2)]


def test_a_near_match_is_shown_first_and_gives_way_to_the_right_film(signed_in, ada):
    add_films(("Heat", 1995), ("The Quiet Ferry", 2023))
    member_import = import_text(ada, SHEET + "Heat,1995,4\nThe Quiet Ferry,2024,3")
    page = signed_in.get(f"/my/imports/{member_import.pk}/").text
    assert page.index("The Quiet Ferry") < page.index("Please check") < page.index("Heat")
    add_films(("The Quiet Ferry", 2024))
    imports.run_pending()
    assert rated(ada) == [("Heat", 1995, 4), ("The Quiet Ferry", 2024, 3)]


def test_a_rejected_film_stays_rejected_in_an_export(ada):
    add_films(("Nine", 2009))
    imports.choose_film(import_text(ada, SHEET + "Nine,2009,3").rows.get(), None)
    import_text(twin := make_member("twin"), export_text(ada))
    assert (stars_of(twin), export_text(twin)) == ({}, export_text(ada))


def test_an_open_film_is_asked_about_once(signed_in, ada):
    add_films(("Emma", 1996), ("Emma", 1996))
    member_import = import_text(ada, SHEET + "Emma,1996,3\nEmma,1996,4")
    assert signed_in.get(f"/my/imports/{member_import.pk}/").text.count("Leave it unmatched") == 1


def test_a_film_that_a_catalogue_brings_under_a_longer_title_is_asked_about(signed_in, staff, ada):
    mine = additions.add_film(ada, title="X2", year=2003)
    ratings.rate(ada, mine, 4)
    load(FilmRecord("1", "X2: X-Men United", 2003, imdb_id="tt0290334"), FilmRecord("2", "Elf", 2003))
    twin = Film.objects.get(imdb_id="tt0290334")
    assert twin.pk not in ids(lists.top_list(ada))
    assert set(staff.get(FILMS, {"attention": "alike"}).context["cl"].result_list) == {mine, twin}
    assert "the same film as" in signed_in.get("/for-you/").text

    address = f"/my/twins/{twins.open_questions(ada).get().pk}/"
    staff.post(address, {"answer": "same"})
    assert stars_of(ada) == {"X2": 4}
    for _ in range(2):
        assert signed_in.post(address, {"answer": "same"}).status_code == 302
    assert (stars_of(ada), Film.objects.get_current(mine.pk)) == ({"X2: X-Men United": 4}, twin)


def test_a_catalogue_does_not_take_over_a_members_film_of_the_next_year(ada):
    ratings.rate(ada, additions.add_film(ada, title="The Killer", year=2024), 4)
    load(other := FilmRecord("1", "The Killer", 2023, imdb_id="tt1136617"))
    twins.deny(ada, twins.open_questions(ada).get().pk)
    load(other, FilmRecord("2", "Elf", 2003))
    assert (rated(ada), twins.open_questions(ada).exists()) == ([("The Killer", 2024, 4)], False)
    assert len(lists.top_list(ada)["results"]) == 2


@pytest.mark.parametrize(("title", "year"), [("Casablanca", 1943), ("forest gump", 1994)])
def test_adding_a_lookalike_asks_first(signed_in, api, staff, title, year):
    add_films(("Casablanca", 1942), ("Forrest Gump", 1994))
    given = {"title": title, "year": year}
    assert "Did you mean" in signed_in.post("/films/add/", given).text
    assert "Did you mean" in api.post("/api/v1/me/movies/", given).json()["detail"]
    assert "Did you mean" in staff.post(f"{FILMS}add/", given).text
    assert Film.objects.count() == 2
    for _ in range(2):
        signed_in.post("/films/add/", given | {"is_different": "true"})
    staff.post(f"{FILMS}add/", given | {"is_different": "on"})
    assert Film.objects.count() == 4


def test_two_films_cannot_share_an_imdb_id(staff):
    add_films(("Heat", 1995, (), (), "tt0113277"))
    given = {"title": "Other", "imdb_id": "tt0113277", "is_different": "on"}
    assert "has this id" in staff.post(f"{FILMS}add/", given).text


def test_a_second_film_with_a_tmdb_id_is_asked_about(staff):
    add_films(("Heat", 1995, (), (), "", 949))
    given = {"title": "Other", "year": 2020, "tmdb_id": 949}
    assert "has this TMDB id" in staff.post(f"{FILMS}add/", given).text
    assert staff.post(f"{FILMS}add/", given | {"is_different": "on"}).status_code == 302


def test_status_counts_the_films_that_its_list_shows_until_they_are_kept_apart(staff):
    emmas = add_films(("Emma", 1996), ("Emma", 1996))
    add_films(("Emma", 2020), ("Gift", 2015, (), (), "tt0000001"), ("Gift", 2015, (), (), "tt0000002"))

    def in_doubt():
        counts = [check.state for check in status.checks() if "here twice" in check.name]
        return counts, set(staff.get(FILMS, {"attention": "alike"}).context["cl"].result_list)

    assert in_doubt() == (["2"], set(emmas))
    staff.post(FILMS, {"action": "keep_apart", "_selected_action": [film.pk for film in emmas]})
    assert in_doubt() == ([], set())


def test_a_client_neither_blanks_nor_deletes_what_people_added(ada):
    boss, shop = api_as(make_member("boss", is_staff=True)), "/api/v1/datasets/shop/movies"
    (heat,) = add_films(("Heat", 1995, (), ("Crime",), "tt0113277", None, "https://example.org/a.jpg"))
    ferry = additions.add_film(ada, title="Ferry", year=2025)
    assert boss.put(f"{shop}/a/", {"title": "Heat", "imdb_id": "tt0113277"}).json()["genres"] == ["Crime"]
    assert (
        boss.put(f"{shop}/b/", {"title": "Ferry", "year": 2025, "imdb_id": "tt1234567"}).json()["id"]
        != ferry.pk
    )
    ratings.rate(ada, Film.objects.get(pk=boss.put(f"{shop}/c/", {"title": "Own"}).json()["id"]), 3)
    for name in "abc":
        assert boss.delete(f"{shop}/{name}/").status_code == 204
    assert Film.objects.get(pk=heat.pk, year=1995).poster_url
    assert (Film.objects.count(), stars_of(ada)) == (3, {"Own": 3})


def test_a_genre_has_one_spelling_however_it_arrives(api, films):
    add_films(("By staff", 2000, (), ("comedy",)))
    api_as(make_member("boss", is_staff=True)).put(
        "/api/v1/datasets/shop/movies/a/", {"title": "By a client", "genres": ["COMEDY"]}
    )
    load(FilmRecord("1", "In a set", 2001, genres=("cOmedy",)))
    clients.set_published(Dataset.objects.all(), is_published=True)
    assert len(api.get("/api/v1/me/recommendations/?genre=Comedy&n=50").json()["results"]) == 18


def test_a_merged_films_address_leads_to_the_one_that_stays(signed_in, api, ada, films):
    first, second, third = (films[f"Horror {letter}"] for letter in "ABC")
    merges.merge_films(second, [first])
    assert merges.merge_films(third, [second]) == 1
    assert merges.merge_films(second, [first, third]) == 0
    assert signed_in.get(f"/films/{first.pk}/")["Location"] == f"/films/{third.pk}/"
    assert api.put(f"/api/v1/me/ratings/{first.pk}/", {"rating": 4}).json()["movie"]["id"] == third.pk


def test_only_a_film_that_a_row_could_mean_reopens_it(ada, films):
    import_text(ada, SHEET + "Ferry,2025,4\nBridge,2025,4")
    edit_film(films["Horror A"], poster_url="https://example.org/a.jpg")
    assert not imports.has_work()
    add_films(("Ferry", 2025))
    imports.queue.reopen_rows(imports.queue.Turns())
    assert ([row.title for row in ImportRow.objects.filter(is_due=True)], Arrival.objects.count()) == (
        ["Ferry"],
        0,
    )
