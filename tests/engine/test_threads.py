import os

import pytest

from recommender.engine.linalg.threads import usable_cores


@pytest.mark.parametrize(("asked", "cores"), [("", 4), ("1", 1), ("3", 3), ("64", 4), ("0", 4), ("2,1", 4)])
def test_a_build_can_be_given_fewer_cores(monkeypatch, asked, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1, 2, 3}, raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert usable_cores() == cores
