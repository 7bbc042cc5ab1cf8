"""A run from start to end: it feeds the fetching process from the frontier, and records what comes back."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from catalog.garbage import lasting
from crawler.absences import note_absences
from crawler.fetching.addresses import PRIVATE_NETWORKS, AddressPolicy, networks
from crawler.fetching.process import Fetcher
from crawler.fetching.visits import Kind, Result, Rules
from crawler.frontier import Frontier
from crawler.history import Download, Ending, settle, unchanged_reason
from crawler.locks import source_lock
from crawler.models import CrawlRun, Event, Limit, Resource, RunState
from crawler.reading import record_documents
from crawler.reasons import Reason

logger = logging.getLogger(__name__)

UNDER_WAY = 800
"""Visits handed out and not yet recorded. This bounds memory, and the downloads that wait on disk."""
BEAT_SECONDS = 1.0
RUNS_WITH_EVENTS = 20
"""Older runs keep their counts, and lose their lists of URLs."""

Progress = Callable[[CrawlRun], None]


def stop(run: CrawlRun) -> None:
    """Its holder ends it within seconds. Without a holder, it is ended here."""
    CrawlRun.objects.filter(pk=run.pk, ended=None).update(state=RunState.STOPPING)
    conduct(run.pk)


def conduct(run_id: int, progress: Progress = lambda run: None) -> CrawlRun | None:
    """Start or resume a run, and return it when it has ended. None if it is not this process's to conduct."""
    unfinished = CrawlRun.objects.filter(pk=run_id, ended=None).select_related("source")
    if (run := unfinished.first()) is None:
        return None
    with source_lock(run.source_id) as is_mine:
        # It is read again, because it may have moved on before the lock was free.
        if not is_mine or not unfinished.update(holder=uuid4().hex):
            return None
        return _see_through(unfinished.get(), progress)


def _see_through(run: CrawlRun, progress: Progress) -> CrawlRun | None:
    spool = settings.CBIRD_HOME / "downloads" / str(run.source_id)
    try:
        spool.mkdir(parents=True, exist_ok=True)
        _Conductor(run, spool, progress).crawl()
        state, error = RunState.FINISHED, _why_nothing_was_read(run)
    except _StopAsked:
        state, error = RunState.STOPPED, ""
    except Exception as problem:
        logger.exception("The crawl of %s failed.", run.source)
        state, error = RunState.FAILED, str(problem) or type(problem).__name__
    shutil.rmtree(spool, ignore_errors=True)
    return _end(run, RunState.FAILED if error else state, error)


def rules_for(run: CrawlRun, spool: Path) -> Rules:
    source = run.source
    allowed = networks(*settings.CBIRD_CRAWL_NETWORKS) + (PRIVATE_NETWORKS if source.allow_private else ())
    contact = f"; +{settings.CBIRD_CRAWL_CONTACT}" if settings.CBIRD_CRAWL_CONTACT else ""
    return Rules(
        spool=spool,
        user_agent=f"cbird/0.1 (C-BIRD Image Excavator, a picture library's crawler{contact})",
        byte_budget=source.max_megabytes * 2**20 - run.bytes_received,
        addresses=AddressPolicy(allowed),
        delay=source.delay,
        patience=settings.CBIRD_CRAWL_PATIENCE,
    )


class _StopAsked(Exception):
    pass


class _Conductor:
    def __init__(self, run: CrawlRun, spool: Path, progress: Progress) -> None:
        self._run, self._spool, self._progress = run, spool, progress
        self._frontier = Frontier(run)
        self._under_way: dict[int, Resource] = {}
        self._bytes_before = run.bytes_received

    def crawl(self) -> None:
        with self._step():
            if not self._run.pages_queued:
                self._frontier.begin()
        with Fetcher(rules_for(self._run, self._spool)) as fetcher:
            self._hand_out(fetcher)
            # Only now, while Scrapy starts. A first run is sure to need words too.
            with lasting():
                from crawler.intake import load_words, take_in

                if self._under_way and self._run.source.runs.count() == 1:
                    load_words()
            while self._under_way:
                downloads = self._record(fetcher.receive(BEAT_SECONDS))
                self._hand_out(fetcher)
                for ending in take_in(self._run, downloads):
                    with self._step():
                        settle(self._run, [ending])
                    del self._under_way[ending.resource.pk]
                if downloads:
                    self._hand_out(fetcher)

    @contextmanager
    def _step(self) -> Iterator[None]:
        """A transaction that saves the run's counts with what they count, if the run is still to go on."""
        run = self._run
        with transaction.atomic():
            mine = CrawlRun.objects.filter(pk=run.pk, holder=run.holder)
            if not mine.exclude(state=RunState.STOPPING).update(state=RunState.RUNNING):
                raise _StopAsked
            yield
            mine.update(
                counts=run.counts,
                limit=run.limit,
                pages_queued=run.pages_queued,
                bytes_received=run.bytes_received,
            )
        self._progress(run)

    def _hand_out(self, fetcher: Fetcher) -> None:
        while len(self._under_way) <= UNDER_WAY // 2 and self._run.limit != Limit.BYTES:
            resources = self._frontier.next_up(self._under_way.values(), UNDER_WAY - len(self._under_way))
            if not resources:
                break
            wanted, barred = self._frontier.sift(resources)
            if barred:
                with self._step():
                    settle(self._run, barred)
            self._under_way.update((resource.pk, resource) for resource in wanted)
            fetcher.send([self._frontier.visit_for(resource) for resource in wanted])

    def _record(self, results: list[Result]) -> list[Download]:
        """Returns the downloads, which stay under way until they have been taken in."""
        run = self._run
        documents, downloads, others = [], [], []
        for result in results:
            resource = self._under_way[result.id] if result.path else self._under_way.pop(result.id)
            run.bytes_received = max(run.bytes_received, self._bytes_before + result.bytes_received)
            if result.reason is Reason.OVER_BUDGET:
                run.limit = Limit.BYTES
            if not Kind(resource.kind).is_file:
                documents.append((resource, result))
            elif result.path:
                downloads.append((resource, result))
            else:
                others.append(_without_download(resource, result))
        with self._step():
            record_documents(self._frontier, documents)
            settle(run, others)
        return downloads


def _without_download(resource: Resource, result: Result) -> Ending:
    assert result.reason is not None
    if result.reason is Reason.SAME_FILE:
        return Ending(resource, unchanged_reason(resource))
    if result.reason is Reason.NOT_FOUND and resource.original_id:
        return Ending(resource, Reason.REMOVED, result.detail)
    return Ending(resource, result.reason, result.detail)


def _why_nothing_was_read(run: CrawlRun) -> str:
    if Reason.PARSED in run.counts or Reason.SAME_PAGE in run.counts:
        return ""
    return str(run.events.order_by("pk").first())


def _end(held: CrawlRun, state: RunState, error: str) -> CrawlRun | None:
    from crawler.intake import credit_later_sightings

    run = CrawlRun.objects.filter(pk=held.pk, holder=held.holder).first()
    if run is None:
        return None
    credit_later_sightings(run)
    with transaction.atomic():
        run.state, run.error, run.ended, run.holder = state, error, timezone.now(), ""
        note_absences(run)
        run.save()
        recent = list(run.source.runs.values_list("pk", flat=True)[:RUNS_WITH_EVENTS])
        Event.objects.filter(run__source=run.source_id, run__lt=recent[-1]).delete()
    return run
