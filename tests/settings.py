"""The real settings, on a data folder that goes when the process ends."""

import os
from tempfile import TemporaryDirectory

_folder = TemporaryDirectory(prefix="rulewright-tests-")
os.environ["RULEWRIGHT_DATA"] = _folder.name
os.environ["DATABASE_URL"] = os.environ.get("RULEWRIGHT_TEST_DATABASE_URL", "")

from rulewright.settings import *  # noqa: E402, F403
from rulewright.settings import DATA, DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file, as in use: the live server's threads each need a connection of their own.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA / "test.sqlite3")}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
