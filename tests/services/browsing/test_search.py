import pytest
from django.core.management import call_command

from benchmarks import slips
from recommender.formats.details import Details
from recommender.models import Film
from recommender.services.browsing import search
from recommender.services.catalogue.films import delete_films
from recommender.services.histories import additions
from tests.support.fixtures import add_films, api_as, make_member, set_details

pytestmark = pytest.mark.django_db

STRANGELOVE = "Dr. Strangelove or: How I Learned to Stop Worrying and Love the Bomb"
FILMS = {
    ("Star Wars: The Clone Wars", 2008): Details(audience=900),
    ("Star Wars: Episode IV - A New Hope", 1977): Details(audience=80_000),
    ("Forrest Gump", 1994): Details(audience=90_000, cast=("Tom Hanks",)),
    ("Orange County", 2002): Details(audience=2000, cast=("Colin Hanks", "Tom Smith")),
    ("The Godfather: Part II", 1974): Details(audience=40_000),
    ("The Godfather", 1972): Details(audience=60_000),
    (STRANGELOVE, 1964): Details(audience=30_000, directors=("Stanley Kubrick",)),
    ("Old Boy", 2003): Details(audience=17_000),
    ("Get Shorty", 1995): Details(audience=25_000),
    ("Eternal Sunshine of the Spotless Mind", 2004): Details(audience=40_000),
    ("E.T. the Extra-Terrestrial", 1982): Details(audience=35_000),
    ("Spirited Away", 2001): Details(translations=("千と千尋の神隠し", "Унесённые призраками")),
    ("Ghostbusters", 1984): Details(),
    ("Argo", 2012): Details(audience=10),
    ("Fargo", 1996): Details(audience=50_000),
    ("Winter Road", 2025): Details(sitelinks=4),
    ("Winter Song", 2025): Details(sitelinks=60),
}


@pytest.fixture(autouse=True)
def catalogue(db):
    added = add_films(*FILMS)
    set_details("sample", {film.pk: FILMS[film.title, film.year] for film in added})


def found(text, **filters):
    return [film.title for film in search.search(Film.objects.listed(), text, **filters)]


def test_a_search_forgives():
    firsts = {
        "forest gump": "Forrest Gump",
        "forest gump 1994": "Forrest Gump",
        "godfater": "The Godfather",
        "teh godfather": "The Godfather",
        "godfather two": "The Godfather: Part II",
        "starwars": "Star Wars: Episode IV - A New Hope",
        "doctor strangelove": STRANGELOVE,
        "Oldboy": "Old Boy",
        "E.T.": "E.T. the Extra-Terrestrial",
        "etrenal sunshien": "Eternal Sunshine of the Spotless Mind",
        "busters": "Ghostbusters",
        "argo": "Argo",
        "kubrik": STRANGELOVE,
        "千尋": "Spirited Away",
        "унесенные призраками": "Spirited Away",
        "winter": "Winter Song",
    }
    assert {text: found(text)[0] for text in firsts} == firsts


def test_a_name_must_be_one_persons():
    assert found("tom hanks") == ["Forrest Gump"]


def test_filters_reach_past_the_best_matches(monkeypatch):
    monkeypatch.setattr(search, "FIRST_CHECKED", 0)
    monkeypatch.setattr(search, "MOST_IDS_IN_A_QUERY", 1)
    (film,) = search.search(Film.objects.listed(), "star wars", decade=2000)[:1]
    assert film.year == 2008


def test_staff_get_no_guesses_or_people(staff):
    def selected(text):
        page = staff.get("/admin/recommender/film/", {"q": text})
        return [film.title for film in page.context["cl"].queryset]

    assert selected("forest gump") == selected("hanks") == []
    assert selected("oldboy") == ["Old Boy"]


def test_an_added_film_is_found_at_once_by_its_member_alone(ada, signed_in):
    def titles(user):
        reply = api_as(user).get("/api/v1/movies/", {"search": "Forest Gum"}).json()
        assert reply["count"] == len(reply["results"])
        return [film["title"] for film in reply["results"]]

    def suggested():
        return [film["name"] for film in signed_in.get("/films/suggestions/?q=forest+gum").json()["films"]]

    ben = make_member("ben")
    before = titles(ben)
    additions.add_film(ada, title="Forest Gum", year=2020, is_different=True)
    assert (titles(ada)[0], suggested()[0]) == ("Forest Gum", "Forest Gum (2020)")
    assert titles(ben) == before == ["Forrest Gump"]
    signed_in.logout()
    assert suggested() == ["Forrest Gump (1994)"]


@pytest.mark.parametrize("text", ["", "\x01", "%", "a " * 300, "é" * 200])
def test_odd_text_gets_an_answer(client, text):
    assert client.get("/films/suggestions/", {"q": text}).status_code == 200


def test_a_slip_in_a_real_title_is_forgiven(latest_small):
    delete_films(Film.objects.all())
    call_command("import_movielens", latest_small, verbosity=0)
    shares = [slips.share_first(kind, seed=3, well_known=100) for kind in slips.KINDS]
    assert sum(shares) / len(shares) >= 0.92
