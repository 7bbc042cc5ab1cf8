"""Run several programs as one: start them, start again those that die or hang, and stop them all together."""

import contextlib
import itertools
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
from django.core.management.base import CommandError

from cbird_site.child import HEARTBEAT

GRACE_SECONDS = 3
RESTART_SECONDS = 3
RETRY_SECONDS = 20
# Longer than a wait for the database can last.
SILENT_SECONDS = 120
STARTING_SECONDS = 60
MOST_FAILED_STARTS = 3

logger = logging.getLogger(__name__)


@dataclass
class Program:
    """A Python module to run. One that is not a `service` is left to finish, unless it is cut short.

    If one that is `vital` fails at each of its first starts, there is no point in going on.
    """

    name: str
    arguments: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[int] = ()
    service: bool = True
    vital: bool = False
    niceness: int = 0
    process: subprocess.Popen | None = None
    started: float = 0.0
    failed_starts: int = 0
    has_worked: bool = False
    # The pipe that its heartbeat comes through, and when the last one came.
    pulse: int | None = None
    heard: float | None = None
    # Remembered, because a program's children can no longer be found through it once it has died.
    family: list[psutil.Process] = field(default_factory=list)

    def start(self) -> None:
        self.pulse, heart = os.pipe()
        os.set_blocking(self.pulse, False)
        # -P keeps the current folder off the path: it may hold anything, such as a folder named "search".
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "cbird_site.child", str(os.getpid()), *self.arguments],
            env=os.environ | dict(self.environment) | {HEARTBEAT: str(heart)},
            stdin=subprocess.DEVNULL,
            pass_fds=[*self.files, heart],
        )
        os.close(heart)
        self.started = time.monotonic()
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self.process.pid, os.nice(0) + self.niceness)

    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def note_family(self) -> None:
        if self.process and self.is_running():
            with contextlib.suppress(psutil.Error):
                self.family = psutil.Process(self.process.pid).children(recursive=True)

    def trouble(self) -> str | None:
        """Why it should be started again, if it should."""
        if self.is_running():
            return "hangs" if self._is_silent() else None
        code = self.process.returncode if self.process else 0
        return "stopped" if self.service or code < 0 or code == os.EX_TEMPFAIL else None

    def cannot_start(self) -> bool:
        """Asked once after each run that ends in trouble."""
        failed = self.process is not None and (self.process.poll() or 0) > 0
        self.has_worked |= not failed or time.monotonic() > self.started + STARTING_SECONDS
        self.failed_starts += not self.has_worked
        return self.failed_starts == MOST_FAILED_STARTS

    def _is_silent(self) -> bool:
        """Only a program that has sent a heartbeat is expected to go on doing so."""
        with contextlib.suppress(BlockingIOError):
            if self.pulse is not None and os.read(self.pulse, 2**16):
                self.heard = time.monotonic()
        return self.heard is not None and time.monotonic() > self.heard + SILENT_SECONDS

    def kill(self) -> None:
        self.note_family()
        if self.process:
            self.process.kill()
            self.process.wait()
        for member in self.family:
            with contextlib.suppress(psutil.Error):
                member.kill()
        if self.pulse is not None:
            os.close(self.pulse)
        self.family, self.pulse, self.heard = [], None, None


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
        """Return on Ctrl-C or SIGTERM. Raises CommandError if a vital program cannot start."""
        for turn in itertools.count():
            if self.stopping:
                return
            for program in self.programs:
                if turn % 10 == 0:  # it reads about every process on the machine
                    program.note_family()
                pause = RESTART_SECONDS if program.service else RETRY_SECONDS
                overdue = time.monotonic() > program.started + pause
                if (trouble := program.trouble()) and overdue and not self.stopping:
                    if program.vital and program.cannot_start():
                        raise CommandError(f"The {program.name} fails at every start. Its error is above.")
                    logger.warning("The %s %s, and is being started again.", program.name, trouble)
                    program.kill()
                    program.start()
            time.sleep(0.5)

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        for program in self.programs:
            program.note_family()
            if program.is_running() and program.process:
                program.process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < deadline and any(program.is_running() for program in self.programs):
            time.sleep(0.05)
        # All work is safe to cut short: what is pending is found again at the next start.
        for program in self.programs:
            program.kill()
