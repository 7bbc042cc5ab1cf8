"""What the benchmarks share: a real library behind a real server, scoring, and the table that they print."""

import argparse
import base64
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from cbird_site.cli import THREAD_VARIABLES

MANAGE = Path(__file__).parent.parent / "manage.py"


@dataclass(frozen=True)
class Row:
    """A line of a benchmark's table."""

    measure: str
    baseline: str
    target: str
    measured: str
    met: bool | None = None


@dataclass(frozen=True)
class Options:
    """`work` holds the libraries and generated sets. A folder that the user names is kept, and used again."""

    data: Path
    work: Path


class Api:
    """A client of a served library. `ids` maps file names to item ids."""

    def __init__(self, url: str, home: Path, pid: int) -> None:
        self.pid = pid
        self.http, self.home = httpx.Client(base_url=url, timeout=600, trust_env=False), home
        self.ids: dict[str, int] = {}

    def list_items(self) -> None:
        following = "/api/v1/items/?limit=1000"
        while following:
            page = self.http.get(following).raise_for_status().json()
            self.ids.update((item["name"], item["id"]) for item in page["results"])
            following = page["next"]

    def search(self, query: dict[str, Any], limit: int = 20) -> list[dict[str, Any]]:
        response = self.http.post("/api/v1/search/", json={"query": query, "limit": limit})
        if response.is_error:
            raise RuntimeError(f"{response.status_code}: {response.text[:500]}")
        return response.json()["results"]

    def names(self, query: dict[str, Any], limit: int = 20, drop: Collection[str] = ()) -> list[str]:
        """The first `limit` file names, once those in `drop` are taken out."""
        hits = self.search(query, min(limit + len(drop), 1000))
        return [hit["name"] for hit in hits if hit["name"] not in drop][:limit]


def cbird(home: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, MANAGE, *arguments]
    return subprocess.run(command, env=environment(home), check=True, stdout=subprocess.PIPE, text=True)


@contextmanager
def served(home: Path, *folders: Path, listed: bool = True) -> Iterator[Api]:
    """Ingest the folders into the library at `home`, and serve it with `cbird serve`."""
    if folders:
        cbird(home, "ingest", *folders)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command: list[str | Path] = [sys.executable, MANAGE, "serve", "--port", str(port)]
    with subprocess.Popen(command, env=environment(home), stdout=subprocess.DEVNULL) as server:
        try:
            api = Api(f"http://127.0.0.1:{port}", home, server.pid)
            while not _is_healthy(api):
                if server.poll() is not None:
                    raise RuntimeError("the server stopped")
                time.sleep(0.2)
            if listed:
                api.list_items()
            yield api
        finally:
            server.terminate()


def _is_healthy(api: Api) -> bool:
    try:
        return api.http.get("/healthz").is_success
    except httpx.TransportError:
        return False


def environment(home: Path) -> dict[str, str]:
    # A benchmark is one address that asks as fast as it can.
    chosen = {"CBIRD_HOME": str(home), "CBIRD_REQUESTS_PER_MINUTE": "0"}
    return {"CBIRD_SEMANTIC": "0"} | os.environ | chosen


def as_base64(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()


def precision(ranking: Sequence[str], relevant: Collection[str], k: int) -> float:
    return sum(name in relevant for name in ranking[:k]) / k


def average_precision(ranking: Sequence[str], relevant: Collection[str]) -> float:
    """A right answer that was not returned counts as a miss."""
    ranks = [rank for rank, name in enumerate(ranking, start=1) if name in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, start=1)) / len(relevant)


def side_by_side(
    inputs: Iterable[Any], *functions: Callable[[Any], Any], clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each function's median seconds. They take turns on each input, after one call to warm up."""
    times: list[list[float]] = [[] for _ in functions]
    for number, value in enumerate(inputs):
        for function, taken in zip(functions, times, strict=True):
            if number == 0:
                function(value)
            start = clock()
            function(value)
            taken.append(clock() - start)
    return [statistics.median(taken) for taken in times]


def table(rows: Iterable[Row]) -> Iterator[str]:
    yield "| measure | baseline | target | measured | met |"
    yield "| --- | --- | --- | --- | --- |"
    for row in rows:
        met = {True: "yes", False: "**no**", None: ""}[row.met]
        yield f"| {row.measure} | {row.baseline} | {row.target} | {row.measured} | {met} |"


def main(description: str | None, parts: Mapping[str, Callable[[Options], Iterable[Row]]]) -> None:
    """Run a benchmark's named parts from the command line, and print their rows as they come."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--work", type=Path, help="keep the libraries in this folder, and use those it holds")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    given = parser.parse_args()
    if any(os.environ.get(variable) != "1" for variable in THREAD_VARIABLES):
        # NumPy and OpenCV read these when they are imported, and every timing is of one thread.
        os.execve(sys.executable, sys.orig_argv, os.environ | dict.fromkeys(THREAD_VARIABLES, "1"))
    with tempfile.TemporaryDirectory(prefix="cbird-benchmark-") as scratch:
        options = Options(given.data.resolve(), (given.work or Path(scratch)).resolve())
        options.work.mkdir(parents=True, exist_ok=True)
        for line in table(row for name in given.only for row in parts[name](options)):
            print(line, flush=True)
