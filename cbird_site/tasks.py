"""The background tasks. `cluster` starts the catch-up, and schedules start the rest."""

from django.conf import settings
from filelock import FileLock, Timeout

CATCH_UP = "cbird_site.tasks.catch_up"
# Each schedule's task, and the minutes between its runs.
SCHEDULES = {
    "Start due crawls": ("crawler.tasks.start_due_crawls", 1),
    "Resume batches": ("catalog.curation.batches.resume", 1),
    "Check integrity when due": ("cbird_site.preservation.audit.verify_when_due", 60),
    "Prepare scans for zooming": ("catalog.iiif.building.build_for_scans", 5),
}


def catch_up() -> None:
    """One catch-up runs on a machine, since it uses every core, and one more may wait to follow it."""
    running = FileLock(settings.CBIRD_HOME / "catch-up.lock")
    try:
        with FileLock(settings.CBIRD_HOME / "catch-up-next.lock", blocking=False):
            running.acquire()
    except Timeout:
        return
    # Only now, so that a catch-up that is dropped loads no OpenCV or Numba into its worker.
    from cbird_site import kernels, learning, work
    from features.video.pending import cut_pending
    from search.uploads import delete_expired_uploads

    try:
        work.describe_and_index(settings.CBIRD_WORKERS)
        delete_expired_uploads()
    finally:
        running.release()
    # Outside the lock, so that pictures do not wait behind a film. New shots start the next catch-up.
    cut_pending(settings.CBIRD_WORKERS, wait=False)
    kernels.compile_searches()
    learning.learn_and_suggest(settings.CBIRD_WORKERS)


def install_schedules() -> None:
    from django_q.models import Schedule

    for name, (task, minutes) in SCHEDULES.items():
        timing = {"func": task, "schedule_type": Schedule.MINUTES, "minutes": minutes}
        Schedule.objects.update_or_create(name=name, defaults=timing)
