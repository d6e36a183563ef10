from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from recommender.formats.history import Entry, read_history, unpack
from recommender.formats.records import FilmRecord
from recommender.sources.client import Refused, ServiceError
from recommender.sources.letterboxd import diary, username_in
from tests.support.letterboxd import feed
from tests.support.stand_in import PAGE


def test_usernames_are_found_in_what_people_paste():
    for text in (" Ada_1 ", "@ada_1", "letterboxd.com/ada_1", "https://www.letterboxd.com/Ada_1/rss/?a=b"):
        assert username_in(text) == "ada_1"
    for text in ("", "a b", "../ada", "https://boxd.it/abc", "https://letterboxd.com/film/heat/", "a" * 99):
        assert username_in(text) == ""


def test_a_diary_gives_rated_and_seen_films_dated_as_in_the_export(letterboxd):
    letterboxd.log("ada", "Alien", 1979)
    letterboxd.log("ada", "Amélie & Co", 2001, 4.5, date(2024, 3, 9), 194)
    export = b"Date,Name,Year,Letterboxd URI,Rating,Watched Date\n2024-04-01,A,2001,,4,2024-03-09"
    when = read_history(unpack(export, "diary.csv")).entries[0].when
    entries = diary(letterboxd.url, "Ada", "recsite")
    assert entries[0].viewing.day == "2024-03-09"
    assert [replace(entry, viewing=None) for entry in entries] == [
        Entry("diary", 1, FilmRecord("", "Amélie & Co", 2001, tmdb_id=194), "rated", 4.5, when),
        Entry("diary", 2, FilmRecord("", "Alien", 1979), "seen", None, when),
    ]


def test_lists_series_and_odd_fields_are_skipped(letterboxd):
    odd = {"letterboxd:filmYear": 99999, "letterboxd:memberRating": "nan", "tmdb:movieId": "-1"}
    letterboxd.add_member("ada").extend(
        [
            {"title": "A list"},
            {"letterboxd:filmTitle": "Chernobyl", "tmdb:tvId": 87108},
            {"letterboxd:filmTitle": "Heat", "pubDate": "Sat, 9 Mar 2024 08:00:00 +1300", **odd},
            {"letterboxd:filmTitle": "Ran", "pubDate": "soon", "letterboxd:memberRating": 7},
        ]
    )
    assert diary(letterboxd.url, "ada", "recsite") == [
        Entry("diary", 3, FilmRecord("", "Heat"), "seen", when=datetime(2024, 3, 9, tzinfo=UTC)),
        Entry("diary", 4, FilmRecord("", "Ran"), "seen"),
    ]


@pytest.mark.parametrize("username", ["nobody", "../ada", "ada\n"])
def test_an_unknown_member_is_refused(letterboxd, username):
    letterboxd.add_member("ada")
    with pytest.raises(Refused):
        diary(letterboxd.url, username, "recsite")


@pytest.mark.parametrize(
    "body",
    [
        PAGE,
        b"<html></html>",
        feed()[:-9],
        feed().replace(b"utf-8", b"nonsense"),
        b'<!DOCTYPE rss [<!ENTITY a "b">]><rss><channel>&a;</channel></rss>',
    ],
)
def test_what_is_not_a_feed_is_an_error(letterboxd, body):
    letterboxd.replies["/ada/rss/"] = 200, body
    with pytest.raises(ServiceError, match="could not be read"):
        diary(letterboxd.url, "ada", "recsite")
