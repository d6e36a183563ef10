"""Ask on the bundled sample, with nothing downloaded."""

from html import unescape

import pytest

from recommender.models import Film, LibraryItem, User
from recommender.services.asking.understanding import Library, Understanding
from recommender.services.histories import additions, marks, ratings
from tests.support.fixtures import add_films, api_as, edit_film, make_member, titles
from tests.support.household import cards_on, group_of, titles_in


@pytest.fixture
def ask(api, sample):
    def ask(text, **more):
        reply = api.get("/api/v1/me/ask/", {"q": text, **more})
        assert reply.status_code == 200, reply.text
        return reply.json()

    return ask


def chips(answer):
    return [f"{'no ' * chip['is_unwanted']}{chip['kind']}: {chip['label']}" for chip in answer["understood"]]


def test_a_wish_finds_its_films_each_with_a_reason(ask):
    for text, wanted in {
        "slow-burn heist": {"Heat", "Drive"},
        "korean thriller": {"Oldboy", "Parasite"},
        "film noir": {"Double Indemnity"},
        "time loop": {"Groundhog Day"},
        "alternate timelines": {"Run Lola Run"},
        "old man ties balloons to his house": {"Up"},
        "jane austen": {"Emma", "Persuasion"},
        "hitchcock trains": {"Strangers on a Train"},
        "like Before Sunrise": {"Before Sunset"},
    }.items():
        answer = ask(text)
        assert wanted <= set(titles(answer)), text
        assert all(pick["reason"]["text"] for pick in answer["results"])


def test_a_lighter_heist_film_is_like_heat_but_lighter(ask):
    assert "A Fish Called Wanda" in titles(ask("something like Heat but lighter"))


def test_what_is_understood(ask):
    for text, understood in {
        "like Heat, Drive and Fargo": ["film: Heat (1995)", "film: Drive (2011)", "film: Fargo (1996)"],
        "like heat but lighter": ["film: Heat (1995)"],
        "like Little Women (1994)": ["film: Little Women (1994)"],
        "french comedies from the 90s": ["country: France", "genre: Comedy", "years: 1990s"],
        "space, no horror or war": ["no genre: Horror", "no genre: War"],
        "no horror, funny": ["no genre: Horror"],
        "in japanese under two hours": ["language: In Japanese", "runtime: Up to 120 minutes"],
        "a musical for a 7-year-old": ["genre: Musical", "age: Suitable at 7"],
        "tom hanks before 2000": ["person: Tom Hanks", "years: Up to 1999"],
        "I like scary movies": [],
        "set in the 50s": [],
        "nothing scary, and no zombies": ["no mood: Scary", "no theme: zombies"],
        "I don't mind horror": ["genre: Horror"],
        "nothing but comedy": ["genre: Comedy"],
        "a man who never ages": [],
        "for my 85 year old aunt": [],
        "drama, not before 2010": ["genre: Drama", "years: From 2010"],
        "like Shawshank": ["film: The Shawshank Redemption (1994)"],
        "like pulp ficton but less violent": ["film: Pulp Fiction (1994)"],
        "loved interstellar and arrival, what next": ["film: Interstellar (2014)", "film: Arrival (2016)"],
        "reminds me of eternal sunshine": ["film: Eternal Sunshine of the Spotless Mind (2004)"],
        "rocky but a true story": ["film: Rocky (1976)"],
        "home alone, want something scary": [],
        "like Michael Mann": [],
        "a woman has 20 minutes to find the money": [],
        "siblings fall into a 50s sitcom and bring it colour": [],
        "kids starting a band": [],
        "horror w/o gore": ["genre: Horror", "no mood: Gory"],
        "a western for someone who hates westerns": ["genre: Western"],
    }.items():
        assert chips(ask(text)) == understood


def test_a_feeling_turns_a_dial(sample):
    for text, (dial, amount) in {
        "like Heat but lighter": ("dark", -1),
        "like Heat but darker": ("dark", 1),
        "less violent": ("violent", -1),
        "not scary": ("scary", -1),
        "brain off": ("demanding", -1),
    }.items():
        assert dict(Understanding.of(text, Library.current(None)).wish.dials)[dial] == amount, text


