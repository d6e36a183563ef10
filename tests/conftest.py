import os
from pathlib import Path

import pytest
from django.conf import settings as django_settings
from django.core.cache import caches
from django.test import override_settings
from environ import Env

from recommender.services import list_cache, redis_guard, serving
from recommender.services.histories import finding
from tests.support.servers import Postgres, Redis, require
from tests.support.site import CHECKOUT, Site

pytest_plugins = ["tests.support.fixtures"]

ON_POSTGRES = django_settings.TEST_DATABASE == "postgres"
DATABASE_FIXTURES = {"db", "transactional_db", "live_server"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that are worth running again on PostgreSQL."""
    for item in items:
        uses_database = item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames)
        if uses_database and "browser" not in item.fixturenames:
            item.add_marker("database")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds ml-100k, ml-latest-small and the rest."""
    folder = Path(os.environ.get("RECSITE_TEST_DATA") or CHECKOUT.parent / "shared/data").resolve()
    require(folder.is_dir(), f"no MovieLens data in {folder} (set RECSITE_TEST_DATA)")
    return folder


@pytest.fixture(scope="session")
def latest_small(real_data, tmp_path_factory):
    """ml-latest-small as published: its 100,836 ratings, without any row that a local copy has gained."""
    folder = tmp_path_factory.mktemp("published") / "ml-latest-small"
    folder.mkdir()
    for name in ("movies.csv", "links.csv", "ratings.csv"):
        lines = (real_data / "ml-latest-small" / name).read_bytes().splitlines(keepends=True)
        (folder / name).write_bytes(b"".join(lines[: 1 + 100_836]))
    return folder


@pytest.fixture(scope="session")
def postgres():
    """Shared between tests. One that harms its server starts its own: `with Postgres() as postgres`."""
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def site(tmp_path):
    """An embedded site, with no tables and nothing started."""
    with Site(tmp_path / "site") as site:
        yield site


@pytest.fixture
def production_site(tmp_path, postgres, redis):
    """A site on PostgreSQL and Redis, with no tables and nothing started."""
    with Site(tmp_path / "production", postgres, redis) as site:
        yield site


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if ON_POSTGRES:
        url = request.getfixturevalue("postgres").url()
        django_settings.DATABASES["default"].update(Env.db_url_config(url))


@pytest.fixture(scope="session", autouse=ON_POSTGRES)
def lists_in_redis():
    with Redis() as server:
        lists = {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": server.url()}
        with override_settings(CACHES={**django_settings.CACHES, "lists": lists}):
            yield


@pytest.fixture(autouse=True)
def fresh_state(tmp_path_factory, monkeypatch):
    """Empty caches, no loaded model, and a data folder of its own for each test."""
    for cache in caches.all():
        cache.clear()
    serving.forget()
    finding.listed_index.cache_clear()
    list_cache._tally.clear()
    monkeypatch.setattr(redis_guard, "_resting_until", 0.0)
    monkeypatch.setattr(django_settings, "DATA_DIR", tmp_path_factory.mktemp("data"))
