import pytest

from tests.support.fixtures import add_films, make_member
from tests.support.household import group_of
from tests.support.lists_of_films import list_of


@pytest.fixture
def abcd(db):
    return add_films(*((title, 2000) for title in "ABCD"))


@pytest.fixture
def ben(db):
    return make_member("ben")


@pytest.fixture
def shared(ada, ben, abcd):
    """Ada's list of A and B, in a group that Ben hosts."""
    return list_of(ada, abcd[:2], group=group_of(ben, ada))
