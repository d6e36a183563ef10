"""`make run` and `make stack`, told that this environment is already set up."""

import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest

from devtools.processes import Process, is_alive
from tests.running.checks import rate_and_await_build
from tests.support.servers import Postgres, Redis, require
from tests.support.site import CHECKOUT, is_serving


def make(site, target, *variables):
    require(shutil.which("make"), "make is not installed")
    ready = [f"VENV={sys.prefix}", f"--assume-old={sys.prefix}/.installed-{target}"]
    command = ["make", target, *ready, f"PORT={site.port}", *variables]
    process = Process(command, site.folder / "make.log", cwd=CHECKOUT, env=site.env | {"MAKEFLAGS": ""})
    site.processes.append(process)
    process.wait_for(lambda: is_serving(site.port), "the site to answer", timeout=240)
    return process


def press_ctrl_c(site, process):
    family = process.family()
    os.killpg(process.pid, signal.SIGINT)
    process.popen.wait(90)
    site.wait_until(lambda: not any(map(is_alive, family)), "every process to end")
    assert "Traceback" not in process.log


@pytest.fixture
def state():
    """Not under pytest's own folder, which PostgreSQL's user cannot enter when the tests run as root."""
    with tempfile.TemporaryDirectory(prefix="recsite-stack-") as folder:
        Path(folder).chmod(0o711)
        yield Path(folder) / "state"


def test_make_run_starts_from_a_folder_and_ignores_the_shells_host(site, tiny_set):
    site.env["HOST"] = "not a host"
    process = make(site, "run", f"DATA={tiny_set}")
    assert site.python("print(Film.objects.count())") == "20"
    press_ctrl_c(site, process)


def test_make_stack_runs_production_stops_cleanly_and_keeps_its_data(state, site, tiny_set):
    require(Postgres.find() and Redis.find(), "PostgreSQL and Redis are not both installed")
    process = make(site, "stack", f"DATA={tiny_set}", f"STATE={state}")
    site.program = [sys.executable, state / "manage"]
    site.wait_until(lambda: "/sign-up/administrator/" in process.log, "the administrator's link")
    assert site.python("from django.db import connection; print(connection.vendor)") == "postgresql"
    member = site.member()
    rate_and_await_build(site, member)
    press_ctrl_c(site, process)

    process = make(site, "stack", f"STATE={state}")
    assert len(member.get("me/ratings/")["results"]) == 1
    press_ctrl_c(site, process)
