"""The pages of members' own lists, used as a browser without scripts would."""

from urllib.parse import parse_qs, urlsplit

import pytest
from bs4 import BeautifulSoup
from django.core.cache import caches
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from recommender.models import FilmList, User
from recommender.services import groups
from recommender.services.film_lists import entries, keeping
from recommender.services.histories import marks, ratings
from tests.support.fixtures import make_member
from tests.support.forms import as_sent
from tests.support.household import cards_on, group_of
from tests.support.lists_of_films import list_of, titles_on

TITLES = ["Horror C", "Comedy A", "Horror A", "Western B"]


def soup(page):
    return BeautifulSoup(page.text, "html.parser")


def words(page, selector="main"):
    return [" ".join(part.text.split()) for part in soup(page).select(selector)]


def press(browser, page, selector, **typed):
    """Send a button's form. Returns the page that it leads to."""
    button = soup(page).select_one(selector)
    form = button.find_parent("form")
    sent = {own["name"]: own.get("value", "") for own in [*form.select("input"), button] if own.get("name")}
    address = button.get("formaction") or form.get("action") or page.wsgi_request.get_full_path()
    return browser.post(address, sent | typed, follow=True, headers={"HX-Request": "true"})


@pytest.fixture
def favourites(ada, films):
    return list_of(ada, [films[title] for title in TITLES], "Favourites")


@pytest.fixture
def ben(db):
    return make_member("ben")


@pytest.fixture
def bens_browser(ben):
    browser = Client()
    browser.force_login(ben)
    return browser


@pytest.fixture
def shared(ada, ben, favourites, films):
    film_list = keeping.change_list(ada, favourites.pk, group=group_of(ada, ben))
    entries.add_film(ben, film_list.pk, films["Romance A"])
    return film_list


def test_a_list_is_made_edited_and_deleted(signed_in, ada):
    refused = signed_in.post("/my/lists/", {"name": " ", "description": "Keep this"})
    assert words(refused, "details[open] textarea") == ["Keep this"]
    made = signed_in.post("/my/lists/", {"name": "<b>Noir", "description": "One\r\n<i>two"}, follow=True)
    film_list = ada.film_lists.get()
    address = film_list.get_absolute_url()
    assert (film_list.description, words(made, "h1, .written")) == ("One\n<i>two", ["<b>Noir", "One <i>two"])

    stale = as_sent(signed_in.get(f"{address}edit/"), "form.panel")
    keeping.change_list(ada, film_list.pk, description="Newer")
    signed_in.post(f"{address}edit/", stale | {"name": "Noir"})
    assert list(ada.film_lists.values_list("name", "description")) == [("Noir", "Newer")]

    too_long = signed_in.post(f"{address}edit/", stale | {"description": "a" * 20_001})
    assert words(too_long, ".errorlist") == ["A list's description can have up to 20,000 characters."]

    question = signed_in.get(f"{address}delete/")
    assert ada.film_lists.exists()
    assert "Deleted “Noir”" in press(signed_in, question, "main button").text
    assert not ada.film_lists.exists()


def test_one_list_too_many_is_refused_in_its_form(signed_in, ada, monkeypatch):
    monkeypatch.setattr(keeping, "MOST_LISTS", 0)
    assert words(signed_in.post("/my/lists/", {"name": "More"}), ".errorlist") == [
        "You can keep 0 lists. Delete one first."
    ]


def test_the_overview_has_each_lists_first_films_and_how_much_is_seen(bens_browser, ada, ben, shared, films):
    list_of(ada, [], "Ada’s alone")
    list_of(ben, [], "Ben’s own")
    entries.move_film(ada, shared.pk, films["Romance A"], 1)
    marks.set_mark(ben, films["Comedy A"], "seen")
    page = bens_browser.get("/my/lists/")
    assert words(page, ".fan .poster") == ["Romance A", *TITLES[:3]]
    assert words(page, ".film-lists :is(h2, p)") == [
        *("Ben’s own", "0 films · Private"),
        *("Favourites", "5 films · By ada, for Film night", "You have seen 1 of 5"),
    ]
    for query, names in [
        ("q=OWN", ["Ben’s own"]),
        (f"group={shared.group_id}", ["Favourites"]),
        ("group=x", []),
        (f"group={10**30}", []),
    ]:
        assert words(bens_browser.get(f"/my/lists/?{query}"), ".film-lists h2") == names


