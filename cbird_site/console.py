"""What the commands share for talking to a terminal."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.management.base import BaseCommand

if TYPE_CHECKING:
    from cbird_site.work import Progress


class LibraryCommand(BaseCommand):
    """A command for operators. It starts without Django's system checks, which import the whole site."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {"--version", "--verbosity", "--settings", "--pythonpath", "--traceback"}

    def add_workers_argument(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument(
            "--workers",
            type=positive,
            default=settings.CBIRD_WORKERS,
            help="processes to use (default: every core)",
        )

    def problem(self, text: Any) -> None:
        """Write to standard error as it is now, which may be above a progress bar."""
        print(text, file=sys.stderr, flush=True)


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


@contextmanager
def progress_bars() -> Iterator["Progress"]:
    """A bar for each step, on standard error. Where that is not a terminal, a line for each tenth of a step."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (bars.TextColumn("{task.description:<12}"), bars.BarColumn(), bars.MofNCompleteColumn())
    tasks: dict[str, bars.TaskID] = {}
    tenths: dict[str, int] = {}
    with bars.Progress(
        *columns, bars.TimeRemainingColumn(), console=console, disable=not console.is_terminal
    ) as display:

        def show(step: str, done: int, total: int) -> None:
            if step not in tasks:
                tasks[step] = display.add_task(step)
            display.update(tasks[step], completed=done, total=total)
            if not console.is_terminal and total >= 100 and 10 * done // total > tenths.get(step, 0):
                tenths[step] = 10 * done // total
                console.print(f"{step}: {done:,} of {total:,}")

        yield show
