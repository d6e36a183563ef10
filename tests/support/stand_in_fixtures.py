"""Stand-ins for members' own services. A call that the real one's spec forbids fails the test at its end."""

import os
from pathlib import Path

import pytest

from recommender.sources import calls
from tests.support.jellyfin import Jellyfin
from tests.support.letterboxd import Letterboxd
from tests.support.plex import Plex
from tests.support.seerr import Seerr
from tests.support.servers import require
from tests.support.site import CHECKOUT
from tests.support.specs import load_spec


def real_spec(name):
    data = Path(os.environ.get("RECSITE_TEST_DATA") or CHECKOUT.parent / "shared/data").resolve()
    path = data.parent / "specs" / name
    require(path.is_file(), f"no {name} in {path.parent} (the folder beside RECSITE_TEST_DATA)")
    return load_spec(path)


@pytest.fixture
def jellyfin():
    with Jellyfin(real_spec("jellyfin-openapi.json")) as stand_in:
        yield stand_in


@pytest.fixture
def plex(monkeypatch):
    with Plex(real_spec("plex-openapi.yaml")) as stand_in, stand_in.tv:
        monkeypatch.setenv("RECSITE_PLEX_TV_URL", stand_in.tv.url)
        yield stand_in


@pytest.fixture(params=["jellyfin", "plex"])
def media_server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def seerr():
    with Seerr(real_spec("seerr-openapi.yml")) as stand_in:
        yield stand_in


@pytest.fixture
def letterboxd():
    with Letterboxd() as stand_in:
        yield stand_in


@pytest.fixture
def impatient(monkeypatch):
    """The clients soon give up on a slow service."""
    monkeypatch.setattr(calls, "USUAL_SECONDS", 0.3)
    monkeypatch.setattr(calls, "LONG_SECONDS", 0.3)
