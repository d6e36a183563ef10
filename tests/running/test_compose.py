"""The compose file, without a Docker engine: its shape, and its own commands run as local processes."""

import re
import subprocess
import sys

import pytest
import yaml

from devtools.processes import Process
from tests.running.checks import rate_and_await_build
from tests.support.servers import Redis
from tests.support.site import CHECKOUT, Site, is_serving

COMPOSE = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
DEVELOPERS_PAGES = {"architecture", "development"}
# For the image, for Compose itself, and for the benchmarks.
NOT_FOR_CONTAINERS = {"RECSITE_DATA_DIR", "RECSITE_PUBLISH", "RECSITE_TEST_DATA"}
VARIABLE = re.compile(r"\$\{(\w+):([-?])(.*?)\}")


class ComposeRedis(Redis):
    def launch(self, program):
        local = ["--bind", "127.0.0.1", "--port", self.port, "--requirepass", self.password]
        return Process([*SERVICES["redis"]["command"], *local], self.folder / "log", cwd=self.folder)


def interpolate(text, given):
    return VARIABLE.sub(lambda use: given[use[1]] if use[2] == "?" else given.get(use[1], use[3]), text)


def test_only_the_web_port_is_published_and_on_loopback():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert list(published) == ["web"]
    assert [interpolate(port, {}) for port in published["web"]] == ["127.0.0.1:8000:8000"]


def test_every_setting_reaches_the_containers():
    pages = [page for page in (CHECKOUT / "docs").glob("*.md") if page.stem not in DEVELOPERS_PAGES]
    manual = "".join(page.read_text() for page in pages)
    documented = set(re.findall(r"`([A-Z]+(?:_[A-Z]+)+|[a-z]+_proxy)[`=]", manual))
    for name in ("migrate", "web", "worker", "scheduler"):
        assert set(SERVICES[name]["environment"]) == documented - NOT_FOR_CONTAINERS


def test_a_setting_that_is_not_ours_is_never_passed_on_empty():
    environment = SERVICES["web"]["environment"]
    theirs = [name for name in environment if re.match(r"SSL_|REQUESTS_|(?i:https?|no)_(?i:proxy)", name)]
    assert [environment[name] for name in theirs] == [None] * 8


def test_secrets_have_no_defaults():
    uses = VARIABLE.findall(yaml.dump(COMPOSE, width=1000))
    assert {name for name, kind, _ in uses if kind == "?"} == {"SECRET_KEY", "POSTGRES_PASSWORD"}
    assert not any(text for name, kind, text in uses if kind == "-" and re.search("SECRET|PASSWORD", name))


@pytest.mark.parametrize("name", ["web", "worker", "scheduler", "postgres", "redis"])
def test_a_lasting_service_is_checked_and_refers_to_what_exists(name):
    service = SERVICES[name]
    assert service["healthcheck"]["test"][0] == "CMD"
    assert service["restart"] == "unless-stopped"
    assert set(service.get("depends_on", {})) <= set(SERVICES)
    sources = {mount.split(":")[0] for mount in service.get("volumes", [])}
    assert sources <= {*COMPOSE["volumes"], "./certificates"}


def test_the_image_does_not_run_as_root():
    assert re.findall(r"^USER (\S+)", (CHECKOUT / "Dockerfile").read_text(), re.MULTILINE) == ["recsite"]


def test_its_commands_make_a_working_site(tmp_path, postgres, tiny_set):
    def arguments(command):
        assert command[0] == "recsite"
        return command[1:]

    with ComposeRedis() as redis, Site(tmp_path / "site") as site:
        postgres.create_database("recsite")
        given = {"SECRET_KEY": "a" * 64, "POSTGRES_PASSWORD": postgres.password}
        for name, value in SERVICES["web"]["environment"].items():
            if value is None:
                continue
            value = interpolate(value, given).replace("@postgres:5432", f"@127.0.0.1:{postgres.port}")
            site.env[name] = value.replace("//redis:6379", f"//:{redis.password}@127.0.0.1:{redis.port}")
        assert all("@127.0.0.1:" in site.env[name] for name in ("DATABASE_URL", "REDIS_URL"))

        site.run(*arguments(SERVICES["migrate"]["command"]))
        web = site.start(*arguments(SERVICES["web"]["command"]), "--host", "127.0.0.1", "--port", site.port)
        others = [site.start(*arguments(SERVICES[name]["command"])) for name in ("worker", "scheduler")]
        web.wait_for(lambda: is_serving(site.port), "the site to answer")

        _, program, option, code = SERVICES["web"]["healthcheck"]["test"]
        assert program == "python"
        assert "127.0.0.1:8000" in code
        behind_a_proxy = {"http_proxy": f"http://127.0.0.1:{redis.port}"}  # It is not the site.
        code = code.replace(":8000", f":{site.port}")
        subprocess.run([sys.executable, option, code], env=behind_a_proxy, check=True)
        site.run(*arguments(SERVICES["worker"]["healthcheck"]["test"][1:]))

        link = re.search(r"/sign-up/administrator/\w+/", web.log)[0]
        assert site.get(link).status == 200
        site.wait_until(lambda: "simulated" in site.get("/").text, "the bundled sample")

        site.run("import_movielens", tiny_set)
        member = site.member()
        site.wait_until(lambda: "GroupLens" in site.get("/").text, "the new set")
        rate_and_await_build(site, member)

        assert redis.connect().config_get("maxmemory-policy") == {"maxmemory-policy": "volatile-lru"}
        assert [process.stop() for process in (web, *others)] == [0, 0, 0]
        assert not list(site.folder.glob("celerybeat*"))
