"""Other trackers' exports, and the habits of people's own sheets."""

from datetime import UTC, datetime

import pytest

from recommender.formats.history import Answers, files_left_out, read_history, unpack
from tests.formats.test_history import read, zipped
from tests.formats.test_real_files import asked, workbook
from tests.support.fixtures import SAMPLES

ACTIVITY = "Profile Name,Start Time,Duration,Title,Supplemental Video Type\n"
THUMBS = "Profile Name,Title Name,Rating Type,Star Value,Thumbs Value,Event Utc Ts\n"


def statuses(data, name="films.csv", **answers):
    return [entry.stars if entry.status == "rated" else entry.status for entry in read(data, name, **answers)]


def header_of(name):
    return (SAMPLES / "other-trackers" / name).read_text().splitlines()[0] + "\n"


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("netflix-trailers.csv", "Netflix"),
        ("simkl-status.csv", "Simkl"),
        ("yamtrack-ids.csv", "Yamtrack"),
        ("icheckmovies.csv", "iCheckMovies"),
    ],
)
def test_a_listed_source_needs_no_answers(name, source):
    assert read_history(unpack((SAMPLES / "other-trackers" / name).read_bytes(), "a.csv")).source == source


@pytest.mark.parametrize(
    "heading",
    ["Watch Date", "Seen", "Seen on", "Date viewed", "last_watched", "When", "Fecha", "Date (d/m/y)"],
)
def test_a_date_under_any_ordinary_heading_is_kept_and_means_seen(heading):
    rated, unrated, bare = read(f"Title,Rating,{heading}\nA,4.5,2021-03-14\nB,,2021-03-15\nC,,\n")
    assert (rated.when.day, unrated.when.day, unrated.status, bare.status) == (14, 15, "seen", "invalid")


def test_other_dates_do_not_mean_seen():
    assert statuses("Title,Rating,Date added\nA,4.5,\nB,,2021-03-15\n") == [4.5, "invalid"]
    assert statuses("Title,Rating,Watch date\nA,4.5,2020-01-01\nB,,2999-03-15\n") == [4.5, "invalid"]
    assert read("Title,Rating,DVD release date\nA,4.5,2021-03-15\n")[0].when is None
    text = "Title,Watch date\nA,2021-03-15\nB,\n"
    assert (asked(text).field, statuses(text, unrated="watchlist")) == ("unrated", ["seen", "watchlist"])


def test_ticks_dates_and_names_fill_the_gaps_among_ratings():
    first, second, third = read(
        "Title,Watched,Viewing date,Watchlist\nA,yes,2021-03-15,\nB,no,,yes\nC,no,,no\n"
    )
    assert (first.status, first.when.day, second.status, third.status) == ("seen", 15, "watchlist", "invalid")
    assert statuses("Title,Rating\nA,4.5\nB,\n", "Films watched.csv") == [4.5, "seen"]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("2024-03-14T21:30:00-07:00", (14, 23, 59, 59)),
        ("2024-03-14T06:00:00+13:00", (14, 0, 0, 0)),
        ("2024-03-14T12:00:00+02:00", (14, 10, 0, 0)),
    ],
)
def test_the_day_stays_as_written(written, kept):
    assert read(f"Title,Rating,Date\nA,4.5,{written}\n")[0].when == datetime(2024, 3, *kept, tzinfo=UTC)


@pytest.mark.parametrize(
    ("heading", "cells", "stars"),
    [
        ("Rating /10", ["★★★★", "4 stars", "7★", "★★★☆☆"], [2, 2, 3.5, 3]),
        ("Stars (out of 4)", ["****"], [5]),
        ("Rating", ["★★★★", "★" * 10], [2, 5]),
        ("Score %", ["★★★★", "60"], [4, 3]),
    ],
)
def test_stars_follow_the_columns_scale(heading, cells, stars):
    assert statuses(f"Title,{heading}\n" + "".join(f"A,{cell}\n" for cell in cells)) == stars


