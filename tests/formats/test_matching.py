import pytest

from recommender.formats.likeness import shortenings
from recommender.formats.matching import FilmIndex, Match
from recommender.formats.records import FilmRecord
from recommender.formats.titles import parse_title


def film(raw, **ids):
    title, others, year = parse_title(raw)
    return FilmRecord(raw, title, year, others, **ids)


def match(wanted, *catalogue):
    return FilmIndex(catalogue).match(wanted)


@pytest.mark.parametrize(
    ("wanted", "listed"),
    [
        ("Se7en (1995)", "Seven (a.k.a. Se7en) (1995)"),
        ("Amélie (2001)", "Amelie (2001)"),
        ("Terminator (1984)", "The Terminator (1984)"),
        ("The Godfather 2 (1974)", "The Godfather: Part II (1974)"),
        ("Twenty-Eight Days Later... (2002)", "28 Days Later (2002)"),
        ("Ex Machina (2014)", "Ex Machina (2015)"),
        ("Heat", "Heat (1995)"),
        ("Heat (1995)", "Heat"),
        ("Star Wars (1977)", "Star Wars: Episode IV - A New Hope (1977)"),
        ("Return of the Jedi (1983)", "Star Wars: Episode VI - Return of the Jedi (1983)"),
        ("Star Trek: The Wrath of Khan (1982)", "Star Trek II: The Wrath of Khan (1982)"),
        ("Cobain: Montage of Heck (2015)", "Kurt Cobain: Montage of Heck (2015)"),
        ("Cemetery of Splendour (2015)", "Cemetery of Splendor (2015)"),
        ("Dune: Part One (2021)", "Dune (2021)"),
    ],
)
def test_other_spellings_match(wanted, listed):
    assert match(film(wanted), film(listed)) == Match(film(listed))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Scream 2 (1997)", "Scream (1996)"),
        ("The Long Quiet Voyage: Part II (2013)", "The Long Quiet Voyage (2013)"),
        ("The Long Quiet Voyage II (2013)", "The Long Quiet Voyage III (2013)"),
        ("Nosferatu (2024)", "Nosferatu (1922)"),
        ("Van Helsing: The London Assignment (2004)", "Van Helsing (2004)"),
        ("Mary and the Witch's Flower (2017)", "Flower (2017)"),
        ("Resolution (2012)", "Revolution (2012)"),
        ("$ (1971)", "? (1971)"),
    ],
)
def test_sequels_remakes_and_lookalikes_do_not_match(one, other):
    assert match(film(one), film(other)).found is None
    assert match(film(other), film(one)).found is None


def test_a_title_in_movielens_spelling_matches():
    matrix = film("The Matrix (1999)")
    assert match(FilmRecord("", "Matrix, The (1999)"), matrix).found == matrix


def test_ids_come_before_titles():
    heat, other = film("Heat (1995)", imdb_id="tt1", tmdb_id=1), film("Up (2009)", imdb_id="tt2", tmdb_id=2)
    assert match(film("Up (2009)", imdb_id="tt1", tmdb_id=2), heat, other).found == heat
    assert match(film("Up (2009)", tmdb_id=1), heat, other).found == heat


@pytest.mark.parametrize("ids", [{"imdb_id": "tt9"}, {"tmdb_id": 9}, {"imdb_id": "tt9", "tmdb_id": 1}])
def test_conflicting_ids_never_match(ids):
    assert match(film("Heat (1995)", **ids), film("Heat (1995)", imdb_id="tt1", tmdb_id=1)) == Match()


def test_a_shared_tmdb_id_is_settled_by_title_or_left_open():
    both = film("Heat (1995)", tmdb_id=1), film("Up (2009)", tmdb_id=1)
    assert match(film("Up (2009)", tmdb_id=1), *both).found == both[1]
    assert match(film("", tmdb_id=1), *both) == Match(candidates=both)


@pytest.mark.parametrize(
    ("wanted", "years"),
    [("Emma (1996)", (1996, 1996)), ("Emma (1996)", (1995, 1997)), ("Emma", (1996, 2020))],
)
def test_two_candidates_are_never_guessed_between(wanted, years):
    both = tuple(FilmRecord(str(number), "Emma", year) for number, year in enumerate(years))
    assert match(film(wanted), *both) == Match(candidates=both)


def test_a_plausible_film_is_only_offered():
    borat = film("Borat: Cultural Learnings of America (2006)")
    assert match(film("Borat (2006)"), borat) == Match(candidates=(borat,))


def test_a_film_newer_than_the_catalogue_is_not_found():
    assert match(film("Ferry (2025)"), film("Ferry (1990)"), film("Ferry")) == Match()


def test_a_title_of_endless_subtitles_has_few_shortenings():
    assert len(shortenings("Again: " * 1000)) < 20
