"""Receives each request whole before it gets a thread, so that a slow caller holds up nobody else."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from a2wsgi.wsgi import build_environ
from django.conf import settings
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.core.handlers.asgi import ASGIRequest
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from recommender.http.middleware import LARGEST_BODY, largest_body
from recommender.services.base.database_watch import watched

THREADS = 8
MOST_BYTES_IN_MEMORY = 256_000
MOST_BODIES_ON_DISK = 64
STALL_SECONDS = 60
FRAMING_HEADERS = (b"content-length", b"transfer-encoding")

Scope = dict[str, Any]


class Intake:
    """An ASGI application around the site's WSGI one."""

    def __init__(self, site: Callable[..., Any]) -> None:
        self.site = site
        self.page_threads = ThreadPoolExecutor(THREADS)
        self.liveness_thread = ThreadPoolExecutor(1)  # The others may all be waiting for the database.
        self.disk_places = asyncio.Semaphore(MOST_BODIES_ON_DISK)

    async def __call__(self, scope: Scope, receive: Any, send: Any) -> None:
        async with AsyncExitStack() as held:
            body = held.enter_context(SpooledTemporaryFile(MOST_BYTES_IN_MEMORY))  # noqa: SIM115
            # WSGI would take X_Forwarded_For for the proxy's X-Forwarded-For.
            headers = [(name, value) for name, value in scope["headers"] if b"_" not in name]
            if any(name in FRAMING_HEADERS for name, _ in headers):
                try:
                    size = await self.receive_body(scope, receive, body, held)
                except (TimeoutError, ConnectionError):
                    await send(
                        {"type": "http.response.start", "status": 408, "headers": [(b"connection", b"close")]}
                    )
                    await send({"type": "http.response.body"})
                    return
                headers = [(name, value) for name, value in headers if name not in FRAMING_HEADERS]
                headers.append((b"content-length", str(size).encode()))
                body.seek(0)
            await self.answer(scope | {"headers": headers}, body, send)

    async def answer(self, scope: Any, body: Any, send: Any) -> None:
        """Have a thread write the whole response, and then send it at the caller's own pace."""
        is_probe = scope["path"].rstrip("/").endswith("/healthz")
        threads = self.liveness_thread if is_probe else self.page_threads
        with SpooledTemporaryFile(MOST_BYTES_IN_MEMORY) as content:
            job = threads.submit(self.run_site, build_environ(scope, body), content)
            await send(await asyncio.wrap_future(job))
            size = content.tell()
            content.seek(0)
            has_more = True
            while has_more:
                piece = content.read(MOST_BYTES_IN_MEMORY)
                has_more = content.tell() < size
                await send({"type": "http.response.body", "body": piece, "more_body": has_more})

    def run_site(self, environ: Any, content: IO[bytes]) -> dict[str, Any]:
        """Write the response's body to `content`, and return the message that starts the response."""
        start: dict[str, Any] = {"type": "http.response.start"}

        def start_response(status: str, headers: list[tuple[str, str]]) -> None:
            start["status"] = int(status[:3])
            start["headers"] = [(name.encode(), value.strip().encode("latin-1")) for name, value in headers]

        with closing(self.site(environ, start_response)) as response:
            for piece in response:
                content.write(piece)
        return start

    async def receive_body(self, scope: Scope, receive: Any, body: IO[bytes], held: AsyncExitStack) -> int:
        """Fill `body` and return its size. Reading stops at a size that the site will refuse."""
        size = int(dict(scope["headers"]).get(b"content-length", 0))
        limit, has_more, is_on_disk = LARGEST_BODY, True, False
        while True:
            if size > limit:
                limit = await asyncio.to_thread(_largest_body_for, scope)
            if size > limit or not has_more:
                return size
            async with asyncio.timeout(STALL_SECONDS):
                message = await receive()
            if message["type"] == "http.disconnect":
                raise ConnectionError
            if not is_on_disk and body.tell() + len(message["body"]) > MOST_BYTES_IN_MEMORY:
                await held.enter_async_context(self.disk_places)
                is_on_disk = True
            body.write(message["body"])
            size = max(size, body.tell())
            has_more = message["more_body"]


def _largest_body_for(scope: Scope) -> int:
    """Find out who is calling, from the headers alone."""

    def unused_view(request: HttpRequest) -> HttpResponse:
        raise NotImplementedError

    request = ASGIRequest(scope | {"root_path": settings.SUBPATH}, BytesIO())
    SessionMiddleware(unused_view).process_request(request)
    AuthenticationMiddleware(unused_view).process_request(request)
    try:
        with watched():
            return largest_body(request)
    except Error:
        return LARGEST_BODY
    finally:
        connection.close()
