"""Matching and joining, measured on the real catalogues."""

import csv
from functools import cache
from itertools import permutations

import pytest

from recommender.formats.joining import find_twins, join_films
from recommender.formats.matching import FilmIndex
from recommender.formats.movielens import open_movielens
from recommender.formats.records import FilmRecord
from recommender.formats.sample import read_sample
from recommender.formats.titles import parse_title

SETS = ["ml-100k", "ml-1m", "ml-latest-small"]


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


@cache
def listed(folder):
    with open_movielens(folder) as data:
        return data.films


def distinct(folder):
    twins = find_twins(listed(folder))
    return [film for film in listed(folder) if film.outside_id not in twins]


def test_imdb_spellings_match_the_full_catalogue(real_data):
    folder = real_data / "ml-25m-catalogue"
    imdb_ids = {row["movieId"]: f"tt{row['imdbId']}" for row in read_rows(folder / "links.csv")}
    titles = {imdb_ids[row["movieId"]]: parse_title(row["title"]) for row in read_rows(folder / "movies.csv")}
    index = FilmIndex(
        FilmRecord(key, name.title, name.year, name.other_titles) for key, name in titles.items()
    )
    rows = read_rows(real_data / "title-matching.csv")

    found = [index.match(FilmRecord("", row["title"], int(row["year"] or 0) or None)).found for row in rows]

    verdicts = [film.outside_id == row["imdb_id"] for film, row in zip(found, rows, strict=True) if film]
    assert verdicts.count(True) >= 0.97 * sum(row["imdb_id"] in titles for row in rows)
    assert verdicts.count(False) <= 0.003 * len(rows)


def test_only_ml_100k_lists_films_twice(real_data):
    assert [len(find_twins(listed(real_data / name))) for name in SETS] == [18, 0, 0]


@pytest.mark.parametrize(("first", "second"), list(permutations(SETS, 2)))
def test_sets_join_one_to_one_in_either_order(real_data, first, second):
    incoming = distinct(real_data / second)
    joins = join_films(distinct(real_data / first), incoming)

    assert len(set(joins.values())) == len(joins) > 1300
    titles = [film.title for film in incoming if film.outside_id in joins]
    for famous in ("Star Wars", "The Empire Strikes Back", "Raiders of the Lost Ark"):
        assert any(famous in title for title in titles)


def test_the_sample_joins_a_real_catalogue(real_data):
    older = [film for film in read_sample().films if film.year < 2018]
    assert len(join_films(older, distinct(real_data / "ml-latest-small"))) >= 0.97 * len(older)
