"""Writes that meet lose nothing, and none waits for ever."""

from contextlib import suppress
from functools import partial

import pytest
from django.core.exceptions import ObjectDoesNotExist

from recommender.services import groups
from recommender.services.accounts import members
from recommender.services.errors import Refusal
from recommender.services.film_lists import entries, keeping
from tests.services.imports.test_side_by_side import at_once
from tests.support.household import group_of
from tests.support.lists_of_films import titles_on

pytestmark = pytest.mark.django_db(transaction=True)


def unless_too_late(write, *arguments, **fields):
    def attempt():
        with suppress(Refusal, ObjectDoesNotExist):
            write(*arguments, **fields)

    return attempt


def test_adding_moving_and_removing(shared, ada, ben, abcd):
    a, b, c, d = abcd
    added = at_once(
        *(partial(entries.add_film, user, shared.pk, film) for user in (ada, ben) for film in (c, d))
    )
    assert sorted(added) == [False, False, True, True]
    assert sorted(shared.entries.values_list("position", flat=True)) == [1, 2, 3, 4]
    at_once(
        unless_too_late(entries.move_film, ada, shared.pk, a, 4),
        partial(entries.remove_film, ada, shared.pk, a),
        partial(entries.move_film, ada, shared.pk, b, 4),
        partial(entries.add_film, ben, shared.pk, b),
    )
    assert titles_on(shared) in ([*"CDB"], [*"DCB"])


def test_no_list_stays_shared_with_a_group_that_its_owner_is_leaving(shared, ada, ben, abcd):
    for group in [group_of(*people) for people in [(ada,), (ben, ada)] * 3]:
        at_once(
            unless_too_late(keeping.change_list, ada, shared.pk, group=group),
            unless_too_late(keeping.make_list, ada, "New", group=group),
            unless_too_late(entries.add_film, ben, shared.pk, abcd[2]),
            partial(groups.leave, ada, group),
        )
        assert not ada.film_lists.filter(group=group.pk).exists()
    at_once(
        unless_too_late(keeping.change_list, ada, shared.pk, group=shared.group),
        unless_too_late(entries.add_film, ben, shared.pk, abcd[3]),
        unless_too_late(keeping.delete_list, ada, shared.pk),
        partial(members.delete_account, ada),
    )
    assert not keeping.lists_of(ben).exists()
