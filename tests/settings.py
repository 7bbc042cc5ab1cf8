"""The real settings, on a library that is thrown away."""

import atexit
import os
import shutil
import tempfile

from cbird_site.cli import THREAD_VARIABLES

os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"), CBIRD_HOME=tempfile.mkdtemp(prefix="cbird-tests-"))
atexit.register(shutil.rmtree, os.environ["CBIRD_HOME"], ignore_errors=True)

from cbird_site.settings import *  # noqa: E402, F403
from cbird_site.settings import DATABASES  # noqa: E402

# Commands that a test starts use the real settings, and find the test's database at the usual place.
os.environ["DJANGO_SETTINGS_MODULE"] = "cbird_site.settings"
DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
