"""Crawls in the background. What is due or was cut short is found by a query, so no lost message matters."""

from django.utils import timezone

from crawler.locks import is_being_crawled
from crawler.models import CrawlRun, CrawlSource

CLUSTER = "crawls"


def start(source: CrawlSource) -> tuple[CrawlRun, bool]:
    """Queue a run, unless the source has one. Returns the run, and whether it is new."""
    run, is_new = source.open_run()
    if is_new:
        _wake_a_worker()
    return run, is_new


def start_due_crawls() -> None:
    """Runs each minute. A source that missed several turns is crawled once."""
    for source in CrawlSource.objects.filter(next_run__lte=timezone.now()):
        CrawlSource.objects.filter(pk=source.pk).update(next_run=source.next_due())
        source.open_run()
    for _ in range(len(_unattended()) - _tasks_waiting()):
        _wake_a_worker()


def conduct_next() -> None:
    from crawler.runs import conduct

    for run in _unattended():
        if conduct(run.pk):
            return


def _unattended() -> list[CrawlRun]:
    return [
        run
        for run in CrawlRun.objects.filter(ended=None).order_by("pk")
        if not is_being_crawled(run.source_id)
    ]


def _tasks_waiting() -> int:
    from django_q.brokers import get_broker

    return get_broker(CLUSTER).queue_size()


def _wake_a_worker() -> None:
    from django_q.tasks import async_task

    async_task(f"{__name__}.conduct_next", cluster=CLUSTER)
