"""A small site to test against: four camps of raters, each loving one genre."""

from pathlib import Path

import numpy as np
import pytest
from rest_framework.test import APIClient

from recommender.formats.history import Answers
from recommender.formats.history.writer import write_history
from recommender.formats.records import RATING_ROW, DatasetContents, FilmRecord, RatingBlock
from recommender.models import Dataset, Film, User
from recommender.services import datasets, imports
from recommender.services.accounts import tokens
from recommender.services.catalogue import claims
from recommender.services.recommending import builds
from tests.support.site import PASSWORD

SAMPLES = Path(__file__).parents[1] / "samples"
GENRES = ("Comedy", "Horror", "Western", "Romance")
FILMS_A_GENRE = 15


def camps():
    films = [
        FilmRecord(f"{genre}{n}", f"{genre} {chr(65 + n)}", 1960 + 4 * n, genres=(genre,))
        for genre in GENRES
        for n in range(FILMS_A_GENRE)
    ]
    random, rows = np.random.default_rng(1), []
    for user in range(80):
        for film in range(len(films)):
            is_theirs = film // FILMS_A_GENRE == user % len(GENRES)
            if random.random() < (0.9 - 0.04 * (film % FILMS_A_GENRE) if is_theirs else 0.1):
                rows.append((user, film, random.choice([4, 4.5, 5] if is_theirs else [1, 2, 3]), 0))
    block = RatingBlock(np.array(rows, RATING_ROW), [str(user) for user in range(80)], 1)
    return DatasetContents("camps", films, lambda: iter([block]))


def make_member(username, **fields):
    return User.objects.create_user(username, password=PASSWORD, **fields)


def api_as(user):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Token {tokens.create_token(user)}")
    return client


def titles(top_list):
    return [pick["movie"]["title"] for pick in top_list["results"]]


def ids(top_list):
    return [pick["movie"]["id"] for pick in top_list["results"]]


@pytest.fixture
def films(db):
    """The camps' films by title, such as `Horror A`, with a model built."""
    datasets.load_dataset(camps(), kind=Dataset.Kind.MOVIELENS)
    builds.rebuild()
    return {film.title: film for film in Film.objects.all()}


@pytest.fixture
def ada(db):
    return make_member("ada")


@pytest.fixture
def api(ada):
    return api_as(ada)


@pytest.fixture
def signed_in(client, ada):
    client.force_login(ada)
    return client


@pytest.fixture
def staff(db, client):
    """A browser signed in as a superuser."""
    browser = type(client)()
    browser.force_login(make_member("boss", is_staff=True, is_superuser=True))
    return browser


def import_text(user, text, name="films.csv", **answers):
    """Import a file from start to end, as the upload and then the worker would."""
    member_import = imports.start(
        user, text.encode() if isinstance(text, str) else text, name, Answers(**answers)
    )
    imports.run_pending()
    member_import.refresh_from_db()
    assert member_import.state == "done"
    return member_import


def stars_of(user):
    return dict(user.ratings.values_list("film__title", "stars"))


def add_films(*records):
    """Each is (title, year), and perhaps more of a `FilmRecord`'s fields."""
    return [claims.save_edits(None, claims.values_of(FilmRecord("", *record))) for record in records]


def edit_film(film, **edits):
    """Change a film as staff would. Returns it as it then is."""
    return claims.save_edits(film.pk, edits)


def set_details(source, details_by_film):
    claims.replace(source, {pk: claims.values_of(details) for pk, details in details_by_film.items()})


def export_text(user, layout="recsite"):
    return write_history(imports.entries_of(user), layout)
