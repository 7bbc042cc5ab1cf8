import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.conf import settings as django_settings
from hypothesis import settings as hypothesis_settings

from search.library import forget_library
from tests.library import Library

ROOT = Path(__file__).parent.parent

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture
def library(transactional_db, client, tmp_path):
    """An empty library on a real database, which commands and servers that the test starts share."""
    from django.core.cache import cache

    forget_library()
    cache.clear()
    yield Library(client, tmp_path)
    for folder in (django_settings.MEDIA_ROOT, django_settings.CBIRD_INDEXES):
        shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def cbird(library):
    """Runs the real command on the test's library."""

    def run(*arguments, **environment):
        command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
        return subprocess.run(
            command, capture_output=True, text=True, env=os.environ | environment, timeout=600
        )

    return run


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not program:
        pytest.skip("there is no chromium on PATH")
    # Playwright keeps an event loop running in this thread, which Django would take for asynchronous code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(chromium, library, live_server):
    """A browser tab on the test's library. Any error in its console fails the test."""
    context = chromium.new_context(base_url=live_server.url, viewport={"width": 1280, "height": 900})
    tab = context.new_page()
    tab.errors = []
    tab.on("console", lambda message: message.type == "error" and tab.errors.append(message.text))
    tab.on("pageerror", lambda error: tab.errors.append(str(error)))
    yield tab
    context.close()
    assert tab.errors == []