def test_films_keep_their_places_under_any_search_filter_or_order(signed_in, ada, favourites, films):
    ratings.rate(ada, films["Horror C"], 5)
    favourites.entries.filter(film=films["Horror A"]).update(note="<b>Loud</b>")

    def places(query):
        page = signed_in.get(f"{favourites.get_absolute_url()}?{query}")
        assert [TITLES[int(place[-1]) - 1] for place in words(page, ".place")] == cards_on(page, "slot")
        return [int(place[-1]) for place in words(page, ".place")]

    assert places("") == places("sort=us") == [1, 2, 3, 4]
    assert places("unseen=on") == [2, 3, 4]
    assert places("genre=Horror") == places("q=horror") == [1, 3]
    assert places("sort=newest")[:2] == [1, 4]
    assert places("sort=best")[::3] == [3, 1]
    page = signed_in.get(f"{favourites.get_absolute_url()}?unseen=on")
    assert words(page, ".card .written") == ["<b>Loud</b>"]
    assert len(soup(page).select("form input[name=unseen][value=on]")) == 2


def test_a_suggestion_or_a_found_film_is_added_with_one_tap(signed_in, ada, films):
    film_list = list_of(ada, [films[f"Horror {letter}"] for letter in "ABC"])
    page = signed_in.get(film_list.get_absolute_url())
    first = cards_on(page, "suggested")[0]
    after = press(signed_in, page, "#suggested-1-add")
    assert first.startswith("Horror")
    assert cards_on(after, "slot")[3:] == [first]
    assert first not in cards_on(after, "suggested")
    assert len(cards_on(press(signed_in, after, "#undo"), "slot")) == 3

    found = signed_in.get(f"{film_list.get_absolute_url()}add/?q=comedy+b")
    after = press(signed_in, found, "#slot-1-add")
    assert (words(after, "#slot-1 .reason"), words(after, "#slot-1-add")) == (["On this list"], [])
    assert not words(press(signed_in, found, "#slot-1-add"), "#undo")
    assert titles_on(film_list)[3:] == ["Comedy B"]


def test_a_removal_is_undone_to_the_same_place(signed_in, favourites):
    after = press(signed_in, signed_in.get(favourites.get_absolute_url()), "#slot-2-take-off")
    assert cards_on(after, "slot") == ["Horror C", "Horror A", "Western B"]
    assert cards_on(press(signed_in, after, "#undo"), "slot") == TITLES


def test_moves_are_safe_to_repeat_and_from_a_stale_page(signed_in, ada, favourites, films):
    page = signed_in.get(f"{favourites.get_absolute_url()}order/")

    def move(title, button, **typed):
        return press(signed_in, page, f"#film-{films[title].pk}-{button}", **typed)

    for _ in range(2):
        move("Horror A", "up")
        assert titles_on(favourites) == ["Horror C", "Horror A", "Comedy A", "Western B"]
    moved = move("Western B", "move", place="1")
    move("Western B", "up")
    assert titles_on(favourites) == ["Western B", "Horror C", "Horror A", "Comedy A"]
    press(signed_in, moved, "#undo")
    move("Horror C", "down")
    assert titles_on(favourites) == ["Horror A", "Comedy A", "Horror C", "Western B"]
    assert "Horror A is number 4." in move("Horror A", "move", place="9" * 30).text

    entries.remove_film(ada, favourites.pk, films["Comedy A"])
    for place in ("", "0", "-1", "x"):
        assert "Give a place from 1 to 3." in move("Horror A", "move", place=place).text
    assert "nothing moved" in move("Horror A", "up").text
    assert "no longer on this list" in move("Comedy A", "up").text
    assert titles_on(favourites) == ["Horror C", "Western B", "Horror A"]


def test_a_list_is_shared_and_made_private_again(signed_in, bens_browser, ada, ben, favourites):
    group, address = group_of(ada, ben), favourites.get_absolute_url()
    page = signed_in.get(f"{address}share/")
    for other in (group_of(ben).pk, "x"):
        assert "a group that you are in" in press(signed_in, page, "[name=group]", group=other).text
    assert bens_browser.get(address).status_code == 404
    press(signed_in, page, "[name=group]")
    assert words(bens_browser.get(f"/together/{group.pk}/"), f"[href='{address}']") == ["Favourites"]
    tonight = soup(bens_browser.get(address)).select_one("main [href^='/tonight/']")["href"]
    assert parse_qs(urlsplit(tonight).query) == {"list": [str(favourites.pk)], "companion": ["ada"]}
    press(signed_in, signed_in.get(f"{address}share/"), "[value=none]")
    assert bens_browser.get(address).status_code == 404


