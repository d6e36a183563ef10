"""The bundled shortlists, and what Ask and similar films make of them, with nothing downloaded."""

import re

from recommender.formats.film_notes import shortlists
from recommender.formats.film_notes.shortlists import bundled_places, bundled_shortlists
from recommender.models import Film, SiteOptions
from recommender.services.asking.answers import similar_to
from recommender.services.asking.shortlists import names_by_term, shortlists_for
from recommender.services.base import changes
from tests.support.fixtures import add_films, titles

FILM = r"(tt[0-9]{7,10}|[^|\t]+ \([0-9]{4}\))"


def closest(sentence, ruled_out=""):
    return names_by_term()[next(iter(shortlists_for(sentence, None, ruled_out)))]


def test_every_line_is_well_formed_and_has_a_name_of_its_own():
    for file, name in ((shortlists.FOR_WISHES, r"[^\t]{3,60}\t[^\t]+"), (shortlists.FOR_FILMS, FILM)):
        lines = file.read_text("utf-8").splitlines()[1:]
        assert [line for line in lines if not re.fullmatch(rf"{name}\t{FILM}(\|{FILM}){{3,}}", line)] == []
        assert len({line.partition("\t")[0] for line in lines}) == len(lines) > 1000
    assert len(names_by_term()) == len(bundled_shortlists())


def test_a_film_is_found_by_its_id_or_else_by_title_and_year():
    assert "In the manner of Michael Mann" in bundled_places().of("tt0113277", "Another name", None)
    assert bundled_places().of("tt9999999", "MARTY SUPREME", 2025)
    assert not bundled_places().of("", "Marty Supreme", 1990)


def test_a_shortlist_that_goes_without_something_is_found_only_by_ruling_that_out():
    assert closest("horror", "jump scares") == "Horror without jump scares"
    assert closest("horror with jump scares") == "Jump-scare crowd-pleasers"
    assert shortlists_for("xqzzy") == {}


def test_idle_words_hardly_weaken_a_match():
    bare, padded = (max(shortlists_for(text).values()) for text in ("cosy", "something cosy"))
    assert padded > bare / 2


def test_a_mood_or_an_occasion_finds_its_films_and_says_why(api, sample):
    for wish, film in {
        "restore my faith in humanity": "It's a Wonderful Life",
        "something cosy": "My Neighbor Totoro",
        "french new wave": "Breathless",
        "wes anderson vibes": "Amélie",
    }.items():
        answer = api.get("/api/v1/me/ask/", {"q": wish}).json()
        assert film in titles(answer), wish
        assert answer["understood"] == []
    assert answer["results"][0]["reason"]["text"] == "On the shortlist “In the manner of Wes Anderson”"


def test_a_kindred_film_is_alike_with_only_its_genres_known_unless_the_notes_are_off(sample):
    (thief,) = add_films(("Thief", 1981))
    with changes.catalogue_write():
        Film.objects.filter(pk=thief.pk).update(imdb_id="tt0083190", genres=["Crime", "Thriller"])
        changes.outdate_catalogue([thief.pk])
    assert thief.pk in similar_to(sample["Heat"], None, 30)
    SiteOptions.objects.update_or_create(pk=SiteOptions.current().pk, defaults={"uses_film_notes": False})
    with changes.catalogue_write():
        changes.outdate_catalogue([thief.pk])
    assert thief.pk not in similar_to(sample["Heat"], None, 30)


def test_sequels_give_way_to_other_films(api, sample):
    def sequels(wish):
        return sum("Harry Potter" in own for own in titles(api.get("/api/v1/me/ask/", {"q": wish}).json()))

    assert 0 < sequels("like Harry Potter") <= 5
    assert sequels("like Harry Potter but funnier") == 0
