import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    return Path(os.environ.get("RECSITE_TEST_DATA", "../shared/data")).resolve()
