import re
from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from recommender.formats.history import Entry
from recommender.formats.history.entries import Viewed
from recommender.formats.history.writer import as_download, write_files, write_history
from recommender.formats.records import HALF_STARS, FilmRecord
from tests.formats.test_history import read

awkward = st.sampled_from([*"=+-@';\",\\#|[] \u00a0\u2028é千", " (1982)", ", The", "::", "tt0000001"])
texts = st.lists(awkward | st.characters(exclude_categories=["Cc", "Cs"]), max_size=8).map("".join)
films = st.builds(
    FilmRecord,
    outside_id=st.just(""),
    title=texts.map(str.strip).filter(bool),
    year=st.none() | st.integers(1880, 2030),
    other_titles=st.lists(texts, max_size=2).map(tuple),
    imdb_id=st.sampled_from(["", "tt0113277", "tt12345678"]),
    tmdb_id=st.none() | st.integers(1, 10**8),
    letterboxd_uri=st.sampled_from(["", "https://boxd.it/tt1", "=1;+2"]),
)


@st.composite
def entries(draw):
    stars = draw(st.none() | st.sampled_from(HALF_STARS))
    return Entry(
        "",
        0,
        draw(films),
        "rated" if stars else draw(st.sampled_from(["seen", "watchlist", "dismissed"])),
        stars,
        draw(st.none() | st.datetimes(datetime(1971, 1, 1), datetime(2025, 1, 1), timezones=st.just(UTC))),
        site_id=draw(st.none() | st.integers(1, 10**12)),
        not_these=tuple(draw(st.lists(texts, max_size=2))),
    )


def read_back(written, layout):
    download = as_download(write_files(written, layout))
    return [replace(entry, file="", line=0) for entry in read(download.content, download.name)]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(entries(), min_size=1, max_size=4))
def test_our_layout_comes_back_the_same(written):
    assert read_back(written, "recsite") == written


notes = (
    st.lists(awkward | st.sampled_from(["\n", "\n\n", "a", "\t"]), max_size=10).map("".join).map(str.strip)
)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(films, notes, st.booleans())
def test_a_viewing_comes_back_from_either_layout(film, note, is_rewatch):
    film, viewing = replace(film, other_titles=()), Viewed("2020-01-02", 0, note, is_rewatch, 3.5)
    written = [Entry("", 0, film, "diary", viewing=viewing), Entry("", 0, film, "rated", 3.5)]
    for layout in ("recsite", "letterboxd"):
        first = read_back(written, layout)[0]
        assert (first.film, first.viewing) == (film, viewing)
    assert not re.search(r"[;\n][=+@]", write_history(written, "recsite"))


def test_letterboxds_layout_is_as_it_reads_it():
    dundee, when = FilmRecord("", '"Crocodile" Dundee', 1986), datetime(2020, 1, 2, 3, tzinfo=UTC)
    written = [
        Entry("", 0, dundee, "diary", viewing=Viewed("2019-05-06", 0, "Fun, mostly", True, 3)),
        Entry("", 0, dundee, "rated", 3.5, when),
        Entry("", 0, dundee, "liked"),
        Entry("", 0, FilmRecord("", "+1", 2013), "seen", when=when),
        Entry("", 0, FilmRecord("", "Up", 2009), "watchlist"),
    ]
    assert write_history(written, "letterboxd").splitlines()[1:] == [
        r',,"\"Crocodile\" Dundee",1986,3,2019-05-06,,true,"Fun, mostly",true',
        r',,"\"Crocodile\" Dundee",1986,3.5,,,,,true',
        ",,+1,2013,,,,,,",
    ]


def test_a_long_history_is_split_for_letterboxd():
    written = [Entry("", 0, FilmRecord("", f"{'千' * 250} {n}"), "rated", 4) for n in range(1500)]
    sizes = [len(text.encode()) for text in write_files(written, "letterboxd").values()]
    assert (len(sizes), max(sizes) <= 1_000_000) == (2, True)
    assert read_back(written, "letterboxd") == written


def test_exports_with_fewer_columns_still_import():
    (ours,) = read("imdb_id,tmdb_id,title,year,rating,status,rated_at\n,,'=1 (1982),,,dismissed,\n")
    assert (ours.film.title, ours.film.year, ours.status) == ("=1 (1982)", None, "dismissed")
    (theirs,) = read("imdbID,tmdbID,Title,Year,Rating\n,,'+1,2013,\n")
    assert (theirs.film.title, theirs.status) == ("+1", "seen")
    (dated,) = read("imdbID,tmdbID,Title,Year,Rating,WatchedDate,LetterboxdURI\n,,Up,2009,4,2020-01-02,\n")
    assert (dated.when.year, dated.viewing) == (2020, None)