def test_a_companion_is_offered_only_what_they_may_do(bens_browser, signed_in, ben, shared, films):
    address = shared.get_absolute_url()
    page = bens_browser.get(address)
    assert words(page, "[id^=slot] .reason") == ["Added by ada"] * 4 + ["Added by you"]
    assert [button["id"] for button in soup(page).select("[id$=take-off]")] == ["slot-5-take-off"]
    for owners in ("edit/", "order/", "share/", "delete/"):
        assert address + owners not in page.text
        assert bens_browser.get(address + owners).status_code == 404
    assert not words(bens_browser.get(f"/films/{films['Horror C'].pk}/lists/"), ".chooser button")
    refused = bens_browser.post(f"{address}films/{films['Horror C'].pk}/remove/", follow=True)
    assert "whoever added a film" in refused.text

    groups.leave(ben, shared.group)
    assert words(signed_in.get(address), "#slot-5 .reason") == ["Added by a former member"]


def test_a_shared_list_tells_nothing_of_what_a_companion_has_seen(bens_browser, ada, shared, films):
    address = shared.get_absolute_url()

    def shown():
        paths = ["/my/lists/", address, f"{address}?sort=us", f"{address}?unseen=on", f"{address}add/"]
        return [words(bens_browser.get(path)) for path in paths]

    before = shown()
    ratings.rate(ada, films["Horror C"], 0.5)
    ratings.rate(ada, films["Western A"], 5)
    marks.set_mark(ada, films["Comedy A"], "seen")
    assert shown() == before


def test_an_age_limit_holds_on_every_page(bens_browser, ben, detailed, shared, films):
    User.objects.filter(pk=ben.pk).update(age_limit=12)
    address = shared.get_absolute_url()
    assert words(bens_browser.get(address), ".place") == ["Number 1", "Number 2"]
    for path in ("/my/lists/", address, f"{address}?sort=us", f"{address}add/", f"{address}add/?q=a"):
        page = bens_browser.get(path)
        assert page.status_code == 200
        assert not [title for title in films if title in page.text and title[0] in "HW"]
    assert bens_browser.get(f"/films/{films['Horror C'].pk}/lists/").status_code == 404


def test_a_card_leads_to_the_chooser_and_back(signed_in, ada, favourites, films):
    browsing = signed_in.get("/films/?q=romance+a")
    chooser = signed_in.get(soup(browsing).select_one("#slot-1 .to-lists")["href"])
    chooser = press(signed_in, chooser, f"#list-{favourites.pk}")
    chooser = press(signed_in, chooser, ".finding button", name="Weepies")
    assert words(chooser, "[aria-pressed=true]") == ["Weepies Private", "Favourites Private"]
    assert titles_on(favourites)[-1] == "Romance A"
    chooser = press(signed_in, chooser, f"#list-{favourites.pk}")
    assert words(signed_in.get(films["Romance A"].get_absolute_url()), "#lists .chips a") == ["Weepies"]
    back = urlsplit(soup(chooser).select_one(".task-head a")["href"])
    assert (back.path, parse_qs(back.query)["q"], back.fragment) == ("/films/", ["romance a"], "slot-1")


def test_staff_find_read_and_delete_a_list(staff, favourites):
    table = "/admin/recommender/filmlist/"
    for term in ("ADA", "favour"):
        assert list(staff.get(table, {"q": term}).context["cl"].result_list) == [favourites]
    assert words(staff.get(f"{table}{favourites.pk}/change/"), ".field-films .readonly") == ["4"]
    assert "ada: Favourites" in staff.get(f"{table}{favourites.pk}/delete/").text
    User.objects.filter(username="ada").update(is_active=False)
    staff.post(f"{table}{favourites.pk}/delete/", {"post": "yes"})
    assert not FilmList.objects.exists()


def test_no_pages_query_count_grows_with_lists_or_films(signed_in, ada, ben, shared, films):
    address, film = shared.get_absolute_url(), films["Horror A"]
    paths = [
        address + ending for ending in ("", "?sort=best&unseen=on", "?sort=us", "order/", "add/?q=horror")
    ]
    paths += ["/my/lists/", f"/films/{film.pk}/", f"/films/{film.pk}/lists/", f"/together/{shared.group_id}/"]

    def counts():
        found = {}
        for path in paths:
            signed_in.get(path)
            caches["lists"].clear()
            with CaptureQueriesContext(connection) as queries:
                assert signed_in.get(path).status_code == 200
            found[path] = len(queries)
        return found

    few = counts()
    FilmList.objects.bulk_create(FilmList(owner=ben, name="More", group=shared.group) for _ in range(190))
    for other in list(films.values())[:20]:
        entries.add_film(ben, shared.pk, other)
    for owner in (ada, ben) * 5:
        list_of(owner, [film, films["Comedy B"]], group=shared.group)
    assert {path: count for path, count in counts().items() if count > few[path]} == {}
