import pytest
from django.db import transaction
from django.test import override_settings

from recommender.models import Film
from recommender.services import datasets
from recommender.services.recommending import builds


@pytest.fixture(scope="module")
def sample_site(django_db_setup, django_db_blocker, tmp_path_factory):
    """Loaded once for a file's tests, in a transaction that ends with them."""
    folder = tmp_path_factory.mktemp("sample")
    with django_db_blocker.unblock(), override_settings(DATA_DIR=folder):
        whole = transaction.atomic()
        whole.__enter__()
        datasets.load_sample()
        builds.rebuild()
    yield folder
    with django_db_blocker.unblock():
        transaction.set_rollback(True)
        whole.__exit__(None, None, None)


@pytest.fixture
def sample(sample_site, db, settings, fresh_state):
    """The bundled sample's films, by title."""
    settings.DATA_DIR = sample_site
    return {film.title: film for film in Film.objects.order_by("-year")}
