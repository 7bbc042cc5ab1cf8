"""Two `cbird worker` machines against one, on PostgreSQL, Redis and S3.

Each machine has a folder and a core of its own, and `CBIRD_WORKERS=1`. The three servers run on whichever core is
free. The photographs are those of the buildings set, enlarged to 1,024 pixels. A small first batch loads the kernels,
and the machines are left to fall idle. The rest are entered while the workers are held back, and the time runs from
their release until every photograph is described and its index segments are in the bucket. The second row counts the
busier machine's CPU time in place of the clock. The last row has no holding back: it is the wait from the first
photograph's arrival until the slower machine is at work.
"""

import os
import re
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import psycopg
from filelock import FileLock

from benchmarks.harness import Options, Row, main
from benchmarks.ingest import _enlarged, _photographs
from features.extractors import MODULES
from tests.cluster.servers import S3, Postgres, Redis
from tests.machines import Machine, eventually

WARMING, JOINING, TIMED = 10, 30, 300
TARGET = 1.8
# For each machine to have a catch-up waiting.
SETTLING_SECONDS = 5


@dataclass(frozen=True)
class Pace:
    """Photographs a second, by the clock and by the busier machine's CPU time."""

    clock: float
    cpu: float


def workers(options: Options) -> Iterable[Row]:
    paths = _enlarged(options, _photographs(options)[: WARMING + JOINING + TIMED], 1024)
    with Postgres() as postgres, Redis() as redis, S3() as s3:
        alone, _ = _Library(1, postgres, redis, s3).work_off(paths)
        together, joined = _Library(2, postgres, redis, s3).work_off(paths)
    for measure, one, two in (
        ("photographs a second, two machines", alone.clock, together.clock),
        ("the same, by CPU time", alone.cpu, together.cpu),
    ):
        measured = f"{two:.1f}, {two / one:.2f}×"
        yield Row(measure, f"one machine {one:.1f}", f"{TARGET}×", measured, two >= TARGET * one)
    yield Row("until both machines are at work", "", "", f"{joined:.1f} s")


class _Library:
    def __init__(self, size: int, postgres: Postgres, redis: Redis, s3: S3) -> None:
        self.size, self.s3, self.name = size, s3, f"machines{size}"
        self.environment = postgres.create(self.name) | redis.create(self.name) | s3.create(self.name)
        self.environment |= {"CBIRD_SECRET_KEY": self.name * 6, "CBIRD_WORKERS": "1", "CBIRD_SEMANTIC": "0"}

    def work_off(self, paths: Sequence[Path]) -> tuple[Pace, float]:
        """The pace, and the seconds until every machine had joined in."""
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self.desk = Machine(folder / "desk", self.environment)
            self.desk.run("migrate")
            self.database = stack.enter_context(
                psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)
            )
            self.machines = [Machine(folder / str(number), self.environment) for number in range(self.size)]
            for machine, core in zip(self.machines, sorted(os.sched_getaffinity(0)), strict=False):
                machine.start("worker", preexec_fn=lambda core=core: os.sched_setaffinity(0, [core]))
                stack.callback(machine.stop)
            self._pace(paths[:WARMING])
            eventually(self._is_idle, pause=0)  # a new installation compiles its searches now
            joined = self._seconds_to_join(paths[WARMING : WARMING + JOINING])
            return self._pace(paths[WARMING + JOINING :]), joined

    def _pace(self, paths: Sequence[Path]) -> Pace:
        with ExitStack() as held_back:
            for machine in self.machines:
                held_back.enter_context(FileLock(machine.home / "catch-up.lock"))
            self.desk.enter(*paths).wait()
            time.sleep(SETTLING_SECONDS)
            before = list(map(_cpu_seconds, self.machines))
        start = time.perf_counter()
        eventually(self._is_done, pause=0.2)
        seconds = time.perf_counter() - start
        used = max(_cpu_seconds(machine) - was for machine, was in zip(self.machines, before, strict=True))
        return Pace(len(paths) / seconds, len(paths) / used)

    def _seconds_to_join(self, paths: Sequence[Path]) -> float:
        newest, entering = self._value("SELECT max(id) FROM catalog_still"), self.desk.enter(*paths)
        eventually(lambda: self._value("SELECT max(id) FROM catalog_still") > newest, pause=0.02)
        start, waiting = time.perf_counter(), list(self.machines)

        def all_have_joined() -> bool:
            waiting[:] = [machine for machine in waiting if not _is_describing(machine)]
            return not waiting

        eventually(all_have_joined, seconds=120, pause=0.05)
        seconds = time.perf_counter() - start
        entering.wait()
        eventually(self._is_done)
        return seconds

    def _is_done(self) -> bool:
        """Whether every extractor has every still, in a published segment."""
        stills = self._value("SELECT count(*) FROM catalog_still")
        if self._value("SELECT count(*) FROM features_feature") < stills * len(MODULES):
            return False
        newest = self.database.execute("SELECT extractor, max(id) FROM features_feature GROUP BY 1")
        listed = self.s3.client.list_objects_v2(Bucket=self.name, Prefix="indexes/").get("Contents", ())
        keys = " ".join(each["Key"] for each in listed)
        return all(re.search(rf"/{name}-\d+/\d+-{last}\.", keys) for name, last in newest)

    def _is_idle(self) -> bool:
        before = sum(map(_cpu_seconds, self.machines))
        time.sleep(SETTLING_SECONDS)
        return sum(map(_cpu_seconds, self.machines)) - before < SETTLING_SECONDS / 10

    def _value(self, query: str) -> int:
        [(value,)] = self.database.execute(query)
        return value


def _cpu_seconds(machine: Machine) -> float:
    """Of all its processes, and of those that they have waited for."""
    supervisor, seconds = psutil.Process(machine.processes[0].pid), 0.0
    for member in (supervisor, *supervisor.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(member.cpu_times()[:4])
    return seconds


def _is_describing(machine: Machine) -> bool:
    """Whether a worker of one of its queues has forked a process to describe pictures."""
    with suppress(psutil.NoSuchProcess):
        for queue in psutil.Process(machine.processes[0].pid).children():
            if len(queue.children(recursive=True)) > len(queue.children()):
                return True
    return False


PARTS = {"workers": workers}

if __name__ == "__main__":
    main(__doc__, PARTS)
