"""The desk's front page: what waits, what failed, what is running, and how much room is left."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import psutil
from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_q.brokers import get_broker
from django_q.models import OrmQ, Schedule, Task

from catalog.admin.failures import retry_failures
from catalog.admin.listing import bounded_count
from catalog.admin.videos import cut_again
from catalog.curation.duplicates import open_pairs
from catalog.models import Batch, Failure, Item, Original, Stage, State, Still, Video
from catalog.models.audits import Audit
from cbird_site.samples import sample_items
from cbird_site.tasks import SCHEDULES
from crawler.models import CrawlRun, CrawlSource
from features.extractors import all_extractors
from features.pending import pending_stills, set_aside, signature_of

LISTED = 5
GLIMPSE = 8
# The workers look at their schedules every half minute.
OVERDUE = timedelta(seconds=90)
RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Workers:
    """`due` is when they should next take up their schedule. If that is long past, they are not running."""

    due: datetime | None
    waiting: int
    waiting_since: datetime | None

    @property
    def are_running(self) -> bool:
        return self.due is not None and timezone.now() < self.due + OVERDUE


def panels() -> dict[str, Any]:
    states = {state: Item.objects.filter(state=state).count() for state in State.values}
    failed_videos = Video.objects.filter(stage=Stage.SET_ASIDE)
    since = timezone.now() - RECENT
    unfinished = Batch.objects.defer("arguments").order_by("-pk")
    return {
        "states": states,
        "waiting": Item.objects.filter(state=State.REVIEW).order_by("pk")[:GLIMPSE],
        "duplicate_pairs": bounded_count(open_pairs(), 1000),
        "has_samples": sample_items().exists(),
        "failures": Failure.objects.all()[:LISTED],
        "failure_count": bounded_count(Failure.objects.all()),
        "set_aside": set_aside()[:LISTED],
        "set_aside_count": set_aside().count(),
        "failed_videos": failed_videos[:LISTED],
        "failed_tasks": Task.objects.filter(success=False, stopped__gt=since).order_by("-stopped")[:LISTED],
        "failed_batches": unfinished.exclude(cause="").filter(time__gt=since)[:LISTED],
        "batches": unfinished.filter(stage__in=[*Batch.RUNNING, Batch.Stage.CHECKED])[:LISTED],
        "extraction": _extraction(),
        "uncut_videos": Video.objects.filter(stage__in=[Stage.UNCUT, Stage.EDITED]).count(),
        "crawls": CrawlRun.objects.select_related("source")[:LISTED],
        "next_crawl": CrawlSource.objects.exclude(next_run=None).order_by("next_run").first(),
        "workers": _workers(),
        "memory": psutil.virtual_memory(),
        "storage": _storage(),
        "audit": Audit.objects.first(),
    }


@require_POST
def retry(request: HttpRequest) -> HttpResponse:
    """Try again all that failed, of one kind."""
    if "files" in request.POST:
        retry_failures(request, Failure.objects.all())
    else:
        set_aside().delete()
        cut_again(Video.objects.all())
        messages.success(request, _("They are being tried again."))
    return redirect("admin:index")


def _extraction() -> dict[str, Any]:
    total, extractors = Still.objects.count(), all_extractors()
    given_up = set_aside().filter(extractors=signature_of(extractors))
    return {"total": total, "done": total - pending_stills(extractors).count() - given_up.count()}


def _workers() -> Workers:
    # The queue moves a task's `lock` into the future when a worker takes it.
    queue = OrmQ.objects.filter(lock__lte=timezone.now()).aggregate(since=Min("lock"))
    due = Schedule.objects.filter(name__in=SCHEDULES).aggregate(due=Min("next_run"))["due"]
    return Workers(due, get_broker().queue_size() or 0, queue["since"])


def _storage() -> dict[str, Any]:
    disk = shutil.disk_usage(settings.CBIRD_HOME)
    return {
        **Original.objects.aggregate(files=Count("pk"), originals=Sum("size", default=0)),
        "database": _bytes(settings.CBIRD_HOME, "library.sqlite3*"),
        "indexes": _bytes(settings.CBIRD_INDEXES, "**/*"),
        "disk": disk,
        "is_low": disk.free < disk.total / 20,
    }


def _bytes(folder: Path, pattern: str) -> int:
    total = 0
    for path in folder.glob(pattern):
        try:
            total += path.stat().st_size
        except FileNotFoundError:  # a segment that has just been merged into another
            continue
    return total
