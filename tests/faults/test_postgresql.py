"""PostgreSQL behind PgBouncer, and PostgreSQL hung."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest

from recommender.services.base.database_watch import SILENT_SECONDS, SLOW_SECONDS
from tests.support.servers import PgBouncer, Postgres, Redis
from tests.support.site import PASSWORD, Site
from tests.support.templates import MigratedSite

LOCKS = "from recommender.services.base.locks import exclusive\n"
HOLD = f"""{LOCKS}
import time
with exclusive("test", wait=True):
    while True:
        Film.objects.exists()
        print("holding", flush=True)
        time.sleep(2)
"""
TRY = f"""{LOCKS}
for _ in range(10):
    with exclusive("test") as taken:
        print(taken)
"""
BROWSE = f"""
from django.test import Client
client = Client(headers={{"host": "localhost"}})
client.login(username="ada", password={PASSWORD!r})
for path in ("/", "/films/", "/admin/status/", "/admin/recommender/user/1/change/"):
    print(client.get(path, follow=True).status_code)
"""


@pytest.fixture(scope="module")
def pooled(tmp_path_factory):
    """A site that is serving from behind PgBouncer."""
    with (
        Postgres() as postgres,
        PgBouncer(postgres) as pooler,
        Redis() as redis,
        MigratedSite(tmp_path_factory.mktemp("pooled"), pooler, redis) as site,
    ):
        site.database_server = postgres
        site.direct_url = postgres.url(site.env["DATABASE_URL"].rpartition("/")[2])
        site.serve()
        site.ada = site.member(staff=True)
        yield site


def sql(site, query):
    with psycopg.connect(site.direct_url, autocommit=True) as connection:
        return connection.execute(query).fetchall()


def start_holder(site, **settings):
    holder = site.start("shell", "-v0", "-c", HOLD, **settings)
    holder.wait_for(lambda: "holding" in holder.log, "the lock")
    return holder


@contextmanager
def paused(server):
    server.pause()
    try:
        yield
    finally:
        server.resume()


def test_a_pooled_lock_has_one_holder_and_dies_with_it(pooled):
    holder = start_holder(pooled)
    assert pooled.python(TRY).split() == ["False"] * 10
    holder.kill()
    pooled.wait_until(lambda: not sql(pooled, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"))
    assert pooled.python(TRY).split() == ["True"] * 10


def test_a_lock_outlasts_an_idle_limit_and_its_work_stops_if_it_is_lost(pooled):
    limit = "-c idle_in_transaction_session_timeout=300"
    holder = start_holder(pooled, DATABASE_URL=pooled.direct_url, PGOPTIONS=limit)
    holding = "FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory'"
    pooled.wait_until(lambda: sql(pooled, f"SELECT 1 {holding} AND now() - state_change > '1 s'"), timeout=20)
    assert sql(pooled, f"SELECT backend_xmin {holding}") == [(None,)]  # It does not hold up vacuuming.
    sql(pooled, f"SELECT pg_terminate_backend(pid) {holding}")
    pooled.wait_until(lambda: not holder.running)
    assert "held a lock was lost" in holder.log


def test_a_pooled_site_imports_builds_serves_and_restores(pooled, real_data, tmp_path):
    pooled.run("import_movielens", real_data / "ml-100k")
    pooled.run("rebuild")
    film = pooled.ada.recommendations()["results"][0]["movie"]["id"]
    pooled.ada.rate(film, 5)
    assert film not in [pick["movie"]["id"] for pick in pooled.ada.recommendations()["results"]]
    assert pooled.python(BROWSE).split() == ["200"] * 4
    pooled.run("backup", tmp_path / "backup.zip")
    with Site(tmp_path / "copy", pooled.postgres, pooled.redis) as copy:
        copy.run("restore", tmp_path / "backup.zip")
        count = "print(Rating.objects.count())"
        assert copy.python(count) == pooled.python(count)


@pytest.mark.parametrize("is_pooled", [False, True])
def test_a_hung_server_gives_503s_and_commands_wait_for_it(pooled, is_pooled, tmp_path):
    url = pooled.env["DATABASE_URL"] if is_pooled else pooled.direct_url
    paths = ["/readyz", "/api/v1/me/recommendations/", "/admin/", "/"] * 10
    headers = {"Authorization": f"Token {pooled.ada.token}", "Cookie": f"sessionid={'a' * 32}"}
    with Site(tmp_path, **pooled.env | {"DATABASE_URL": url}) as site, ThreadPoolExecutor(40) as visitors:

        def visit_all():
            return visitors.map(lambda path: site.get(path, **headers).status, paths)

        site.serve()
        assert 503 not in set(visit_all())  # Leaves connections open.
        command = start_holder(site)
        with paused(pooled.database_server):
            paused_at, statuses = time.monotonic(), visit_all()
            assert site.get("/healthz").status == 200
            assert set(statuses) == {503}
            assert time.monotonic() - paused_at < 10
        site.wait_until(lambda: 503 not in set(visit_all()))
        assert command.running


def test_a_slow_request_to_a_healthy_server_is_not_cut_off(pooled):
    with ThreadPoolExecutor(1) as visitor:
        with psycopg.connect(pooled.direct_url) as blocker:
            blocker.execute("LOCK recommender_rating")
            reply = visitor.submit(pooled.ada.request, "GET", "me/ratings/")
            time.sleep(SLOW_SECONDS + SILENT_SECONDS + 1.5)
            assert not reply.done()
        assert reply.result().status == 200
