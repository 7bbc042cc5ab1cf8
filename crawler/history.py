"""Writing down what became of each visit."""

from collections.abc import Iterable
from dataclasses import dataclass

from crawler.fetching.visits import Result, Version
from crawler.models import CrawlRun, Event, Resource
from crawler.parsing.documents import tidy
from crawler.reasons import Reason

_LEARNED = ["turn", "reason", "location", "etag", "last_modified", "size", "outline", "sha256", "original"]

Download = tuple[Resource, Result]


@dataclass(frozen=True)
class Ending:
    resource: Resource
    reason: Reason
    detail: str = ""
    version: Version | None = None
    is_news: bool = True
    """Whether the run's history should count it."""


def unchanged_reason(resource: Resource) -> Reason:
    """What was passed over last time is passed over again, and is not downloaded to find that out."""
    if resource.sha256:
        return Reason.SAME_FILE if resource.original_id else Reason.DELETED
    return Reason.UNREADABLE if resource.reason == Reason.UNREADABLE else Reason.ICON


def settle(run: CrawlRun, endings: Iterable[Ending]) -> None:
    """Take the resources out of the frontier, and count them. The caller saves the run."""
    resources, events = [], []
    for ending in endings:
        resource = ending.resource
        resource.turn, resource.reason = None, ending.reason
        if version := ending.version:
            resource.location, resource.size = version.location, version.size
            resource.etag, resource.last_modified = version.etag, version.last_modified
        resources.append(resource)
        if ending.is_news:
            events += note(run, resource, ending.reason, ending.detail)
    # An upsert, because bulk_update builds a CASE for each field of each row and is many times slower.
    Resource.objects.bulk_create(
        resources, update_conflicts=True, unique_fields=["pk"], update_fields=_LEARNED
    )
    Event.objects.bulk_create(events)


def note(run: CrawlRun, resource: Resource, reason: Reason, detail: str = "") -> list[Event]:
    """Count a URL. The routine ones get no event of their own."""
    run.counts[reason.value] = run.counts.get(reason.value, 0) + 1
    if not reason.outcome.is_listed:
        return []
    return [
        Event(run=run, url=resource.url, reason=reason, detail=tidy(detail), original_id=resource.original_id)
    ]
