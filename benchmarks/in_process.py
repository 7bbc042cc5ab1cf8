"""Pages of a small and a large library, each in a process of its own, timed through Django's test client."""

import multiprocessing
import os
import statistics
import time
from collections.abc import Iterable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.harness import Row

SMALL, LARGE = 1000, 100_000


def library_process(home: Path) -> Executor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _open, (home,))


def compared(measure: str, small: Executor, large: Executor, urls: Iterable[tuple[str, str]]) -> Row:
    """Each pair of URLs is a turn of the small case and the large one. The first turn is to warm up."""
    turns = [(small.submit(_request, a).result(), large.submit(_request, b).result()) for a, b in urls][1:]
    near, far = (statistics.median(turn[side][0] for turn in turns) for side in (0, 1))
    few, many = (max(turn[side][1] for turn in turns) for side in (0, 1))
    return Row(
        measure,
        f"{near * 1000:.1f} ms, queries: {few}",
        "≤ 2×, the same queries",
        f"{far * 1000:.1f} ms ({far / near:.2f}×), queries: {many}",
        far <= 2 * near and few == many,
    )


def _open(home: Path) -> None:
    import django

    os.environ.update(
        CBIRD_HOME=str(home), CBIRD_REQUESTS_PER_MINUTE="0", DJANGO_SETTINGS_MODULE="cbird_site.settings"
    )
    django.setup()


@cache
def _client() -> Any:
    """Signed in, if the library has a librarian."""
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    if user := User.objects.first():
        client.force_login(user)
    return client


def _request(url: str) -> tuple[float, int]:
    """The CPU seconds and the queries of one page."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    with CaptureQueriesContext(connection) as queries:
        start = time.process_time()
        response = _client().get(url)
        taken = time.process_time() - start
    if response.status_code != 200 or b"<error code=" in response.content:  # OAI-PMH refuses with a 200
        raise RuntimeError(f"{url} answered {response.status_code}: {response.content[:500]!r}")
    return taken, len(queries)
