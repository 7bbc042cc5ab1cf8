"""A large library at work: its memory, its start and its changes, and many clients during an ingest."""

import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import psutil
from PIL import Image

from benchmarks.harness import MANAGE, Api, Options, Row, as_base64, cbird, environment, served
from benchmarks.queries import WHOLE_PICTURE, Maker, rare_word, unlike
from benchmarks.seeds import photographs

CLIENTS, COSTLY_CLIENTS = 32, 8
PATIENCE = 10  # the most that counts as "seconds"
WARMING_SECONDS = 10
MB = 10**6


def memory(api: Api, size: int) -> Iterator[Row]:
    supervisor = psutil.Process(api.pid)
    own = cached = most_private = 0
    for process in (supervisor, *supervisor.children(recursive=True)):
        maps = process.memory_maps()
        others = [each for each in maps if not each.path.startswith(str(api.home))]
        own += sum(each.pss for each in others)
        cached += sum(each.pss for each in maps) - sum(each.pss for each in others)
        if "gunicorn" in process.cmdline():
            most_private = max(most_private, sum(each.private_clean + each.private_dirty for each in others))
    measured = f"{own / MB:,.0f} MB, and {cached / MB:,.0f} MB of cached index files"
    yield Row(f"memory of all processes, {size:,}", "", "under 4 GB", measured, own < 4000 * MB)
    measure = f"memory that a web process adds, {size:,}"
    yield Row(measure, "", "under 300 MB", f"{most_private / MB:,.0f} MB", most_private < 300 * MB)


def changes(options: Options, home: Path, size: int) -> Row:
    """Each time includes the start of the command that makes the change, and ends when a search shows it."""
    launched = time.perf_counter()
    with served(home, listed=False) as api, tempfile.TemporaryDirectory() as folder:
        api.search({"type": "similar", "item": 1})
        start = time.perf_counter() - launched
        (path,) = _new_pictures(options, Path(folder), 1)
        query = {"type": "similar", "image": as_base64(path)}
        with _ingesting(home, path):
            added = _seconds_until(lambda: path.name in api.names(query))
        (item,) = (hit["id"] for hit in api.search(query) if hit["name"] == path.name)
        withdrawal = f"Item.objects.filter(pk={item}).update(state='withdrawn')"
        launched = time.perf_counter()
        cbird(home, "shell", "--command", withdrawal)
        _seconds_until(lambda: path.name not in api.names(query))
        withdrawn = time.perf_counter() - launched
    return Row(
        f"start to first search; add one item; withdraw one, {size:,}",
        "",
        "seconds",
        f"{start:.1f} s; {added:.1f} s; {withdrawn:.1f} s",
        max(start, added, withdrawn) < PATIENCE,
    )


def load(options: Options, api: Api, size: int, seconds: float) -> Iterator[Row]:
    """Clients ask without a pause. The costly ones ask for the least alike, which measures every picture."""
    cheap: list[Maker] = [*WHOLE_PICTURE.values(), rare_word]

    def client(number: int, end: float) -> list[float]:
        """Each search's seconds, or NaN for an error."""
        rng, times = np.random.default_rng(number), []
        makers: list[Maker] = [unlike] if number < COSTLY_CLIENTS else cheap
        with httpx.Client(base_url=api.http.base_url, timeout=120, trust_env=False) as http:
            while (start := time.perf_counter()) < end:
                query = makers[rng.integers(len(makers))](rng, size)
                try:
                    http.post("/api/v1/search/", json={"query": query}).raise_for_status()
                    times.append(time.perf_counter() - start)
                except httpx.HTTPError as error:
                    print(repr(error), file=sys.stderr)
                    times.append(np.nan)
        return times

    def crowd(duration: float) -> list[list[float]]:
        with ThreadPoolExecutor(CLIENTS) as pool:
            return list(pool.map(client, range(CLIENTS), [time.perf_counter() + duration] * CLIENTS))

    def count() -> int:
        query = {"type": "color_histogram", "item": 1}
        return api.http.post("/api/v1/search/", json={"query": query}).json()["count"]

    with tempfile.TemporaryDirectory() as folder:
        _new_pictures(options, Path(folder), round(3 * seconds))
        crowd(WARMING_SECONDS)  # one connection would warm only one of the web processes
        before = count()
        with _ingesting(api.home, Path(folder)):
            times = crowd(seconds)
            arrived = count() - before
    setting = f"{CLIENTS} clients for {seconds:.0f} s while {arrived:,} pictures became searchable, {size:,}"
    for kind, clients in {"cheap": times[COSTLY_CLIENTS:], "costly": times[:COSTLY_CLIENTS]}.items():
        taken = np.concatenate(clients)
        errors, p95 = int(np.isnan(taken).sum()), np.nanpercentile(taken, 95)
        measured = f"{len(taken) / seconds:.1f} a second, p95 {1000 * p95:,.0f} ms, {errors} errors"
        yield Row(
            f"{setting}: the {len(clients)} {kind}", "", "no error", measured, arrived > 0 and not errors
        )


def _ingesting(home: Path, path: Path) -> subprocess.Popen[bytes]:
    command: list[str | Path] = [sys.executable, MANAGE, "ingest", path]
    return subprocess.Popen(command, env=environment(home), stdout=subprocess.DEVNULL)


def _new_pictures(options: Options, folder: Path, count: int) -> list[Path]:
    """Photographs with bytes that no earlier run has added."""
    paths = [folder / f"{uuid.uuid4().hex}.jpg" for _ in range(count)]
    for path, source in zip(paths, photographs(options.data)[::-1], strict=False):
        Image.open(source).convert("RGB").save(path, comment=path.name)
    return paths


def _seconds_until(is_done: Callable[[], bool]) -> float:
    start = time.perf_counter()
    while not is_done():
        if time.perf_counter() > start + 60 * PATIENCE:
            raise TimeoutError("the change never showed")
        time.sleep(0.2)
    return time.perf_counter() - start
