"""No text makes a search or a wish cost much more than an ordinary one. Work is counted, not timed."""

import sys
import tracemalloc

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from recommender.formats import searching
from recommender.formats.asking.requests import LONGEST_REQUEST
from recommender.services.asking.answers import Question, picks_for
from recommender.services.browsing import search

MOST_CALLS, MOST_BYTES = 400_000, 5_000_000
WORDS = (
    *("or", "no", "not", "and", "like", "the", "a", "but", "less dark", "horror", "funny", "tom hanks"),
    *("Heat", "Up", "(1995)", "1999", "80s", "2 hours", "e.t.", ",", ", the", "(", "&", "'", "-", ":"),
    *("\ufdfa", "\U0001faf0", "千", "⅞", "\u0301\u0316", "\x01", "\t"),
)
NONSENSE = [f" {first}{second} " for first in "bcdfghjklmnpqrstvwxz" for second in "bcdfghjklmnpqrstvwxz"]
words = st.sampled_from(WORDS) | st.text(st.characters(codec="utf-8"), min_size=1, max_size=4)


@st.composite
def long_texts(draw):
    """A few words over and over, with a number or letters that may change each time, and an ending."""
    refrain = draw(st.sampled_from(["", " "])).join(draw(st.lists(words, min_size=1, max_size=4)))
    changes = draw(st.sampled_from([[""], [" "], [f" {year} " for year in range(1800, 2100)], NONSENSE]))
    length = draw(st.sampled_from([search.LONGEST_SEARCH, LONGEST_REQUEST]))
    ending = " " + draw(words)
    repeated = "".join(refrain + changes[turn % len(changes)] for turn in range(length))
    return repeated[: length - len(ending)] + ending


def check_work(job, text):
    """Limit the functions that it calls and the memory that it holds. One that runs away is stopped."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event in ("call", "c_call")
        assert calls <= MOST_CALLS

    tracemalloc.start()
    sys.setprofile(count)
    try:
        job(text)
    finally:
        sys.setprofile(None)
        _, most_bytes = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert most_bytes <= MOST_BYTES


def answer(text):
    asked = Question.by(None, text).understanding
    picks_for(asked, None)
    asked.chips()


@pytest.mark.parametrize("job", [search.ranked, answer])
@settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(text=long_texts())
@example(text="or " * 100 + "horror")
@example(text="no " + "war or " * 140)
@example(text="\ufdfa" * 200)
@example(text="\ufdfa " * 500)
@example(text="1999 " * 200)
@example(text="abcdefghij" * 100)
def test_any_text_costs_a_bounded_amount(sample, job, text):
    job("like Heat")  # The first call reads the catalogue.
    check_work(job, text)


def test_a_search_passes_over_the_names_only_so_many_times(sample, monkeypatch):
    passes, fits_of = [], searching.NameIndex._fits_of
    monkeypatch.setattr(searching.NameIndex, "_fits_of", lambda *given: passes.append(1) or fits_of(*given))
    monkeypatch.setattr(searching.NameIndex, "_owns", lambda index, rows: index.ids > 0)  # The worst case.
    search.ranked("".join(NONSENSE))
    assert len(passes) == searching.MOST_WORDS


def test_no_reaches_along_a_list_of_alternatives(sample):
    genres = ["horror", "war", "film noir", "western", "science fiction", "musical", "crime", "drama"]
    for beginning, is_unwanted in [("space, no ", True), ("space, some ", False)]:
        _, *pieces = Question.by(None, beginning + " or ".join(genres)).understanding.request.pieces
        assert [piece.is_unwanted for piece in pieces] == [is_unwanted] * len(genres)
