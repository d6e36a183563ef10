"""A list in order of taste, its suggestions, and Tonight's choice from it."""

from recommender.services import groups
from recommender.services.asking.list_suggestions import suggestions
from recommender.services.film_lists import entries
from recommender.services.histories import marks, ratings
from recommender.services.recommending.list_choices import audience_of_list, best_first
from tests.support.fixtures import api_as, make_member
from tests.support.household import cards_on, group_of, titles_in
from tests.support.lists_of_films import list_of

MIXED = [f"{genre} {letter}" for letter in "FG" for genre in ("Comedy", "Western", "Horror", "Romance")]


def rate(user, films, genre, stars):
    for letter in "ABC":
        ratings.rate(user, films[f"{genre} {letter}"], stars)


def test_the_order_follows_taste_and_tells_only_what_a_companion_allows(ada, ben, api, detailed):
    group = group_of(ada, ben)
    film_list = list_of(ada, [detailed[title] for title in MIXED], group=group)

    def order(name):
        return titles_in(api.get(f"/api/v1/me/lists/{film_list.pk}/movies/?order={name}"))

    rate(ada, detailed, "Horror", 5)
    assert (order("list"), sorted(order("best")[:2])) == (MIXED, ["Horror F", "Horror G"])
    marks.set_mark(ada, detailed["Horror F"], "seen")
    assert (order("best")[0], order("best")[-1]) == ("Horror G", "Horror F")

    before = order("us")
    rate(ben, detailed, "Western", 5)
    ratings.rate(ben, detailed[before[0]], 5)
    marks.set_mark(ada, detailed["Comedy O"], "watchlist")  # So that the order is worked out anew.
    assert order("us") == before
    groups.answer(ben, group, leave_out_seen=True)
    allowed = order("us")
    assert (sorted(allowed), set(allowed[-2:])) == (sorted(MIXED), {"Horror F", before[0]})
    rate(ben, detailed, "Western", 0.5)
    ratings.rate(ben, detailed[before[0]], 0.5)
    assert order("us") == allowed
    marks.set_mark(ben, detailed[allowed[0]], "seen")
    assert allowed[0] in order("us")[-3:]
    groups.answer(ben, group, leave_out_seen=False)
    assert order("us") == before

    groups.join(make_member("child", age_limit=8), group.link)
    assert sorted(order("us")[:2]) == ["Comedy F", "Comedy G"]
    known = detailed["Horror G"].pk
    assert best_first(audience_of_list(ada, film_list), [10**6, known]) == [known, 10**6]


def test_suggestions_belong_on_the_list_and_are_new_to_the_member(ada, api, detailed):
    def suggested(film_list, user=ada):
        return [pick["movie"]["title"] for pick in suggestions(user, film_list, 5)]

    # Its name is not true of its films, so the films decide.
    film_list = list_of(ada, [detailed[f"Western {letter}"] for letter in "ABC"], "Not comedies of 2024")
    first = suggested(film_list)
    entries.add_film(ada, film_list.pk, detailed[first[0]])
    assert first[0] not in suggested(film_list)
    ratings.rate(ada, detailed[first[1]], 4)
    marks.set_mark(ada, detailed[first[2]], "seen")
    marks.set_mark(ada, detailed[first[3]], "dismissed")
    reply = api.get(f"/api/v1/me/lists/{film_list.pk}/suggestions/?n=5")
    assert [title.split()[0] for title in titles_in(reply)] == ["Western"] * 5
    assert set(titles_in(reply)).isdisjoint([*first[:4], *(f"Western {letter}" for letter in "ABC")])
    assert all(pick["reason"]["text"] for pick in reply.json()["results"])

    assert [title.split()[0] for title in suggested(list_of(ada, [], "Horror films"))] == ["Horror"] * 5
    assert suggested(list_of(ada, [], "My top 10 list")) == []


def test_tonight_keeps_to_a_list(ada, ben, api, signed_in, detailed):
    film_list = list_of(ben, [detailed[title] for title in MIXED], "Ben’s <picks>", group_of(ada, ben))
    marks.set_mark(ada, detailed["Horror F"], "seen")
    for title in ("Comedy F", "Comedy A"):
        marks.set_mark(ada, detailed[title], "watchlist")

    def tonight(query="", list_id=film_list.pk):
        return api.get(f"/api/v1/me/tonight/?list={list_id}&{query}")

    for query in ("", "companion=ben"):
        assert len(set(titles_in(tonight(query))) & set(MIXED) - {"Horror F"}) == 3
    for query in ("mood=scary", "q=horror", "q=horror&companion=ben"):
        assert titles_in(tonight(query)) == ["Horror G"]
    assert titles_in(tonight("watchlists=true")) == ["Comedy F"]
    assert (
        tonight("runtime_max=90").json()["note"].endswith("the time that you have and keeping to the list.")
    )
    assert (
        tonight(list_id=list_of(ada, []).pk).json()["note"]
        == "What rules them all out is keeping to the list."
    )

    page = signed_in.get(f"/tonight/?list={film_list.pk}&mood=scary")
    assert cards_on(page) == ["Horror G"]
    assert f'<option value="{film_list.pk}" selected>Ben’s &lt;picks&gt;</option>' in page.text
    private = list_of(ben, [detailed["Comedy A"]], "Secret")
    page = signed_in.get(f"/tonight/?list={private.pk}")
    assert (tonight(list_id=private.pk).status_code, page.status_code) == (404, 400)
    assert "is not shared with you" in page.text
    assert "Secret" not in page.text


def test_a_child_is_shown_no_unsuitable_film_of_a_shared_list(ada, detailed):
    child = make_member("child", age_limit=8)
    film_list = list_of(ada, [detailed[title] for title in MIXED], "Horror", group_of(ada, child))
    api, path = api_as(child), f"/api/v1/me/lists/{film_list.pk}/"
    assert api.get(path).json()["count"] == 2
    assert [row["position"] for row in api.get(f"{path}movies/").json()["results"]] == [1, 2]
    feed = api.post("/api/v1/me/feed/").json()["url"]
    calls = [f"{path}movies/?order={order}" for order in ("list", "best", "us")]
    calls += [
        f"{path}suggestions/",
        f"/api/v1/me/tonight/?list={film_list.pk}",
        f"{feed}?list={film_list.pk}",
    ]
    for text in (api.get(call).text for call in calls):
        assert "Comedy " in text
        assert not any(f"{genre} " in text for genre in ("Horror", "Western", "Romance"))
    assert api.put(f"{path}movies/{detailed['Horror A'].pk}/").status_code == 404
