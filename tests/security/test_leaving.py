"""A member who leaves takes their ratings out of every stored build."""

import io

import numpy as np
import pytest

from recommender.engine.model import Model
from recommender.models import BuildChunk
from recommender.services.accounts import members
from recommender.services.histories import ratings
from recommender.services.recommending import builds, lists, live_model
from tests.support.fixtures import make_member


@pytest.fixture(params=["embedded", "production"])
def leaver(request, films, settings):
    """One of enough members for their ratings to be in both kept builds."""
    settings.EMBEDDED = request.param == "embedded"
    members = [make_member(f"fan{number}") for number in range(7)]
    for member in members:
        ratings.rate(member, films["Horror A"], 5)
    builds.rebuild()
    builds.rebuild()
    assert copies_holding(members[0], settings.DATA_DIR) >= (2 if settings.EMBEDDED else 4)
    return members[0]


def copies_holding(user, data_dir):
    in_database = [io.BytesIO(chunk.data) for chunk in BuildChunk.objects.filter(name="user_ids")]
    return sum(user.pk in np.load(file) for file in [*in_database, *data_dir.glob("builds/*/user_ids.npy")])


@pytest.mark.parametrize("unrates_first", [False, True])
def test_the_fallback_goes_too(leaver, films, settings, unrates_first):
    if unrates_first:
        ratings.unrate(leaver, films["Horror A"])
    members.delete_account(leaver)
    assert builds.rebuild_if_due()
    assert copies_holding(leaver, settings.DATA_DIR) == 0


def test_leaving_during_a_build(leaver, settings, monkeypatch):
    fit = Model.fit

    def leave_then_fit(*args, **options):
        monkeypatch.setattr(Model, "fit", fit)
        members.delete_account(leaver)
        return fit(*args, **options)

    monkeypatch.setattr(Model, "fit", leave_then_fit)
    assert builds.rebuild() == builds.published()
    assert copies_holding(leaver, settings.DATA_DIR) == 0


@pytest.mark.parametrize("leaver", ["production"], indirect=True)
def test_another_host_drops_its_copy_and_keeps_serving(ada, leaver, settings, tmp_path):
    builder = settings.DATA_DIR
    settings.DATA_DIR = tmp_path
    live_model.warm_up()
    settings.DATA_DIR = builder
    members.delete_account(leaver)
    build = builds.rebuild_if_due()
    settings.DATA_DIR = tmp_path
    assert copies_holding(leaver, tmp_path) == 1
    live_model.tidy_host()
    assert copies_holding(leaver, tmp_path) == 0
    assert lists.top_list(ada)["model_version"] == build.pk
