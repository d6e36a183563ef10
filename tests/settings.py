"""The real settings, cut off from the environment so that a test can never reach somebody's own site."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from devtools.processes import NO_OUTSIDE, SETTING_PREFIXES

for _name in list(os.environ):
    if _name.startswith(SETTING_PREFIXES) and not _name.startswith("RECSITE_TEST_"):
        del os.environ[_name]
os.environ["RECSITE_DATA_DIR"] = _folder = tempfile.mkdtemp(prefix="recsite-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
# The first process of a run chooses the folder, and its xdist workers inherit that choice.
TEST_TEMPLATES = Path(os.environ.setdefault("RECSITE_TEST_TEMPLATES", f"{_folder}/templates"))
os.environ.setdefault("RECSITE_TEST_HF_ENDPOINT", os.environ.get("HF_ENDPOINT", "https://huggingface.co"))
os.environ.update(NO_OUTSIDE)
# The tests keep every core busy, so a build's threads would only spin as they wait for each other.
os.environ["OMP_NUM_THREADS"] = "1"

from recsite import environment, settings  # noqa: E402
from recsite.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Or each test client would list every static file.

TEST_DATABASE = environment.choice("RECSITE_TEST_DATABASE", ("sqlite", "postgres"), "sqlite")
if TEST_DATABASE == "postgres":
    # conftest.py starts the server and fills in its address.
    DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "recsite", "HOST": _folder}}
else:
    _sqlite = settings.DATABASES["default"]
    _sqlite["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
    _sqlite["CONN_MAX_AGE"] = 0
