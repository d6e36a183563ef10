"""The web server: gunicorn, on a socket that is claimed before any slow start-up work."""

import ipaddress
import json
import socket
from collections.abc import Callable
from typing import Any, Protocol

from gunicorn import util
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from recommender.api.errors import error_body

THREADS = 8
LONGEST_ADDRESS = 8190


class Companion(Protocol):
    """A process that lives as long as the server."""

    def keep_running(self) -> None: ...

    def stop(self) -> None: ...


class Address:
    """A bound socket. Callers are refused, rather than kept waiting, until the server starts."""

    def __init__(self, host: str, port: int) -> None:
        self.host = host.strip("[]")
        self.socket = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            self.socket.bind((self.host, port))
        except OSError as error:
            self.socket.close()
            advice = "Choose another --port or --host."
            raise OSError(f"cannot listen on {host}:{port}: {error.strerror}. {advice}") from None
        ip, self.port = self.socket.getsockname()[:2]
        self.ip = ipaddress.ip_address(ip)

    @property
    def name(self) -> str:
        """What to call the host in a browser on this machine."""
        if self.ip.is_unspecified:
            return "localhost"
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def url(self) -> str:
        return f"http://{self.name}:{self.port}/"


def serve(
    application: Callable[..., Any],
    address: Address,
    *,
    workers: int,
    companion: Companion | None,
    when_ready: Callable[[], None],
) -> None:
    """Serve until a signal ends the process. SIGTERM lets the requests in flight finish."""
    options = {
        "bind": f"fd://{address.socket.detach()}",
        "worker_class": "gthread",
        "workers": workers,
        "threads": THREADS,
        "preload_app": True,
        "limit_request_line": LONGEST_ADDRESS,
        "accesslog": None,  # Addresses hold reset and invitation tokens.
        "loglevel": "warning",
        "control_socket_disable": True,
        "forwarded_allow_ips": "",  # Whether to believe a proxy is for Django's settings to say.
        "when_ready": lambda arbiter: when_ready(),
        "on_exit": lambda arbiter: companion.stop() if companion else None,
    }

    class Application(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Callable[..., Any]:
            return application

    class Supervisor(Arbiter):
        def manage_workers(self) -> None:
            """Gunicorn calls this about once a second."""
            super().manage_workers()
            if companion:
                companion.keep_running()

    util.write_error = _write_error
    Supervisor(Application()).run()


def _write_error(client: socket.socket, status: int, reason: str, message: str) -> None:
    """Gunicorn answers a request that it cannot read without Django, and offers no hook for the body."""
    body = json.dumps(error_body(status, message or reason))
    head = f"HTTP/1.1 {status} {reason}\r\nConnection: close\r\nContent-Type: application/json\r\n"
    util.write_nonblock(client, f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
