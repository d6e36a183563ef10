from itertools import count
from types import SimpleNamespace

from django.db import connection

from recommender.services.base.turns import Turns


def test_long_writing_leaves_gaps_on_sqlite_only(transactional_db, monkeypatch):
    in_transaction = []
    clock = SimpleNamespace(
        monotonic=count(step=0.3).__next__, sleep=lambda _: in_transaction.append(connection.in_atomic_block)
    )
    monkeypatch.setattr("recommender.services.base.turns.time", clock)
    turns = Turns()
    for _ in range(5):
        with turns.take():
            assert connection.in_atomic_block
    assert in_transaction == ([False, False] if connection.vendor == "sqlite" else [])
