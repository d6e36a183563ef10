import json
import socket
from http.client import HTTPConnection

import psutil
import pytest

from devtools.processes import is_alive
from tests.running.checks import assert_refused, rate_and_await_build
from tests.support.site import is_serving


def background_processes(server):
    return [
        child for child in server.family() if is_alive(child) and "recommender.embedded" in child.cmdline()
    ]


def test_an_empty_site_serves_on_loopback_and_logs_no_requests(empty_site):
    server = empty_site.serve()
    assert empty_site.get("/readyz").status == 200
    assert empty_site.get("/?token=private").status == 200
    assert empty_site.get("/", Host="elsewhere.example").status == 400
    listening = [port for port in psutil.Process(server.pid).net_connections("all") if port.laddr]
    assert [tuple(port.laddr) for port in listening] == [("127.0.0.1", empty_site.port)]
    assert f"{empty_site.url}/" in server.log
    assert "private" not in server.log


@pytest.mark.parametrize("command", ["serve", "demo"])
def test_a_taken_port_is_refused(site, command):
    with socket.create_server(("127.0.0.1", site.port)):
        assert_refused(site.run(command, "--port", site.port, check=False), str(site.port), "in use")


@pytest.mark.parametrize(
    ("arguments", "word"),
    [
        (["serve", "--port", "70000"], "--port"),
        (["serve", "--workers", "0"], "--workers"),
        (["worker"], "REDIS_URL"),
        (["scheduler"], "REDIS_URL"),
    ],
)
def test_what_cannot_run_is_refused(site, arguments, word):
    assert_refused(site.run(*arguments, check=False), word)


def test_production_refuses_an_unmigrated_database_and_an_unknown_queue(empty_production_site):
    assert_refused(
        empty_production_site.run("serve", "--port", empty_production_site.port, check=False), "migrate"
    )
    assert_refused(empty_production_site.run("worker", "--queues", "lists,post", check=False), "post")


def test_sigterm_finishes_the_request_in_flight_and_leaves_no_process(site):
    server = site.serve()
    (background,) = site.wait_until(lambda: background_processes(server), "the background process")
    family = server.family()
    body = json.dumps({"username": "ada"}).encode()
    connection = HTTPConnection("127.0.0.1", site.port, timeout=60)
    connection.putrequest("POST", "/api/v1/tokens/")
    connection.putheader("Content-Type", "application/json")
    connection.putheader("Content-Length", len(body))
    connection.endheaders(body[:5])
    assert is_serving(site.port)  # Connections are accepted in order, so ours has been.

    server.popen.terminate()
    site.wait_until(
        lambda: not psutil.Process(server.pid).net_connections(), "the server to close its listening socket"
    )
    connection.send(body[5:])

    assert "password" in connection.getresponse().read().decode()
    connection.close()
    assert server.popen.wait(60) == 0
    assert not any(map(is_alive, [*family, background]))


def test_a_dead_web_process_is_replaced(site):
    server = site.serve("--workers", 2)
    background = site.wait_until(lambda: background_processes(server), "the background process")
    first, second = set(server.family()[1:]) - set(background)
    first.kill()
    second.kill()

    site.wait_until(lambda: server.log.count("A web process ended with status -9") == 2, "both to be missed")

    assert site.get("/readyz").status == 200


def test_the_background_process_is_restarted_rebuilds_and_dies_with_the_server(site, tiny_set):
    server = site.demo("--data", tiny_set)
    assert "serve" in psutil.Process(server.pid).cmdline()  # Not the program that built the model.
    (first,) = site.wait_until(lambda: background_processes(server), "the background process")
    first.kill()

    rate_and_await_build(site, site.member())

    assert len(background_processes(server)) == 1
    family = server.family()
    server.popen.kill()
    site.wait_until(lambda: not any(map(is_alive, family)), "the server's children to end")
