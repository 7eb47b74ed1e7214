"""The real settings on a throwaway data directory, with nothing taken from the machine's own installation."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("LASTEXAM_", "CELERY_"))]:
    del os.environ[name]
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["LASTEXAM_DATA_DIR"] = tempfile.mkdtemp(prefix="lastexam-test-")
atexit.register(shutil.rmtree, os.environ["LASTEXAM_DATA_DIR"], ignore_errors=True)

from portal.settings import *  # noqa: E402, F403
from portal.settings import CACHES, DATA_DIR, DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # On disk, so that threads contend for it as they do in service.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
CACHES["default"] = CACHES["process"]  # kept out of the counts of queries
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
