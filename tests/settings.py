"""The real settings, on a library that is thrown away."""

import atexit
import os
import shutil
import tempfile

from cbird_site.cli import THREAD_VARIABLES

os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), CBIRD_HOME=tempfile.mkdtemp(prefix="cbird-tests-"))
os.environ["CBIRD_SEMANTIC"] = "0"  # tests/semantic turns it on for itself
atexit.register(shutil.rmtree, os.environ["CBIRD_HOME"], ignore_errors=True)
# The tests empty their database, so they never take a real library's. CBIRD_TEST_POSTGRES names a server
# (postgresql://USER@HOST:PORT) on which they make one of their own.
for variable in ("DATABASE_URL", "REDIS_URL", "AWS_STORAGE_BUCKET_NAME"):
    os.environ.pop(variable, None)
if server := os.environ.get("CBIRD_TEST_POSTGRES"):
    os.environ["DATABASE_URL"] = f"{server}/cbird_tests_{os.getpid()}"

from cbird_site.settings import *  # noqa: E402, F403
from cbird_site.settings import DATABASES  # noqa: E402

# Commands that a test starts use the real settings, and find the test's database at the usual place.
os.environ["DJANGO_SETTINGS_MODULE"] = "cbird_site.settings"
DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
