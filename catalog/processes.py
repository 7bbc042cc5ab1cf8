"""Work on files, done in other processes, so that a file which crashes or hangs its reader harms no other."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pebble import ProcessExpired, ProcessPool

from catalog.errors import Unreadable
from catalog.outages import Outage, outage_behind

Job = TypeVar("Job")
Result = TypeVar("Result")

_context: Any = multiprocessing.get_context("fork")


@dataclass
class _Turn(Generic[Job]):
    job: Job
    was_killed: bool = False


def run_apart(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int, timeout: float
) -> Iterator[tuple[Job, Result | Unreadable]]:
    """Each job with its result, or with the reason that there is none, as they finish. Raises Outage.

    Jobs are drawn only as workers come free. The workers are forks, and must leave the database alone.
    A job whose worker is killed from outside is run once more, so jobs must be safe to run twice.
    """
    turns = (_Turn(job) for job in jobs)
    again: deque[_Turn[Job]] = deque()
    while True:
        pool = ProcessPool(workers, initializer=_end_with_owner, context=_context)
        running: dict[Future, _Turn[Job]] = {}
        is_sound = True
        try:
            while is_sound:
                while len(running) < 2 * workers and (
                    turn := again.popleft() if again else next(turns, None)
                ):
                    running[_schedule(pool, function, turn.job, timeout)] = turn
                if not running:
                    return
                finished, _ = wait(running, return_when=FIRST_COMPLETED)
                for future in [future for future in running if future in finished]:
                    if _was_killed(future):
                        is_sound = False  # it may have held the lock that the workers share
                        if not running[future].was_killed:
                            running[future].was_killed = True
                            continue
                    yield running.pop(future).job, _outcome(future, timeout)
            again.extend(running.values())
        finally:
            pool.stop()
            pool.join()


def use_fork_server(module: str) -> None:
    """For a process with busy threads, whose own forks could inherit a lock that nobody will release.

    Its workers are then forked by a quiet process, which starts when it is first needed, and imports `module`.
    """
    global _context
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload([module])


def end_with(parent: int, how: signal.Signals = signal.SIGKILL) -> None:
    """End this process once its parent has gone, so that it does not keep the parent's locks and sockets."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.25)
        os.kill(os.getpid(), how)

    threading.Thread(target=watch, daemon=True).start()


def _end_with_owner() -> None:
    """Like `end_with`, for the process that asked for this worker. With a fork server, that is not its parent."""
    owner: Any = multiprocessing.parent_process()

    def watch() -> None:
        owner.join()
        os.kill(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def _schedule(pool: ProcessPool, function: Callable[[Job], Result], job: Job, timeout: float) -> Future:
    try:
        return pool.schedule(_call, [function, job], timeout=timeout)
    except RuntimeError as error:  # an idle worker was killed
        broken: Future = Future()
        broken.set_exception(BrokenExecutor(error))
        return broken


def _call(function: Callable[[Job], Result], job: Job) -> Result:
    """An error's causes do not survive the way to the parent, so they are looked at here."""
    try:
        return function(job)
    except Exception as error:
        if (outage := outage_behind(error)) and outage is not error:
            raise outage from error
        raise


def _was_killed(future: Future) -> bool:
    error = future.exception()
    if isinstance(error, ProcessExpired):
        return error.exitcode in (-signal.SIGKILL, signal.SIGTERM)
    return isinstance(error, BrokenExecutor)


def _outcome(future: "Future[Result]", timeout: float) -> Result | Unreadable:
    try:
        return future.result()
    except Outage:
        raise
    except Unreadable as error:
        return error
    except TimeoutError:
        return Unreadable(f"it took more than {timeout:,.0f} seconds")
    except ProcessExpired as error:
        how = signal.strsignal(-error.exitcode) if error.exitcode < 0 else f"exit code {error.exitcode}"
        return Unreadable(f"it crashed the process that read it ({how})")
    except MemoryError:
        return Unreadable("it is too large for this machine's memory")
    except Exception as error:
        return Unreadable(f"{type(error).__name__}: {error}")
