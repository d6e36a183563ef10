"""Only PostgreSQL lets two writers overlap."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from recommender.models import User
from recommender.services.accounts import members
from recommender.services.clients import events

pytestmark = pytest.mark.skipif(connection.vendor != "postgresql", reason="It needs PostgreSQL.")


def test_deleting_a_user_waits_for_their_events_under_way(transactional_db, shop, monkeypatch):
    shop.send(("u", "verne/1", "like"))
    insert, deletions = events._insert, []

    def delete():
        try:
            members.delete_users(User.objects.filter(outside_id="u"))
        finally:
            connection.close()

    def insert_once_the_deletion_waits(*arguments):
        deletions.append(pool.submit(delete))
        with connection.cursor() as cursor:
            while not deletions[0].done():
                cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
                if cursor.fetchone():
                    break
        return insert(*arguments)

    monkeypatch.setattr(events, "_insert", insert_once_the_deletion_waits)
    with ThreadPoolExecutor(1) as pool:
        assert shop.send(("u", "verne/2", "like")).status_code == 200
        deletions[0].result()
    assert shop.events() == []
