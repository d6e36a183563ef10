import gc
import os
from pathlib import Path

import pytest
from django.conf import settings as django_settings
from django.core.cache import caches
from django.db import connections
from django.test import override_settings
from environ import Env

from recommender.services.base import array_files, redis_guard, throttles
from recommender.services.catalogue import identity
from recommender.services.recommending import list_cache, live_model
from recsite.logs import ToStatusPage
from tests.support.servers import Postgres, Redis, require
from tests.support.site import CHECKOUT, Site
from tests.support.templates import POSTGRES_TEMPLATE, MigratedSite, copy_sqlite_database

pytest_plugins = [
    "tests.support.fixtures",
    "tests.support.household",
    "tests.support.provider",
    "tests.support.stand_in_fixtures",
]

ON_POSTGRES = django_settings.TEST_DATABASE == "postgres"
DATABASE_FIXTURES = {"db", "transactional_db", "live_server"}
# These check pages, permissions and outside services, over code that has its own tests on both databases.
SQLITE_IS_ENOUGH = (
    "tests/web/",
    "tests/services/wikidata/test_endpoints.py",
    "tests/services/wikidata/test_first_run.py",
    "tests/services/asking/test_sentence_model.py::test_a_failed_download",
    "tests/services/browsing/test_search.py::test_a_slip_in_a_real_title",
    "tests/security/test_every_route.py",
    "tests/security/test_curious_member.py",
)
# Their files are long. Begun last, they would leave the cores idle at the end of a run.
FIRST_TO_START = (
    "tests/faults/",
    "tests/running/",
    "tests/browser/",
    "tests/api/test_fuzzing.py",
    "tests/test_docs.py",
    "tests/engine/test_accuracy.py",
    "tests/formats/matching/test_real_titles.py",
    "tests/services/",
)


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    """Mark the tests that are worth running again on PostgreSQL, and order the files for xdist."""
    for item in items:
        uses_database = item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames)
        if (
            uses_database
            and "browser" not in item.fixturenames
            and not item.nodeid.startswith(SQLITE_IS_ENOUGH)
        ):
            item.add_marker("database")
    yield
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: [not item.nodeid.startswith(path) for path in FIRST_TO_START])


def pytest_collection_finish():
    gc.freeze()  # Or the collector would go through all the loaded code again and again.


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds ml-100k, ml-latest-small and the rest."""
    folder = Path(os.environ.get("RECSITE_TEST_DATA") or CHECKOUT.parent / "shared/data").resolve()
    require(folder.is_dir(), f"no MovieLens data in {folder} (set RECSITE_TEST_DATA)")
    return folder


@pytest.fixture(scope="session")
def latest_small(real_data):
    return real_data / "ml-latest-small"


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
    """An embedded site, with its tables and nothing started."""
    with MigratedSite(tmp_path / "site") as site:
        yield site


@pytest.fixture
def production_site(tmp_path, postgres, redis):
    """A site on PostgreSQL and Redis, with its tables and nothing started."""
    with MigratedSite(tmp_path / "production", postgres, redis) as site:
        yield site


@pytest.fixture
def empty_site(tmp_path):
    """An embedded site as it is before its first start, with no tables. It builds on every core."""
    with Site(tmp_path / "empty") as site:
        del site.env["OMP_NUM_THREADS"]
        yield site


@pytest.fixture
def empty_production_site(tmp_path, postgres, redis):
    with Site(tmp_path / "empty-production", postgres, redis) as site:
        yield site


@pytest.fixture(scope="session")
def django_db_setup(request, django_test_environment, django_db_blocker):
    """Copies the template, where pytest-django's own would migrate in every worker."""
    database = django_settings.DATABASES["default"]
    if ON_POSTGRES:
        url = request.getfixturevalue("postgres").create_database(template=POSTGRES_TEMPLATE)
        database.update(Env.db_url_config(url))
    else:
        copy_sqlite_database(Path(database["NAME"]))
    yield
    with django_db_blocker.unblock():
        connections.close_all()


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
    live_model.forget()
    identity.forget_index()
    list_cache._tally.clear()
    throttles._tallies.cache_clear()
    monkeypatch.setattr(os, "fsync", lambda file: None)  # A build would wait for the disk sixty times.
    monkeypatch.setattr(redis_guard, "_resting_until", 0.0)
    monkeypatch.setattr(django_settings, "DATA_DIR", tmp_path_factory.mktemp("data"))


@pytest.fixture(autouse=True)
def no_stray_notices(request, fresh_state, monkeypatch):
    """A thread has its own connection, so an error that it noted would outlast a test that is rolled back."""
    if "transactional_db" not in request.fixturenames and "live_server" not in request.fixturenames:
        monkeypatch.setattr(ToStatusPage, "emit", lambda handler, record: None)
    yield
    with array_files.fetching:  # A build's fetch must not run on into the next test.
        pass
