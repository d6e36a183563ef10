import gc
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.db import OperationalError, connection

from recommender.services.base import changes, locks


def test_a_write_that_was_refused_cannot_later_freeze_the_writer_that_it_met(transactional_db):
    """The collector may free what is left of the refusal in any thread, such as the one with the lock."""
    was_refused = Event()

    def try_and_then_wait():
        try:
            with pytest.raises(OperationalError), locks.without_waiting(), changes.catalogue_write():
                pass
            was_refused.set()
            with changes.catalogue_write():
                return "written"
        finally:
            connection.close()

    gc.disable()
    try:
        with ThreadPoolExecutor(1) as pool, changes.catalogue_write():
            other = pool.submit(try_and_then_wait)
            assert was_refused.wait(20)
            time.sleep(0.3)  # For it to begin waiting.
            gc.collect()
    finally:
        gc.enable()
    assert other.result() == "written"