def test_it_says_when_a_wish_is_not_in_english(sample):
    for text, is_foreign in {
        "une comédie pour ce soir": True,
        "страшный фильм": True,
        "heist": False,
    }.items():
        assert ("English" in str(Understanding.of(text, Library.current(None)).notices)) == is_foreign


def test_removing_a_chip_leaves_just_the_others(ask):
    for text in ("like Heat, Drive and Fargo but lighter", "french comedy from the 90s, no war or musicals"):
        answer = ask(text)
        for place, chip in enumerate(answer["understood"]):
            assert chips(ask(chip["without"])) == [own for n, own in enumerate(chips(answer)) if n != place]


def test_limits_in_a_request_are_strict(ask, sample):
    for text, holds in {
        "korean thriller": lambda film: "South Korea" in film.countries and "Thriller" in film.genres,
        "80s sci-fi, no horror": lambda film: 1980 <= film.year < 1990 and "Horror" not in film.genres,
        "drama under 95 minutes": lambda film: film.runtime <= 95,
        "adventure for a 6 year old": lambda film: film.age <= 6,
        "like Alien but newer": lambda film: film.year > 1979,
    }.items():
        found = ask(text, n=30)["results"]
        by_id = {film.pk: film for film in Film.objects.all()}
        assert len(found) >= 5, text
        assert all(holds(by_id[pick["movie"]["id"]]) for pick in found), text


def test_titles_and_people_come_first(ask, client):
    for text, first in {
        "nolan batman": "Batman Begins",
        "tarantino pulp": "Pulp Fiction",
        "inglorious bastards": "Inglourious Basterds",
        "raiders lost arc": "Raiders of the Lost Ark",
        "heat": "Heat",
        "Before Sunrise": "Before Sunrise",
    }.items():
        assert titles(ask(text))[0] == cards_on(client.get("/films/", {"q": text}))[0] == first
    assert "The Dark Knight" in titles(ask("nolan batman"))


def test_it_says_when_it_has_nothing_good(ask, signed_in):
    assert ask("xqzzy blorf")["results"] == []
    assert chips(ask("korean xqzzy")) == ["country: South Korea"]
    assert ask("korean xqzzy")["results"]
    page = signed_in.get("/films/", {"q": "iranian western from the 30s"}).text
    assert "Nothing here is a good fit" in page
    assert "Add this film" in page
    assert "Add this film" in signed_in.get("/films/", {"q": "Xqzzy Blorf"}).text


def test_all_that_holds_for_a_list_holds_here(ask, ada, sample):
    first, second, third, *_ = titles(ask("heist"))
    ratings.rate(ada, sample[first], 4)
    marks.set_mark(ada, sample[second], "seen")
    marks.set_mark(ada, sample[third], "dismissed")
    assert not {first, second, third} & set(titles(ask("heist", n=100)))
    assert first not in titles(ask(first))
    LibraryItem.objects.create(user=ada, item_id="1", film=sample["Nine Queens"])
    assert titles(ask("heist", in_library=True)) == ["Nine Queens"]
    User.objects.filter(pk=ada.pk).update(age_limit=8, hidden_genres=["Musical"])
    found = [sample[title] for title in titles(ask("animals", n=100))]
    assert found
    assert all(film.age <= 8 and "Musical" not in film.genres for film in found)
    assert "Heat" not in str(ask("like Heat")["understood"]).replace('"heat"', "").replace("like Heat", "")


def test_taste_orders_what_fits_and_a_visitor_has_none(ask, ada, sample, client):
    visitors = list(map(unescape, cards_on(client.get("/films/", {"q": "coming of age"}))))
    assert titles(ask("coming of age")) == visitors
    for title in ("My Neighbor Totoro", "Princess Mononoke", "Ponyo", "Castle in the Sky", "Your Name"):
        ratings.rate(ada, sample[title], 5)
    hers = titles(ask("coming of age"))
    assert all("coming of age" in sample[title].tags for title in hers)
    animated = [sum("Animation" in sample[title].genres for title in own[:5]) for own in (visitors, hers)]
    assert animated[1] > animated[0]


