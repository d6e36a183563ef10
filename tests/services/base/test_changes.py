from contextlib import suppress

import pytest

from recommender.models import Film, User
from recommender.services.accounts import members
from recommender.services.base import changes
from recommender.services.recommending import live_model

pytestmark = pytest.mark.django_db


def films_served():
    return len(live_model.current().recommender.catalogue)


@pytest.mark.parametrize(
    "step",
    [
        changes.outdate_catalogue,
        lambda: changes.outdate_lists([]),
        lambda: members.check_an_administrator_stays(User.objects.none()),
    ],
)
def test_a_step_refuses_to_run_once_its_turn_is_over(step):
    with changes.account_write(), changes.catalogue_write():
        step()
    with pytest.raises(RuntimeError, match="must run in a transaction"):
        step()


def test_a_half_written_catalogue_is_not_cached():
    with changes.catalogue_write():
        changes.outdate_catalogue()
        assert films_served() == 0
        Film.objects.create(title="Heat")
    assert films_served() == 1


def test_a_catalogue_that_is_rolled_back_is_not_cached():
    with suppress(ZeroDivisionError), changes.catalogue_write():
        Film.objects.create(title="Heat")
        assert films_served() == 1
        raise ZeroDivisionError
    assert films_served() == 0
