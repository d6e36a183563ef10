import os
import tempfile

os.environ["RECSITE_DATA_DIR"] = tempfile.mkdtemp()
from recsite.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
