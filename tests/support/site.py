"""A whole site as real processes, driven from outside as an operator and a client would."""

import json
import secrets
import subprocess
import sys
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPMessage

from devtools.processes import CHECKOUT, NO_OUTSIDE, Process, clean_environment, free_port, wait_until
from devtools.servers import EMPTY_TEMPLATE

PASSWORD = "a long test password"
# A real hash takes a quarter of a second. The site replaces this quick one when its member signs in.
CREATE_MEMBERS = """
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from recommender.services.accounts.tokens import create_token
for name in {usernames!r}:
    member = User.objects.{create}(name)
    member.password = PBKDF2PasswordHasher().encode({password!r}, "salt", iterations=1)
    member.save()
    print(create_token(member))
"""


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def fetch(port, path, method="GET", body=None, headers=None, *, host="127.0.0.1"):
    connection = HTTPConnection(host, port, timeout=60)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read().decode(errors="replace"))
    finally:
        connection.close()


def is_serving(port, host="127.0.0.1"):
    try:
        return fetch(port, "/healthz", host=host).status == 200
    except (OSError, HTTPException):
        return False


@dataclass
class Api:
    """Paths are under /api/v1/. `request` returns any reply; the rest expect success and return its JSON."""

    port: int
    token: str = ""

    def request(self, method, path, data=None):
        headers = {"Content-Type": "application/json"}
        if self.token:
            headers["Authorization"] = f"Token {self.token}"
        return fetch(
            self.port, f"/api/v1/{path}", method, None if data is None else json.dumps(data), headers
        )

    def call(self, method, path, data=None):
        reply = self.request(method, path, data)
        assert reply.status < 300, f"{method} {path}: {reply.status} {reply.text}"
        return reply.json if reply.text else None

    def get(self, path):
        return self.call("GET", path)

    def post(self, path, data):
        return self.call("POST", path, data)

    def put(self, path, data):
        return self.call("PUT", path, data)

    def delete(self, path):
        return self.call("DELETE", path)

    def rate(self, film_id, rating):
        return self.put(f"me/ratings/{film_id}/", {"rating": rating})

    def recommendations(self):
        return self.get("me/recommendations/")


class Site:
    """Embedded, or in production if given a `Postgres` and a `Redis`. Other keywords are settings."""

    template = EMPTY_TEMPLATE

    def __init__(self, folder, postgres=None, redis=None, **settings):
        self.folder = folder
        self.folder.mkdir(parents=True, exist_ok=True)
        self.postgres, self.redis = postgres, redis
        self.program = [sys.executable, CHECKOUT / "manage.py"]
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = []
        self.env = clean_environment() | NO_OUTSIDE | {"RECSITE_DATA_DIR": str(folder / "data")}
        if postgres:
            self.env["DATABASE_URL"] = postgres.create_database(template=self.template)
            self.env["REDIS_URL"] = redis.url()
            self.env["SECRET_KEY"] = secrets.token_hex(32)
        self.env |= settings

    def run(self, *arguments, check=True, input="", timeout=300, **settings):
        """Run a `recsite` command to its end."""
        result = subprocess.run(
            [str(part) for part in (*self.program, *arguments)],
            env=self.env | settings,
            cwd=self.folder,
            input=input,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def python(self, code):
        """Run code in the site's Django shell, with the models imported, and return what it prints."""
        return self.run("shell", "-v0", "-c", code).stdout.strip()

    def start(self, *arguments, stdin=subprocess.DEVNULL, **settings):
        """Start a `recsite` command. Its `Process` can be stopped, killed, paused and resumed."""
        log_file = self.folder / f"{len(self.processes)}-{arguments[0]}.log"
        command = [*self.program, *arguments]
        process = Process(command, log_file, env=self.env | settings, cwd=self.folder, stdin=stdin)
        self.processes.append(process)
        return process

    def serve(self, *arguments, command="serve", port=None, **settings):
        port = port or self.port
        process = self.start(command, "--port", port, *arguments, **settings)
        process.wait_for(lambda: is_serving(port), "the site to answer", timeout=240)
        return process

    def demo(self, *arguments, **settings):
        return self.serve(*arguments, command="demo", **settings)

    def worker(self, *arguments, **settings):
        return self.start("worker", *arguments, **settings)

    def scheduler(self, **settings):
        return self.start("scheduler", **settings)

    def get(self, path, **headers):
        return fetch(self.port, path, headers=headers)

    def api(self, token=""):
        return Api(self.port, token)

    def members(self, *usernames, staff=False):
        """Create accounts, and return an API client for each."""
        create = "create_superuser" if staff else "create_user"
        tokens = self.python(CREATE_MEMBERS.format(usernames=usernames, create=create, password=PASSWORD))
        return [self.api(token) for token in tokens.split()]

    def member(self, username="ada", *, staff=False):
        return self.members(username, staff=staff)[0]

    @property
    def logs(self):
        return "\n".join(f"== {process.popen.args}\n{process.log}" for process in self.processes)

    def wait_until(self, condition, what="", *, timeout=120):
        try:
            return wait_until(condition, what, timeout=timeout)
        except TimeoutError as error:
            raise AssertionError(f"{error}\n{self.logs}") from None

    def close(self):
        for process in self.processes:
            process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
        print(self.logs)  # pytest shows this beside a failure.
