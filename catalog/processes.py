"""Work on files, done in other processes, so that a file which crashes or hangs its reader harms no other."""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import TypeVar

from pebble import ProcessExpired, ProcessPool

from catalog.errors import Unreadable

Job = TypeVar("Job")
Result = TypeVar("Result")


def run_apart(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int, timeout: float
) -> Iterator[tuple[Job, Result | Unreadable]]:
    """Each job with its result, or with the reason that there is none, as they finish.

    Jobs are drawn only as workers come free. The workers are forks, and must leave the database alone.
    """
    jobs = iter(jobs)
    running: dict[Future, Job] = {}
    pool = ProcessPool(workers, context=multiprocessing.get_context("fork"))
    try:
        while True:
            for job in islice(jobs, 2 * workers - len(running)):
                running[pool.schedule(function, [job], timeout=timeout)] = job
            if not running:
                return
            finished, _ = wait(running, return_when=FIRST_COMPLETED)
            for future in [future for future in running if future in finished]:
                yield running.pop(future), _outcome(future, timeout)
    finally:
        pool.stop()
        pool.join()


def _outcome(future: "Future[Result]", timeout: float) -> Result | Unreadable:
    try:
        return future.result()
    except Unreadable as error:
        return error
    except TimeoutError:
        return Unreadable(f"it took more than {timeout:,.0f} seconds")
    except ProcessExpired as error:
        how = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"exit code {error.exitcode}"
        return Unreadable(f"it crashed the process that read it ({how})")
    except Exception as error:
        return Unreadable(f"{type(error).__name__}: {error}")
