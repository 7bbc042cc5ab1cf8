"""django-q2's cluster of workers, made fit to be killed at any moment, and to find work with no message."""

import logging
import multiprocessing
import os
import queue
import signal
import time
import uuid
from contextlib import suppress
from multiprocessing.util import register_after_fork
from typing import Any, NoReturn

from django.core.files.storage import storages
from django.db import Error, connection
from django.utils import timezone
from django_q.cluster import Sentinel
from django_q.conf import Conf

from catalog.processes import end_with
from cbird_site.child import beat
from cbird_site.tasks import CATCH_UP

# A worker's timer holds the seconds left for its task, or this.
IDLE = -1
CATCH_UP_SECONDS = 60

logger = logging.getLogger(__name__)


def run_cluster() -> NoReturn:
    """Work until this process is ended. Its workers end with it: all their tasks are safe to cut short."""
    try:
        if _describes():
            _load_kernels()
        cluster = Cluster(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4(), start=False)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        # Run in each process that is forked from here on, whose parent need not be this one.
        register_after_fork(cluster, lambda _: end_with(os.getppid()))
        cluster.start()
    except Exception:
        logger.exception("The workers cannot go on.")
    os._exit(1)  # an ordinary exit would wait for the workers


def _describes() -> bool:
    """Whether this is the main queue, rather than that of the crawls."""
    return Conf.CLUSTER_NAME == Conf.PREFIX


def _load_kernels() -> None:
    """Before the workers are forked. Each would otherwise spend seconds on it, and keep a copy of its own."""
    from cbird_site import work  # noqa: F401
    from features.describing import warm_up
    from search.clauses import derived_indexes

    warm_up()
    derived_indexes()
    storages["default"]  # a bucket's client is slow to import too


class Cluster(Sentinel):
    seen: object = None
    next_catch_up = 0.0

    def reincarnate(self, process: Any) -> None:
        """A process that is killed while it waits on a queue takes the queue's lock along. Only a restart helps."""
        if (process.exitcode or 0) < 0 and (process not in self.pool or process.timer.value == IDLE):
            logger.error("A waiting worker was killed (%s).", signal.strsignal(-process.exitcode))
            os._exit(1)
        self.next_catch_up = 0.0
        super().reincarnate(process)

    def status(self) -> str:
        """The guard asks for this twice a second, which is the only hook into its loop."""
        if self.pool:
            has_idle_worker = any(each.timer.get_obj().value == IDLE for each in self.pool)
            if self.task_queue.empty() or not has_idle_worker:
                beat()
            if _describes():
                self._catch_up_when_due()
        return super().status()

    def _catch_up_when_due(self) -> None:
        """A message would reach one machine, and could be lost. This way every machine joins in."""
        from cbird_site.work import signs_of_work

        try:
            signs = signs_of_work()
        except Error:
            connection.close()
            self.next_catch_up = 0.0  # to go on with what the outage cut short
            return
        if signs != self.seen or time.monotonic() > self.next_catch_up:
            name = uuid.uuid4().hex
            task = {"id": name, "name": name, "func": CATCH_UP, "args": (), "kwargs": {}}
            with suppress(queue.Full):
                self.task_queue.put(task | {"started": timezone.now()}, block=False)
                self.seen, self.next_catch_up = signs, time.monotonic() + CATCH_UP_SECONDS
