import re
from datetime import UTC, date, datetime, timedelta
from html import unescape

import pytest
from django.utils import timezone

from recommender.services.histories import marks, ratings
from tests.support.fixtures import add_films
from tests.support.household import cards_on, titles_in


@pytest.fixture
def fan(ada, detailed):
    for title in ("Horror A", "Horror B", "Comedy A", "Western B", "Romance C"):
        ratings.rate(ada, detailed[title], 5)
    for title in ("Western N", "Western O"):
        marks.set_mark(ada, detailed[title], "watchlist")
    marks.set_mark(ada, detailed["Horror C"], "seen")
    marks.set_mark(ada, detailed["Horror D"], "dismissed")
    return ada


def shelves_of(api):
    shelves = api.get("/api/v1/me/shelves/").json()["results"]
    return {
        shelf["theme"]: (shelf["title"], [film["title"] for film in shelf["movies"]]) for shelf in shelves
    }


def test_shelves_keep_to_their_themes_and_repeat_nothing(fan, api, signed_in, detailed):
    new = add_films(*((f"Recent {letter}", date.today().year - 1) for letter in "XYZ"))
    top, shelves = titles_in(api.get("/api/v1/me/recommendations/")), shelves_of(api)
    assert list(shelves) == ["new", "like", "director", "gems", "watchlist"]
    assert set(shelves["new"][1]) == {film.title for film in new}
    assert set(shelves["watchlist"][1]) == {"Western N", "Western O"} - set(top)
    title, films = shelves["director"]
    assert {f"More from {detailed[film].directors[0]}" for film in films} == {title}
    assert fan.ratings.filter(film__title=shelves["like"][0].removeprefix("Because you loved ")).exists()

    everything = [*top, *(film for _, films in shelves.values() for film in films)]
    assert len(set(everything)) == len(everything)
    assert not {"Horror A", "Horror B", "Horror C", "Horror D"} & set(everything)
    assert cards_on(signed_in.get("/for-you/")) == everything
    assert len(cards_on(signed_in.get("/for-you/?year_from=1900"))) == 10


def test_they_change_by_the_day_and_the_top_10_does_not(fan, api, monkeypatch):
    top, today = api.get("/api/v1/me/recommendations/").json(), shelves_of(api)
    assert shelves_of(api) == today
    tomorrow = timezone.localdate() + timedelta(days=1)
    monkeypatch.setattr(timezone, "localdate", lambda: tomorrow)
    assert shelves_of(api) != today
    assert api.get("/api/v1/me/recommendations/").json() == top


def test_a_tap_on_a_shelf_leaves_its_other_films_in_place(fan, signed_in, detailed):
    page = signed_in.get("/for-you/")
    before = cards_on(page, "gems")
    back = unescape(re.search(r'name="next" value="([^"]+#gems-1)"', page.text)[1])
    tap = {"mark": "dismissed", "next": back}
    after = cards_on(signed_in.post(f"/films/{detailed[before[0]].pk}/mark/", tap, follow=True), "gems")
    assert len(after) == len(before)
    assert after[0] != before[0]
    assert after[1:] == before[1:]


@pytest.mark.parametrize("day", range(1, 9))
def test_rating_the_films_on_a_shelf_leaves_its_subject(fan, signed_in, detailed, monkeypatch, day):
    """Each day draws other subjects. On about half of them, the top 10 takes the director's last films."""
    monkeypatch.setattr(timezone, "localdate", lambda: date(2024, 1, day))
    page = signed_in.get("/for-you/")
    titles = re.findall("<h2>(?:More from|Because you).*", page.text)
    for kind in ("director", "like", "like"):
        back = unescape(re.search(f'name="next" value="([^"]+#{kind}-1)"', page.text)[1])
        film = detailed[cards_on(page, kind)[0]]
        page = signed_in.post(f"/films/{film.pk}/rate/", {"rating": "5", "next": back}, follow=True)
        assert re.findall("<h2>(?:More from|Because you).*", page.text) == titles


@pytest.mark.parametrize("day", [1, 2])
def test_todays_ratings_change_no_subject_without_the_page_either(fan, api, detailed, monkeypatch, day):
    monkeypatch.setattr(timezone, "localdate", lambda: date(2024, 1, day))
    fan.ratings.update(rated_at=datetime(2023, 1, 1, tzinfo=UTC))
    before = shelves_of(api)["like"][0]
    for letter in "EFGHIJ":
        ratings.rate(fan, detailed[f"Comedy {letter}"], 5)
        assert shelves_of(api)["like"][0] == before


def test_three_and_a_half_stars_are_not_love(ada, api, detailed):
    ratings.rate(ada, detailed["Horror A"], 3.5)
    assert shelves_of(api)["like"][0] == "Because you liked Horror A"
