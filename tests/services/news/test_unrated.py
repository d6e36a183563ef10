"""“How was it?”"""

import re
from datetime import timedelta

from django.utils import timezone

from recommender.models import User
from recommender.services.duplicates.merges import merge_films
from recommender.services.histories import diary, ratings
from tests.support.connections import browser_of, link, work_later
from tests.support.fixtures import add_films, api_as, edit_film, make_member
from tests.support.household import titles_in


def watch(user, film, days_ago=0):
    return diary.log(user, film, timezone.localdate() - timedelta(days=days_ago))[0]


def asked_of(user):
    """The page and the API must agree."""
    page = browser_of(user).get("/for-you/").text
    shown = re.findall(r'aria-label="Pass on rating ([^"]*)"', page)
    assert shown == titles_in(api_as(user).get("/api/v1/me/unrated/"))
    assert ("How was it?" in page) == bool(shown)
    return shown


def undo(browser, page):
    browser.post(re.search(r'action="([^"]*)" data-tap>\s*<input[^\n]*\s*<button id="undo"', page.text)[1])


def test_a_play_is_asked_about_until_it_is_rated(ada, signed_in, jellyfin):
    (heat,) = add_films(("Heat", 1995))
    item = jellyfin.add_film("Heat", 1995)
    link(ada, jellyfin)
    assert asked_of(ada) == []
    jellyfin.play("ada", item, timezone.now())
    work_later()
    assert asked_of(ada) == ["Heat"]
    page = signed_in.post(f"/films/{heat.pk}/rate/", {"rating": "4"}, follow=True)
    assert asked_of(ada) == []
    undo(signed_in, page)
    assert asked_of(ada) == ["Heat"]


def test_a_pass_lasts_until_it_is_undone_or_the_film_is_watched_again(ada, signed_in, api):
    heat, twin = add_films(("Heat", 1995), ("Heat again", 1995))
    watch(ada, heat, 5)
    viewing = watch(ada, heat, 3)
    assert asked_of(ada) == ["Heat"]
    page = signed_in.post(f"/for-you/passes/{viewing.pk}/", follow=True)
    assert asked_of(ada) == []
    undo(signed_in, page)
    browser_of(make_member("ben")).post(f"/for-you/passes/{viewing.pk}/")
    assert asked_of(ada) == ["Heat"]
    assert [api.put(f"/api/v1/me/diary/{viewing.pk}/pass/").status_code for _ in range(2)] == [204, 204]
    merge_films(twin, [heat])
    assert asked_of(ada) == []
    watch(ada, twin)
    assert asked_of(ada) == [twin.title]


def test_old_rated_removed_and_unfit_viewings_are_not_asked_about(ada):
    old, rated, removed, unfit, fit = add_films(*((name, 2000) for name in ("A", "B", "C", "D", "E")))
    watch(ada, old, 31)
    viewings = [watch(ada, film, 30) for film in (rated, removed, unfit, fit)]
    ratings.rate(ada, rated, 3)
    diary.remove(ada, viewings[1].pk)
    edit_film(fit, age=0)
    assert asked_of(ada) == ["E", "D"]
    User.objects.update(age_limit=8)
    assert asked_of(ada) == ["E"]


def test_a_flood_of_plays_ends_after_six_passes(ada, api):
    for film in add_films(*((f"Film {n}", 2000) for n in range(10))):
        watch(ada, film)
    for expected in ([9, 8, 7], [6, 5, 4], []):
        asked = api.get("/api/v1/me/unrated/")
        assert titles_in(asked) == [f"Film {n}" for n in expected]
        for viewing in asked.json()["results"]:
            api.put(f"/api/v1/me/diary/{viewing['id']}/pass/")
