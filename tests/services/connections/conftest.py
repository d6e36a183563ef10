import pytest

from tests.support.connections import OWNED


@pytest.fixture
def items(jellyfin, films):
    return {title: jellyfin.add_film(title, films[title].year) for title in OWNED}


@pytest.fixture
def copies(media_server, films):
    """The same, on each kind of server in turn."""
    return {title: media_server.add_film(title, films[title].year) for title in OWNED}
