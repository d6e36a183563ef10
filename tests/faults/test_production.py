"""Each fault strikes while members rate and read. Nothing is lost, and the site catches up by itself."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from redis import OutOfMemoryError

from devtools.processes import free_port
from tests.faults.traffic import Traffic
from tests.support.servers import Redis
from tests.support.site import PASSWORD, Api
from tests.support.templates import MigratedSite


@contextmanager
def traffic_on(site, members=None, *, statuses=(200,)):
    with Traffic(members or site.people) as traffic:
        yield traffic
        traffic.let_pass(10)
    assert traffic.statuses == set(statuses)
    traffic.check_nothing_was_lost()
    site.check_it_catches_up()


@contextmanager
def killed(redis):
    redis.kill()
    yield
    redis.start()


@contextmanager
def paused(redis):
    redis.pause()
    yield
    redis.resume()


@contextmanager
def flushed_then_filled(redis):
    with redis.connect() as client:
        client.flushall()
        client.set("ballast", os.urandom(5_000_000))
        client.config_set("maxmemory", "2mb")
        with pytest.raises(OutOfMemoryError):
            client.set("more", 1)
        yield
        client.config_set("maxmemory", "256mb")


def test_redis(deployment):
    with traffic_on(deployment) as traffic:
        for fault in (killed, paused, flushed_then_filled):
            with fault(deployment.redis):
                traffic.let_pass(160)  # Long enough for each process to try Redis again.
                visitor, guess = deployment.api(), {"username": fault.__name__, "password": "x"}
                assert visitor.post("tokens/", {"username": "ada", "password": PASSWORD})
                assert [visitor.request("POST", "tokens/", guess).status for _ in range(6)] == [400] * 5 + [
                    429
                ]
    assert traffic.slowest < 2


def test_a_worker_that_starts_while_redis_is_full_waits_for_room(tmp_path, postgres):
    with Redis() as redis, MigratedSite(tmp_path, postgres, redis) as site:
        with flushed_then_filled(redis):
            worker = site.worker()
            worker.wait_for(lambda: "maxmemory" in worker.log, "Redis's refusal")
        site.wait_until(lambda: site.python("print(Notice.objects.filter(kind='worker').count())") == "1")
        assert worker.stop() == 0


def test_postgresql_is_killed(deployment):
    with traffic_on(deployment, statuses=(200, 503)) as traffic:
        deployment.postgres.kill()
        traffic.let_pass(30)
        pages = [deployment.get(path).status for path in ("/healthz", "/readyz", "/films/")]
        deployment.postgres.start()
        traffic.let_pass(20)
    assert pages == [200, 503, 503]
    assert traffic.slowest < 3


def test_the_worker_is_killed_in_mid_rebuild_and_the_server_too(deployment):
    with traffic_on(deployment, statuses=(200, 0)) as traffic:
        deployment.sql("INSERT INTO recommender_change (made_at, ratings, urgent) VALUES (now(), 0, true)")
        deployment.wait_until(
            lambda: deployment.sql("SELECT 1 FROM recommender_modelbuild WHERE state = 'building'")
        )
        deployment.celery.kill()
        deployment.web.kill()
        traffic.let_pass(6)
        deployment.celery, deployment.web = deployment.worker(), deployment.serve()
    assert deployment.sql("SELECT 1 FROM recommender_modelbuild WHERE failure LIKE '%stopped%'")


def test_the_newest_build_is_corrupted_everywhere(deployment):
    deployment.check_it_catches_up()
    ((build, key),) = deployment.sql("SELECT id, key FROM recommender_modelbuild ORDER BY id DESC LIMIT 1")
    with traffic_on(deployment) as traffic:
        deployment.sql(f"UPDATE recommender_buildchunk SET data = 'junk' WHERE build_id = {build}")
        for path in (deployment.folder / "data/builds" / key).glob("*.data.npy"):
            assert not path.stat().st_mode & 0o222  # So it cannot change under those that have it mapped.
            path.unlink()
            path.write_bytes(b"junk")
        deployment.serve("--workers", 1, port=free_port()).stop()
        traffic.let_pass(30)
    assert deployment.sql(f"SELECT state FROM recommender_modelbuild WHERE key = '{key}'") == [("failed",)]


def test_two_of_everything_with_separate_folders_are_one_site(deployment, tmp_path):
    port = free_port()
    others = [
        deployment.worker(RECSITE_DATA_DIR=str(tmp_path / "worker")),
        deployment.scheduler(),
        deployment.serve(port=port, RECSITE_DATA_DIR=str(tmp_path / "web")),
    ]

    class Roaming(Api):
        def request(self, *request):
            self.port = port if self.port != port else deployment.port  # Reads here, and writes there.
            return super().request(*request)

    with traffic_on(deployment, [Roaming(port, member.token) for member in deployment.people]):
        pass
    here, there = deployment.people[0], Api(port, deployment.people[0].token)
    deployment.wait_until(lambda: here.recommendations() == there.recommendations())
    overlaps = "SELECT 1 FROM recommender_modelbuild a, recommender_modelbuild b"
    overlaps += " WHERE a.id < b.id AND a.finished_at > b.started_at"
    assert not deployment.sql(overlaps)
    for process in others:
        process.stop()


def test_the_same_rating_twice_at_once(deployment):
    member = deployment.people[0]
    for pick in member.recommendations()["results"]:
        with ThreadPoolExecutor(4) as pool:
            replies = list(pool.map(member.rate, [pick["movie"]["id"]] * 4, [4, 4, 4, 4]))
        assert {reply["rating"] for reply in replies} == {4}
    twice = "SELECT 1 FROM recommender_rating GROUP BY user_id, film_id HAVING count(*) > 1"
    assert not deployment.sql(twice)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_worker_outlasts_a_full_redis_but_not_a_signal(production_site, stop):
    site = production_site
    with flushed_then_filled(site.redis):
        worker = site.worker()
        worker.wait_for(lambda: worker.log.count("Trying to reconnect") > 10, "it to keep trying")
    worker.wait_for(
        lambda: site.python("print(Notice.objects.filter(kind='worker').count())") == "1", "a heartbeat"
    )
    assert worker.stop(stop, timeout=20) == 0
