"""A client that a standard generator makes from the OpenAPI document, against a live server."""

import subprocess
import sys
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

import pytest
from django.core.management import call_command

from recommender.models import DatasetKey
from recommender.services import clients
from recommender.services.recommending import builds


@pytest.fixture
def generated(tmp_path, monkeypatch):
    call_command("spectacular", file=tmp_path / "schema.yaml")
    (tmp_path / "options.yaml").write_text("post_hooks: []\n")
    command = [Path(sys.executable).with_name("openapi-python-client"), "generate", "--meta", "none"]
    command += ["--path", "schema.yaml", "--config", "options.yaml", "--fail-on-warning"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    monkeypatch.syspath_prepend(tmp_path)
    return import_module("recsite_client")


def test_it_runs_a_bookshop(generated, live_server):
    models = import_module("recsite_client.models")
    key = clients.create_key("shop", DatasetKey())
    client = generated.AuthenticatedClient(
        live_server.url, key, prefix="Token", httpx_args={"trust_env": False}
    )

    def call(name, *parts, **options):
        operation = import_module(f"recsite_client.api.datasets.{name}")
        reply = operation.sync_detailed("shop", *parts, client=client, **options)
        assert reply.status_code < 300, reply.content
        return reply.parsed

    def ids(name, *parts, **options):
        return [getattr(row, "movie", row).outside_id for row in call(name, *parts, **options).results]

    names = ["sea/1", "knots", "crime", "pies"]
    books = [models.NamedFilmRequest(id=name, title=name, year=1813, labels=[f"l:{name}"]) for name in names]
    assert call("put_movies", body=models.FilmBatchRequest(books)).written == 4
    bought = {"type_": models.EventTypeEnum.PURCHASE, "at": datetime(2025, 3, 1, tzinfo=UTC), "count": 2}
    events = [models.EventRequest(user=f"c{n // 2}", movie=names[n % 4], **bought) for n in range(80)]
    assert call("send_events", body=models.EventBatchRequest(events)).changed == 80
    builds.rebuild()

    assert ids("similar", "sea/1", n=1) == ["knots"]
    assert ids("recommend", "c0", exclude=["pies"]) == ["crime"]
    assert ids("recommend", "stranger", offset=1) == ids("popular")[1:]
    assert call("change_movie", "pies", body=models.FilmChangesRequest(hidden=True)).year == 1813
    assert ids("newest", label=["l:pies", "l:knots"]) == ["knots"]
    assert len(ids("list_movies")) == 4
    (event,) = call("list_events", user="c0", movie="knots").results
    assert (event.at, event.count) == (bought["at"], 2)
    assert call("delete_events", user="c0", at=event.at).changed == 2
    call("delete_user", "c1")
    assert call("list_events").count == 76
