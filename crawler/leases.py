"""One process conducts a run. Another may take it over only when that one is dead."""

import socket
from datetime import timedelta

import psutil
from django.utils import timezone

from crawler.models import CrawlRun

SILENCE = timedelta(minutes=45)
"""A holder on another machine is taken for dead after this, which is longer than any one file may take."""


def is_held(run: CrawlRun) -> bool:
    if not run.holder:
        return False
    host, pid, _ = run.holder.rsplit(" ", 2)
    if host != socket.gethostname():
        return run.heartbeat > timezone.now() - SILENCE
    try:
        process = psutil.Process(int(pid))
        return process.status() != psutil.STATUS_ZOMBIE and _name(process) == run.holder
    except psutil.NoSuchProcess:
        return False


def claim(run_id: int) -> CrawlRun | None:
    """The run, now this process's. None if it has ended or another has it."""
    open_run = CrawlRun.objects.filter(pk=run_id, ended=None)
    run = open_run.first()
    if run is None or is_held(run):
        return None
    won = open_run.filter(holder=run.holder).update(holder=_name(psutil.Process()), heartbeat=timezone.now())
    return open_run.select_related("source").first() if won else None


def release(run: CrawlRun) -> None:
    CrawlRun.objects.filter(pk=run.pk, holder=run.holder).update(holder="")


def _name(process: psutil.Process) -> str:
    # Process ids come round again, so the start is part of the name: since boot, as the clock may be set.
    return f"{socket.gethostname()} {process.pid} {process.create_time() - psutil.boot_time():.1f}"
