"""What the site is handed, and when, with a stand-in for the site."""

import asyncio
import threading
from io import BytesIO

import pytest

from recsite import intake


@pytest.fixture
def site_is(monkeypatch):
    def install(answer):
        def application(environ, start_response):
            start_response("200 OK", [])
            return BytesIO(answer(environ))

        monkeypatch.setattr(intake.wsgi, "application", application)

    return install


async def call(server, path="/", headers=(), receive=None):
    """The status and the body."""
    sent = asyncio.Queue()
    request = {"method": "POST", "scheme": "http", "path": path, "query_string": b"", "headers": headers}
    await server(request | {"server": ("127.0.0.1", 80), "client": ("127.0.0.2", 9)}, receive, sent.put)
    start, *pieces = (sent.get_nowait() for _ in range(sent.qsize()))
    return start["status"], b"".join(piece.get("body", b"") for piece in pieces)


def test_repeated_headers_are_joined_and_those_with_underscores_are_dropped(site_is):
    site_is(lambda environ: "{HTTP_X_FORWARDED_FOR} {HTTP_COOKIE} {REMOTE_ADDR}".format(**environ).encode())
    headers = [(b"x-forwarded-for", b"a"), (b"x-forwarded-for", b"b"), (b"x_forwarded_for", b"c")]
    headers += [(b"cookie", b"d=1"), (b"cookie", b"e=2")]
    assert asyncio.run(call(intake.Intake(), headers=headers)) == (200, b"a,b d=1; e=2 127.0.0.2")


def test_slow_requests_give_up_their_turns_and_leave_a_thread_for_the_probe(site_is):
    paths = ["/"] * intake.THREADS + ["/healthz"]
    all_running = threading.Barrier(len(paths), timeout=30)
    site_is(lambda environ: b"%d" % all_running.wait())

    async def call_all():
        server = intake.Intake()
        return await asyncio.gather(*(call(server, path) for path in paths))

    assert sorted(int(body) for _, body in asyncio.run(call_all())) == list(range(len(paths)))


def test_a_stalled_upload_is_given_up_and_frees_its_place_on_disk(site_is, monkeypatch):
    monkeypatch.setattr(intake, "STALL_SECONDS", 0.01)
    monkeypatch.setattr(intake, "MOST_BODIES_ON_DISK", 1)
    site_is(lambda environ: environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"])))
    server, piece = intake.Intake(), b"x" * 300_000

    async def upload(*has_more):
        arriving = asyncio.Queue()
        for more in has_more:
            arriving.put_nowait({"type": "http.request", "body": piece, "more_body": more})
        async with asyncio.timeout(30):
            return await call(server, headers=[(b"transfer-encoding", b"chunked")], receive=arriving.get)

    assert asyncio.run(upload(True)) == (408, b"")
    assert asyncio.run(upload(True, False)) == (200, piece * 2)
