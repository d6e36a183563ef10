from datetime import timedelta

import pytest

from recommender.models import SiteOptions
from recommender.services.wikidata import updates
from tests.support.catalogue_updates import MATRIX, OBSCURE, RECENT
from tests.support.wikimedia import Wikimedia


@pytest.fixture
def wikimedia(db, settings, monkeypatch):
    monkeypatch.setattr(updates, "FIRST_WAIT", timedelta(0))
    with Wikimedia([MATRIX, RECENT, OBSCURE]) as server:
        for name, value in server.settings.items():
            setattr(settings, name.removeprefix("RECSITE_"), value)
        yield server


@pytest.fixture
def following(wikimedia):
    SiteOptions.objects.create(pk=1, follows_wikidata=True)
    return wikimedia
