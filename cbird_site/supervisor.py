"""Run several programs as one: start them, start again those that die, and stop them all together."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from types import TracebackType

import psutil

GRACE_SECONDS = 3
RESTART_SECONDS = 3

logger = logging.getLogger(__name__)


@dataclass
class Program:
    """A Python module to run. One that is not a `service` is left to finish."""

    name: str
    arguments: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[int] = ()
    service: bool = True
    niceness: int = 0
    process: subprocess.Popen | None = None
    started: float = 0.0
    # Remembered, because a program's children can no longer be found through it once it has died.
    family: list[psutil.Process] = field(default_factory=list)

    def start(self) -> None:
        # -P keeps the current folder off the path: it may hold anything, such as a folder named "search".
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", *self.arguments],
            env=os.environ | dict(self.environment),
            stdin=subprocess.DEVNULL,
            pass_fds=self.files,
        )
        self.started = time.monotonic()
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self.process.pid, os.nice(0) + self.niceness)

    def is_running(self) -> bool:
        if self.process is None or self.process.poll() is not None:
            return False
        with contextlib.suppress(psutil.Error):
            leader = psutil.Process(self.process.pid)
            self.family = [leader, *leader.children(recursive=True)]
        return True

    def kill(self) -> None:
        for member in self.family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        self.family = []


class Supervisor:
    def __init__(self) -> None:
        self.programs: list[Program] = []
        self.stopping = False

    def __enter__(self) -> "Supervisor":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: setattr(self, "stopping", True))
        return self

    def start(self, *programs: Program) -> None:
        for program in programs:
            self.programs.append(program)
            program.start()

    def watch(self) -> None:
        """Return on Ctrl-C or SIGTERM."""
        while not self.stopping:
            for program in self.programs:
                overdue = time.monotonic() > program.started + RESTART_SECONDS
                if not program.is_running() and program.service and overdue and not self.stopping:
                    logger.warning("The %s stopped, and is being started again.", program.name)
                    program.kill()
                    program.start()
            time.sleep(0.5)

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for program in self.programs:
            if program.is_running() and program.process:
                program.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline and any(program.is_running() for program in self.programs):
            time.sleep(0.05)
        # All work is safe to cut short: what is pending is found again at the next start.
        for program in self.programs:
            program.kill()
