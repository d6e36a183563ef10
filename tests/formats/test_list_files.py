"""Lists and tags as files have them."""

import csv
import io
import json
import re

import pytest

from recommender.formats.errors import FormatError
from recommender.formats.history import Answers, Question, files_left_out, read_history, unpack
from recommender.formats.history.entries import Entry, ListDetails
from recommender.formats.history.letterboxd_lists import paths_in_zip, write_list
from recommender.formats.history.tags import LONGEST_TAG, MOST_TAGS, tags_in
from recommender.formats.records import FilmRecord
from tests.support.letterboxd_lists import list_file, zip_of

HEAT = [("Heat", 1995)]


def read(data, name="poll.csv", **answers):
    data = data.encode() if isinstance(data, str) else data
    return read_history(unpack(data, name), Answers(**answers)).entries


def lists_in(entries):
    listed = sorted((entry for entry in entries if entry.status == "listed"), key=lambda entry: entry.place)
    return {
        heading.on_list.name: [
            (own.film.title, own.list_note) for own in listed if own.on_list == heading.on_list
        ]
        for heading in entries
        if heading.status == "list"
    }


def test_a_zip_brings_its_own_lists_whatever_the_answer():
    long_name = "export/lists/" + "a" * 120
    left_out = {
        "export/deleted/lists/old.csv": list_file("Old", HEAT),
        "export/likes/lists.csv": "Date,Content",
    }
    data = zip_of(
        {
            "export/lists/watched.csv": list_file("Watched", HEAT),
            "export/lists/empty.csv": list_file("Empty", []),
            f"{long_name}1.csv": list_file("One", HEAT),
            f"{long_name}2.csv": list_file("Two", HEAT),
            **left_out,
        }
    )
    entries = read(data, unrated="seen")
    assert lists_in(entries) == {"Empty": []} | {name: [("Heat", "")] for name in ("Watched", "One", "Two")}
    assert {entry.status for entry in entries} == {"list", "listed"}
    assert files_left_out(data, unpack(data, "a.zip")) == list(left_out)


def test_a_description_may_look_like_the_header_of_the_films():
    description = "Two parts.\n\nPosition,Name,Year\n# Second"
    heading, heat = read(list_file("Best", HEAT, description=description), unrated="list")
    assert (heading.on_list.description, heat.film.title, heat.line) == (description, "Heat", 9)


def test_a_list_that_is_cut_short_is_refused():
    with pytest.raises(FormatError, match="no row headed Position"):
        read(list_file("Best", HEAT).partition("Position")[0], unrated="list")


def test_a_list_alone_is_asked_about_unless_it_is_empty():
    with pytest.raises(Question) as question:
        read(list_file("Best", HEAT))
    assert list(question.value.choices) == ["seen", "watchlist", "list"]
    assert lists_in(read(list_file("Best", []))) == {"Best": []}


def test_a_poll_is_in_the_order_of_its_ranks():
    text = "Rank,Title,Year,Notes\n10,Heat,1995,Hot\n=2,Alien,1979,\n,Brazil,1985,\n1,Vertigo,1958,\n"
    assert lists_in(read(text, unrated="list")) == {
        "poll": [("Vertigo", ""), ("Alien", ""), ("Brazil", ""), ("Heat", "Hot")]
    }


def test_a_review_does_not_become_a_note_on_the_list():
    entries = read("Title,Rating,Review\nHeat,4.5,Private\n", unrated="list")
    assert lists_in(entries) == {"poll": [("Heat", "")]}
    assert [(entry.stars, entry.viewing.note) for entry in entries if entry.viewing] == [(4.5, "Private")]


def test_a_list_from_trakt():
    items = [{"listed_at": "2020-01-02T00:00:00Z", "notes": "Hot", "movie": {"title": "Heat", "year": 1995}}]
    assert lists_in(read(json.dumps(items), "best.json", unrated="list")) == {"best": [("Heat", "Hot")]}


def test_a_wholly_rated_imdb_list_is_offered_only_to_someone_at_hand():
    text = "Position,Const,Title,Your Rating\n1,tt0113277,Heat,8\n"
    assert [entry.status for entry in read(text)] == ["rated"]
    with pytest.raises(Question, match="rated every film"):
        read(text, is_at_hand=True)
    assert [entry.status for entry in read(text, is_at_hand=True, unrated="seen")] == ["rated"]
    assert [entry.status for entry in read(text, unrated="list")] == ["list", "rated", "listed"]


@pytest.mark.parametrize("text", ["=1+1", "- a\n- -b; @c", "<b> & <3;+x", '"=a"', 'a\\"b, 千'])
def test_text_stays_text_in_a_lists_file(text):
    line = text.replace("\n", " ")
    film = FilmRecord("", line, 1995, imdb_id="tt0113277")
    written = write_list(ListDetails(line, text), [Entry("", 0, film, "listed", list_note=text)])
    cells = [cell for row in csv.reader(io.StringIO(written)) for cell in row]
    assert not [cell for cell in cells if re.search(r'(^|[;\n])[ "]*[=+\-@]', cell)]
    heading, entry = read(written, unrated="list")
    assert (heading.on_list[:2], entry.film, entry.list_note) == ((line, text), film, text)


def test_names_in_a_zip_are_safe_and_distinct():
    assert list(paths_in_zip(["../Été\n", "ete", "ete_2", "…", "NUL"])) == [
        f"lists/{name}.csv" for name in ("ete", "ete_2", "ete-2", "list", "nul-list")
    ]


def test_tags_are_bounded_and_distinct():
    assert tags_in(" Cinema, with  mum ,,cinema") == ("Cinema", "with mum")
    assert len(tags_in(",".join(map(str, range(1000))))) == MOST_TAGS
    assert tags_in("a" * 1000) == ("a" * LONGEST_TAG,)


def test_a_spreadsheets_tags_go_with_its_viewings():
    dated, undated = read('Title,Rating,Date,Tags\nHeat,4.5,2020-01-02,"a, b"\nAlien,4,,c\n')
    assert dated.viewing.tags == ("a", "b")
    assert (undated.viewing, undated.note) == (None, "Its tags are left out, since it is not a viewing.")


def test_a_list_that_a_spreadsheet_has_saved_again():
    text = "sep=;\nMy notes;;\n" + list_file("Best", HEAT).replace(",", ";").replace("\n\n", "\n;;;;\n")
    assert lists_in(read(text, unrated="list")) == {"Best": [("Heat", "")]}
