"""What a shop's developer expects of labels and events, through the calls."""

from recommender.services.recommending import builds

NEW_AUSTEN = {"title": "Sanditon", "labels": ["author:austen"]}


def authors(books):
    return [book.split("/")[0] for book in books]


def test_one_like_brings_its_author_ahead_of_the_best_sellers(selling):
    selling.put("movies/austen/new/", NEW_AUSTEN)
    top = selling.top("u")
    assert authors(top[:8]) == ["austen"] * 8
    assert "austen/new" in top[:8]
    assert authors(top[8:]) == ["verne"] * 2


def test_the_reason_names_the_label_that_counted(selling):
    (pick,) = selling.get("users/u/recommendations/?n=1").json()["results"]
    assert pick["reason"]["text"] == "author:austen, like Book 0 by austen"


def test_a_view_since_the_build_is_enough(selling):
    selling.send(("new", "christie/3", "view"))
    assert authors(selling.top("new", "n=5")) == ["christie"] * 5


def test_a_purchase_outweighs_a_view(selling):
    selling.send(("new", "christie/3", "view"), ("new", "austen/3", "purchase"))
    assert authors(selling.top("new", "n=5")) == ["austen"] * 5


def test_a_dislike_sends_its_author_to_the_end(selling):
    selling.send(("new", "christie/3", "dislike"))
    assert authors(selling.top("new", "n=100")[-7:]) == ["christie"] * 7


def test_without_events_similar_books_share_labels(selling):
    selling.put("movies/austen/new/", NEW_AUSTEN)
    assert authors(selling.ids("movies/christie/0/similar/?n=7")) == ["christie"] * 7
    assert authors(selling.ids("movies/austen/new/similar/?n=8")) == ["austen"] * 8


def test_with_enough_events_similar_books_are_what_customers_also_bought(selling):
    bought = ("austen/0", "christie/1")
    selling.send(*((f"d{buyer}", book, "purchase") for buyer in range(10) for book in bought))
    builds.rebuild()
    first, *rest = selling.ids("movies/austen/0/similar/?n=4")
    assert first == "christie/1"
    assert authors(rest) == ["austen"] * 3
