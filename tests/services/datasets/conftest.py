import pytest

from recommender.services import datasets
from tests.support.movielens import write_set


@pytest.fixture
def load(db, tmp_path):
    def load(name="tiny", *, progress=None, **files):
        return datasets.import_movielens(str(write_set(tmp_path / name, **files)), progress=progress)

    return load


@pytest.fixture
def member(django_user_model):
    return django_user_model.objects.create_user("7")