def test_more_than_five_stars_raise_the_question():
    text = "Title,Rating\nA,★★★★\nB,★★★★★★★\n"
    assert (asked(text).field, statuses(text, scale=10)) == ("scale", [2, 3.5])


@pytest.mark.parametrize(
    ("kinds", "status"),
    [
        ("Serial killer|Seasonal|Bond series|Video game adaptation|Serious|Anime|TV movie|Comic book", 4.5),
        ("TV|TV show|Mini-series|Série télévisée|Fernsehserie|Season 2|Video game|Audiobook", "not_a_film"),
    ],
)
def test_peoples_own_categories(kinds, status):
    rows = "".join(f"A,{kind},4.5\n" for kind in kinds.split("|"))
    assert set(statuses(f"Title,Category,Rating\n{rows}")) == {status}


def test_a_sheets_name_can_say_that_it_holds_no_films():
    rows = [["Title", "Rating"], ["Fargo", 4.5]]
    names = ["Films", "Films and TV", "Bond series", "TV", "Shows watched 2023", "My books"]
    assert [entry.status for entry in read(workbook(**dict.fromkeys(names, rows)))] == (
        ["rated"] * 3 + ["not_a_film"] * 3
    )
    assert read(workbook(TV=rows))[0].status == "not_a_film"
    assert read("Title,Type,Rating\nDuel,Movie,4.5\n", "tv.csv")[0].status == "rated"


@pytest.mark.parametrize(
    ("headings", "cells", "ids"),
    [
        ("IMDb,TMDB", "113277,949", ("tt0113277", 949)),
        ("IMDb,TMDB", "8,83", ("", None)),
        ("IMDb votes,TMDB rank", "113277,949", ("", None)),
        ("ID,Film link", "1,https://www.imdb.com/title/tt0113277/", ("tt0113277", None)),
        ("IMDb no.,TMDB page", "0113277,https://www.themoviedb.org/movie/949-heat", ("tt0113277", 949)),
    ],
)
def test_ids_are_told_from_scores(headings, cells, ids):
    film = read(f"Title,My rating,{headings}\nHeat,4.5,{cells}\n")[0].film
    assert (film.imdb_id, film.tmdb_id) == ids


def test_a_bare_number_among_imdb_ids_is_not_taken_for_one():
    assert [entry.film.imdb_id for entry in read("Title,Rating,ID\nA,4.5,tt0113277\nB,4,949\n")] == [
        "tt0113277",
        "",
    ]


def test_a_row_of_totals_rates_no_film():
    assert statuses("Title,TMDB,Rating\nHeat,949,4.5\nTotal,949,4.5\n") == [4.5, "invalid"]


def test_one_profile_spelled_in_two_ways_is_one():
    rows = "".join(f"{name},2024-05-20,01:00:00,Heat,\n" for name in ("Zo\u00eb", "Zoe\u0308"))
    assert statuses(f"{ACTIVITY}{rows}A stray line\n") == ["seen", "seen", "invalid"]


def test_simkl():
    kinds = ["movie,plan to watch", "movie,hold", "movie,dropped", "tv show,completed", "anime,completed"]
    rows = "".join(f"1,A,{kind.replace(',', ',1995,')},,02-28-2017 15:58:41,,,,11,\n" for kind in kinds)
    entries = read(header_of("simkl-status.csv") + rows)
    assert [entry.status for entry in entries] == ["watchlist"] * 2 + ["dismissed"] + ["not_a_film"] * 2
    assert [entry.film.tmdb_id for entry in entries] == [11, 11, 11, None, None]


def test_yamtracks_ids_are_tmdbs_only_where_it_says_so():
    rows = "11,tmdb,movie,A,,,,,0,Planning\n11,manual,movie,B,,,,7.0,1,Completed\n"
    rows += "11,mal,anime,C,,,,,1,Completed\n"
    found = [(entry.status, entry.film.tmdb_id) for entry in read(header_of("yamtrack-ids.csv") + rows)]
    assert found == [("watchlist", 11), ("rated", None), ("not_a_film", None)]