def test_a_films_new_words_count_at_once_and_another_members_film_stays_hidden(ask, sample):
    (film,) = add_films(("Quite New", 2020))
    assert ask("alpaca shearers")["results"] == []
    edit_film(film, tags=["alpaca shearers"])
    assert titles(ask("alpaca shearers")) == ["Quite New"]
    secret = additions.add_film(make_member("ben"), title="Secret Diary", year=2020)
    assert secret.title not in str(ask("like Secret Diary (2020)")["results"])
    assert not any(chip.startswith("film") for chip in chips(ask("like Secret Diary (2020)")))


@pytest.mark.parametrize("text", ["", "a" * 1001, "a\0"])
def test_a_bad_request_is_named(api, sample, text):
    assert list(api.get("/api/v1/me/ask/", {"q": text}).json()["errors"]) == ["q"]


def test_odd_requests_are_answered_and_stay_text(ask, client):
    for text in (
        "no",
        "or",
        "!!!",
        "like",
        "not not horror",
        "𝕏 電影",
        "9999s",
        "0 minutes",
        "like Up " * 120,
    ):
        assert isinstance(ask(text.strip())["results"], list)
    assert "<b>" not in client.get("/films/", {"q": "heist <b>bold</b>"}).text


def test_similar_films_say_why_and_can_leave_out_what_was_seen(api, signed_in, client, ada, sample):
    film = sample["Paddington 2"]
    address = f"/api/v1/movies/{film.pk}/similar/"
    reasons = {own["title"]: own["reason"]["text"] for own in api.get(address).json()["results"]}
    assert reasons["Paddington"] == "Part of Paddington, like Paddington 2"
    marks.set_mark(ada, sample["Paddington"], "seen")
    assert "Paddington" in titles_in(api.get(address))
    assert "Paddington" not in titles_in(api.get(address, {"unseen": "true"}))
    assert "Paddington" not in cards_on(signed_in.get(f"/films/{film.pk}/similar/?unseen=on"))
    older = list(map(unescape, cards_on(signed_in.get(f"/films/{film.pk}/similar/?year_to=1990"))))
    assert (len(older), max(sample[title].year for title in older) <= 1990) == (20, True)


def test_tonights_moods_differ_and_it_takes_a_wish(api, ada, sample):
    def tonight(caller=api, **query):
        return titles_in(caller.get("/api/v1/me/tonight/", query))

    funny, cosy = tonight(mood="funny"), tonight(mood="cosy")
    assert set(funny) != set(cosy)
    assert min(sample[title].dials["funny"] for title in funny) >= 3
    assert max(sample[title].dials["dark"] for title in cosy) <= 1
    assert not {*funny, *cosy} & {*tonight(mood="scary"), *tonight(mood="tense")}
    assert not all("Animation" in sample[title].genres for title in funny)
    wished = [sample[title] for title in tonight(q="samurai")]
    assert {"samurai" in f"{film.premise} {film.tags}" for film in wished} == {True}
    ben = make_member("ben")
    group_of(ada, ben)
    together = tonight(q="world war ii", companion="ben")
    assert len(together) == 3
    marks.set_mark(ben, sample[together[0]], "seen")
    assert together[0] not in tonight(api_as(ben), q="world war ii", companion="ada")


def test_a_wish_is_answered_with_a_companion_as_it_is_alone(api, ada, sample):
    group_of(ada, make_member("ben"))
    for wish in ("like Heat but lighter", "time loop", "korean thriller", "samurai", "something funny"):
        alone, together = (
            titles_in(api.get("/api/v1/me/tonight/", {"q": wish, "companion": names}))
            for names in ([], ["ben"])
        )
        assert len(together) == len(alone) > 0, wish
