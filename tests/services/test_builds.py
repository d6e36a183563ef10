import threading
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from recommender.engine.model import Model
from recommender.models import BuildChunk, Change, ModelBuild
from recommender.services import build_store, builds, changes, ratings, recommendations, serving


def pass_time(seconds):
    Change.objects.update(made_at=F("made_at") - timedelta(seconds=seconds))


@pytest.fixture
def other_host(settings, tmp_path):
    def move():
        settings.DATA_DIR = tmp_path
        serving.forget()

    return move


def test_nothing_is_rebuilt_when_nothing_changed(films):
    assert builds.rebuild_if_due() is None
    assert builds.rebuild(only_if_changed=True) == ModelBuild.objects.get()


def test_a_burst_causes_one_rebuild_once_it_is_over(ada, films):
    for count in range(1000):
        changes.request_rebuild()
        assert count % 100 or not builds.is_due()
    pass_time(10)
    assert builds.rebuild_if_due()
    assert not builds.rebuild_if_due()


def test_a_steady_stream_cannot_put_it_off(films):
    due = []
    for _ in range(10):
        pass_time(5)
        changes.request_rebuild()
        due.append(builds.is_due())
    assert due == [False] * 8 + [True] * 2


def test_a_large_site_waits_for_a_thousandth_of_its_ratings_or_a_day(films):
    ModelBuild.objects.update(ratings=2_000_000)
    changes.request_rebuild(ratings=1999)
    pass_time(3600)
    assert not builds.is_due()
    pass_time(86400)
    assert builds.is_due()
    Change.objects.update(ratings=2000, made_at=timezone.now() - timedelta(minutes=1))
    assert builds.is_due()


def test_a_rating_made_during_a_build_is_left_for_the_next(ada, films, monkeypatch):
    fit = Model.fit
    monkeypatch.setattr(
        Model, "fit", lambda *a, **k: ratings.rate(ada, films["Horror A"], 5) and fit(*a, **k)
    )
    builds.rebuild()
    assert Change.objects.count() == 1


def test_a_failed_build_leaves_the_last_one_serving(ada, films, monkeypatch):
    good = builds.published()
    changes.request_rebuild(urgent=True)
    monkeypatch.setattr(build_store, "store", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        builds.rebuild()
    assert "ZeroDivisionError" in ModelBuild.objects.latest("pk").failure
    assert recommendations.top_list(ada)["model_version"] == good.pk
    assert not builds.is_due()
    ModelBuild.objects.update(finished_at=timezone.now() - builds.RETRY_AFTER)
    assert builds.is_due()


def test_old_builds_are_pruned(films, settings):
    made = [builds.rebuild().pk for _ in range(4)]
    assert set(BuildChunk.objects.values_list("build", flat=True)) == set(made[-2:])
    assert len(list((settings.DATA_DIR / "builds").iterdir())) == build_store.KEPT_FOLDERS


def test_a_build_reaches_a_host_with_another_disk(ada, films, other_host):
    ratings.rate(ada, films["Horror A"], 5)
    here = recommendations.top_list(ada, 11)
    other_host()
    serving.warm_up()
    assert recommendations.top_list(ada, 12)["results"][:11] == here["results"]


def test_the_last_build_serves_while_the_next_is_fetched(ada, films, monkeypatch):
    old, release = recommendations.top_list(ada), threading.Event()
    builds.rebuild()
    monkeypatch.setattr(build_store, "is_unpacked", lambda key: False)
    monkeypatch.setattr(build_store, "unpack", lambda key: release.wait(30))
    assert recommendations.top_list(ada) == old
    assert serving._unpacking.locked()
    release.set()
    with serving._unpacking:
        pass


@pytest.mark.parametrize(
    "damage", [lambda chunks: chunks.update(data=b"rot"), lambda chunks: chunks.delete()]
)
def test_a_damaged_build_is_withdrawn_and_replaced(ada, films, other_host, damage):
    good, bad = builds.published(), builds.rebuild()
    damage(bad.chunks.filter(name="spread"))
    other_host()
    serving.warm_up()
    assert builds.published() == good
    assert recommendations.top_list(ada)["model_version"] == good.pk
    ModelBuild.objects.update(finished_at=timezone.now() - builds.RETRY_AFTER)
    assert builds.rebuild_if_due().pk > bad.pk


def test_damaged_files_are_fetched_again(ada, films, settings):
    (settings.DATA_DIR / "builds" / builds.published().key / "spread.npy").write_bytes(b"rot")
    serving.warm_up()
    assert recommendations.top_list(ada)["model_version"] == builds.published().pk


def test_a_build_of_another_format_is_replaced_not_read(ada, films):
    ModelBuild.objects.update(format=0)
    top = recommendations.top_list(ada)
    assert (top["model_version"], len(top["results"])) == (None, 10)
    assert builds.is_due()