def test_an_icheckmovies_list_marks_only_what_its_owner_did():
    ticks = ["yes,no,no,no", "2021-03-14 21:10:00,no,yes,yes", "no,no,no,yes", "no,no,yes,no", "no,no,no,no"]
    text = header_of("icheckmovies.csv") + "".join(f"A,1995,,9,8,7,6,,,{tick},no\n" for tick in ticks)
    assert statuses(text, unrated="seen") == ["seen", "seen", "watchlist", "dismissed", "invalid"]


def test_netflixs_short_history_tells_episodes_from_films():
    films = [
        "Star Wars: Episode VIII: The Last Jedi",
        "John Wick: Chapter 2",
        "Twilight: Dawn: Part 1",
        "Seven",
    ]
    episodes = ["Ward: Season 2: Heat", "Ward: Staffel 1: Up", "Chess: Limited Series: Jaws", ": Episode 7"]
    episodes += ["Odd: Odd 4: Big", "Heist: Part 1: Elf", "Beef: One", "Beef: Two", "Beef: Three"]
    text = "Title,Date\n" + "".join(f"{title},3/14/24\n" for title in films + episodes)
    assert statuses(text, unrated="seen") == ["seen"] * len(films) + ["not_a_film"] * len(episodes)
    assert statuses(text, "To watch.csv")[0] == "watchlist"
    assert statuses("Title,Date\nHeat,3/14/24\n", "NetflixViewingHistory (1).csv") == ["seen"]


def test_a_netflix_film_is_seen_once_its_sittings_add_up():
    sittings = ["00:20:00,Heat,", "00:20:00,Heat,", "00:02:00,Jaws,", "00:40:00,Jaws,BONUS_VIDEO"]
    text = ACTIVITY + "".join(f"Sam,2024-05-20 19:02:11,{sitting}\n" for sitting in sittings)
    assert statuses(text) == ["seen", "seen", "invalid", "not_a_film"]


def test_netflixs_zip_is_read_for_one_profile():
    viewings = [("Sam", "Fargo: Season 1: Pilot"), ("Kim", "Up"), ("Sam", "Heat")]
    thumbs = ["Sam,Fargo,thumb,,3", "Sam,Heat,thumb,,2", "Sam,Elf,star,3,2", "Sam,Big,thumb,,0"]
    data = zipped(
        {
            "CONTENT/Ratings.csv": THUMBS + "".join(f"{row},2024-05-21 10:00:00\n" for row in thumbs),
            "CONTENT/ViewingActivity.csv": ACTIVITY
            + "".join(f"{who},2024-05-20 19:02:11,01:00:00,{title},\n" for who, title in viewings),
            "BILLING/History.csv": "never opened",
        }
    )
    for answers in ({}, {"profile": "Nobody"}):
        question = asked(data, **answers)
        assert (question.field, question.part, list(question.choices)) == ("profile", "", ["Sam", "Kim"])
    entries = read(data, profile="sam")
    assert [entry.status for entry in entries] == [
        "not_a_film",
        "seen",
        "not_a_film",
        "rated",
        "rated",
        "invalid",
    ]
    assert [entry.stars for entry in entries[2:5]] == [5, 4, 3]
    assert [entry.film.title for entry in read(data, profile="Kim")] == ["Up"]
    assert files_left_out(data, unpack(data, "netflix.zip")) == ["BILLING/History.csv"]


def test_what_was_not_read_is_named():
    films = [["ID", "Title", "Rating", "Where", "Empty", None], [1, "Heat", 4.5, "Long", None, "stray"]]
    history = read_history(unpack(workbook(Films=films, Cover=[["Hello"]]), "a.xlsx"), Answers())
    assert history.unread_columns == [("a.xlsx, sheet Films", ["ID", "Where", "column 6"])]
    assert history.unread_files == ["a.xlsx, sheet Cover"]
