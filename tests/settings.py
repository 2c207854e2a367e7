import atexit
import os
import shutil
import tempfile

# Set before the real settings are read, so that no test touches a user's data or queue.
_folder = os.environ["TOMLAB_DATA_DIR"] = tempfile.mkdtemp(prefix="tomlab-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in (
    "REDIS_URL",
    "DATABASE_URL",
    "TOMLAB_PUBLIC_URL",
    "TOMLAB_EMAIL_URL",
    "TOMLAB_PROXIES",
    "TOMLAB_LOG_LEVEL",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
):
    os.environ.pop(_name, None)
if _database := os.environ.get("TOMLAB_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = _database

from tomlab.settings import *  # noqa: E402, F403
from tomlab.settings import DATA_DIR, DATABASES  # noqa: E402

os.environ.pop("DATABASE_URL", None)  # servers that tests start get a database of their own
if not _database:
    # A file, not memory: worker threads need connections of their own.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "tests.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # saves each test client a scan of the static files
