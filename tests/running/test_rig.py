"""The rig's own promises, on which other tests lean."""

import pytest
from django.core.cache import caches
from django.db import connection

from recommender.models import User
from tests.support.servers import Postgres, Redis, require


def test_the_suite_runs_on_the_database_and_cache_that_were_asked_for(db, settings):
    backends = {"sqlite": ("sqlite", "LocMemCache"), "postgres": ("postgresql", "RedisCache")}
    assert User.objects.count() == 0
    assert (connection.vendor, type(caches["lists"]).__name__) == backends[settings.TEST_DATABASE]
    assert not settings.REDIS_URL


@pytest.mark.parametrize("kind", ["site", "production_site"])
def test_a_site_starts_with_every_migration_applied(request, kind):
    is_migrated = "from recommender.services.operations.health import is_migrated; print(is_migrated())"
    assert request.getfixturevalue(kind).python(is_migrated) == "True"


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)])
def test_a_missing_program_skips_except_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="no projector") as raised:
        require(None, "no projector")
    assert raised.type is outcome


@pytest.mark.parametrize("kind", [Postgres, Redis])
def test_a_server_can_be_harmed_and_leaves_nothing_behind(kind):
    with kind() as server:
        server.pause()
        assert not server.answers()
        server.resume()
        assert server.answers()
        server.kill()
        assert not server.answers()
        server.start()
        assert server.answers()
    assert not server.answers()
    assert not server.folder.exists()
