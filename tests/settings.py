"""The real settings, in a data folder of this process's own."""

import atexit
import os
import shutil
import tempfile

os.environ["TURNPROOF_HOME"] = tempfile.mkdtemp(prefix="turnproof-tests-")
atexit.register(shutil.rmtree, os.environ["TURNPROOF_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "CELERY_BROKER_URL", "TURNPROOF_URL"):
    os.environ.pop(name, None)
if "TURNPROOF_TEST_DATABASE_URL" in os.environ:
    os.environ["DATABASE_URL"] = os.environ["TURNPROOF_TEST_DATABASE_URL"]

from studio.settings import *  # noqa: E402, F403
from studio.settings import DATABASES, HOME  # noqa: E402

if os.environ.pop("DATABASE_URL", None) is None:
    # A file, since the worker's thread must see what the test wrote.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
