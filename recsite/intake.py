"""Receives each request whole before it gets a thread, so that a slow caller holds up nobody else."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.handlers.wsgi import WSGIRequest
from django.db import Error, connection
from django.http import HttpResponse

from recommender.http.middleware import LARGEST_BODY, largest_body
from recommender.services.base.database_watch import watched
from recsite import wsgi

THREADS = 8
# Busy threads only fight over the GIL, so few requests run at once. A slow one gives up its turn and goes on.
TURNS = 2
TURN_SECONDS = 0.025
MOST_BYTES_IN_MEMORY = 256_000
MOST_BODIES_ON_DISK = 64
STALL_SECONDS = 60

Environ = dict[str, Any]
Message = dict[str, Any]


class Intake:
    """An ASGI application around the site's WSGI one."""

    def __init__(self) -> None:
        self.page_threads = ThreadPoolExecutor(THREADS)
        self.liveness_thread = ThreadPoolExecutor(1)  # The others may all be waiting for the database.
        self.turns = asyncio.Semaphore(TURNS)
        self.disk_places = asyncio.Semaphore(MOST_BODIES_ON_DISK)

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        async with AsyncExitStack() as held:
            body, content = (held.enter_context(SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)) for _ in range(2))  # noqa: SIM115
            environ = _environ(scope, body)
            if environ.pop("HTTP_TRANSFER_ENCODING", None) or "CONTENT_LENGTH" in environ:
                try:
                    environ["CONTENT_LENGTH"] = str(await self.receive_body(environ, receive, held))
                except (TimeoutError, ConnectionError):
                    await send(
                        {"type": "http.response.start", "status": 408, "headers": [(b"connection", b"close")]}
                    )
                    await send({"type": "http.response.body"})
                    return
                body.seek(0)
            await send(await self.run_on_thread(environ, content))
            await _send_body(content, send)

    async def receive_body(self, environ: Environ, receive: Any, held: AsyncExitStack) -> int:
        """Fill the request's body and return its size. Reading stops at a size that the site will refuse."""
        body, size = environ["wsgi.input"], int(environ.get("CONTENT_LENGTH", 0))
        limit, has_more = LARGEST_BODY, True
        while True:
            if size > limit:
                limit = await asyncio.to_thread(_largest_body_for, environ)
            if size > limit or not has_more:
                return size
            async with asyncio.timeout(STALL_SECONDS):
                message = await receive()
            if message["type"] == "http.disconnect":
                raise ConnectionError
            if body.tell() <= MOST_BYTES_IN_MEMORY < body.tell() + len(message["body"]):
                await held.enter_async_context(self.disk_places)
            body.write(message["body"])
            size = max(size, body.tell())
            has_more = message["more_body"]

    async def run_on_thread(self, environ: Environ, content: IO[bytes]) -> Message:
        run = asyncio.get_running_loop().run_in_executor
        if environ["PATH_INFO"].rstrip("/").endswith("/healthz"):
            return await run(self.liveness_thread, _run_site, environ, content)
        async with self.turns:
            job = run(self.page_threads, _run_site, environ, content)
            await asyncio.wait([job], timeout=TURN_SECONDS)
        return await job


def _environ(scope: dict[str, Any], body: IO[bytes]) -> Environ:
    """The parts of a WSGI request that Django reads."""
    environ = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": scope["path"].encode().decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": body,
    }
    for name, value in scope["headers"]:
        if b"_" in name:  # X_Forwarded_For would pass for the proxy's X-Forwarded-For.
            continue
        prefix = "" if name in (b"content-length", b"content-type") else "HTTP_"
        key = prefix + name.decode().upper().replace("-", "_")
        earlier = environ[key] + ("; " if name == b"cookie" else ",") if key in environ else ""
        environ[key] = earlier + value.decode("latin-1")
    return environ


def _run_site(environ: Environ, content: IO[bytes]) -> Message:
    """Write the response's body to `content`, and return the message that starts the response."""
    start: Message = {"type": "http.response.start"}

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        start["status"] = int(status[:3])
        start["headers"] = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]

    with closing(wsgi.application(environ, start_response)) as response:
        for piece in response:
            content.write(piece)
    return start


async def _send_body(content: IO[bytes], send: Any) -> None:
    """At the caller's own pace."""
    size, has_more = content.tell(), True
    content.seek(0)
    while has_more:
        piece = content.read(MOST_BYTES_IN_MEMORY)
        has_more = content.tell() < size
        await send({"type": "http.response.body", "body": piece, "more_body": has_more})


def _largest_body_for(environ: Environ) -> int:
    """Find out who is calling, from the headers alone."""
    request = WSGIRequest(environ | {"PATH_INFO": environ["PATH_INFO"].removeprefix(settings.SUBPATH)})
    SessionMiddleware(lambda request: HttpResponse()).process_request(request)
    try:
        with watched():
            request.user = get_user(request)
        return largest_body(request)
    except Error:
        return LARGEST_BODY
    finally:
        connection.close()
