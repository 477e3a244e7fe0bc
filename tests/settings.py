"""The real settings, on a scratch data folder and with quick passwords."""

import atexit
import os
import secrets
import shutil
import tempfile

os.environ["UPCARD_DATA"] = tempfile.mkdtemp(prefix="upcard-test-")
os.environ["UPCARD_REDIS_PREFIX"] = f"upcard-test-{secrets.token_hex(4)}:"
os.environ["UPCARD_TIME_ZONE"] = "UTC"
atexit.register(shutil.rmtree, os.environ["UPCARD_DATA"], ignore_errors=True)

from tests.support.served_settings import *  # noqa: E402, F403
from upcard.settings import DATABASES, UPCARD_DATA  # noqa: E402

WHITENOISE_AUTOREFRESH = True  # Or every test client would index the static files anew.

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that threads and real workers share it and lock it as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(UPCARD_DATA / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
