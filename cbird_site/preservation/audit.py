"""Check everything, repair what can be, and keep the result."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone

from catalog.errors import Unreadable
from catalog.locks import library_lock
from catalog.models import Change, Item, Original
from catalog.models.audits import Audit
from cbird_site.preservation import fixity, indexes, renditions, rows, strays
from cbird_site.preservation.findings import Finding
from cbird_site.work import Progress, catch_up

REPORTED_LINES = 1000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    originals: int
    remaining: list[Finding]
    repaired: list[Finding] = field(default_factory=list)

    def lines(self) -> list[str]:
        return [*map(str, self.remaining), *(f"Repaired {finding}" for finding in self.repaired)]


def verify(workers: int, repair: bool = False, progress: Progress = lambda step, done, total: None) -> Report:
    """Safe on a live library. Without `repair`, it changes nothing but the list of audits."""
    try:
        if damage := list(rows.check_database()):  # nothing that is read from it could be trusted
            return _kept(Report(0, damage))
        report = Report(Original.objects.count(), list(_findings(workers, progress)))
        return _kept(_repaired(report, workers, progress) if repair and report.remaining else report)
    except DatabaseError as error:
        return Report(0, [Finding("the database", f"it cannot be used ({error})")])


def verify_when_due() -> None:
    """The scheduled task. The first check comes one period after the first item."""
    with library_lock("verify"):
        last = Audit.objects.values_list("time", flat=True).first()
        last = last or Item.objects.order_by("pk").values_list("added", flat=True).first()
        if (
            settings.CBIRD_VERIFY_DAYS
            and last
            and timezone.now() - last > timedelta(settings.CBIRD_VERIFY_DAYS)
        ):
            verify_unattended()


def verify_unattended() -> None:
    if remaining := verify(workers=1, repair=True).remaining:
        logger.error(
            "The integrity check left %d differences. The first is: %s", len(remaining), remaining[0]
        )


def _findings(workers: int, progress: Progress) -> Iterator[Finding]:
    """In the order of repair: an original comes before what is made from it."""
    yield from fixity.check_originals(workers, progress)
    yield from renditions.check_renditions(workers, progress)
    yield from renditions.check_playables()
    yield from strays.check_strays()
    if broken := list(rows.check_word_index()):  # then no text can be written, even on trial
        yield from broken
    yield from rows.check_items()
    if not broken:
        yield from rows.check_records()
    yield from indexes.check_indexes(progress)
    yield from indexes.check_backlog()


def _repaired(report: Report, workers: int, progress: Progress) -> Report:
    """A repair counts only if a second check no longer finds the fault."""
    causes = {}
    for finding in report.remaining:
        try:
            if finding.repair:
                finding.repair()
        except (Unreadable, OSError) as error:
            causes[str(finding)] = str(error)
    catch_up(workers, progress)
    # Running servers look at the indexes again only after a change.
    Change.log(Item.objects.values_list("pk", flat=True)[:1])
    again = {str(finding): finding for finding in _findings(workers, progress)}
    remaining = [
        replace(finding, problem=f"{finding.problem}; {causes[text]}") if text in causes else finding
        for text, finding in again.items()
    ]
    return Report(report.originals, remaining, [each for each in report.remaining if str(each) not in again])


def _kept(report: Report) -> Report:
    Audit.objects.create(
        originals=report.originals,
        repaired=len(report.repaired),
        remaining=len(report.remaining),
        report="\n".join(report.lines()[:REPORTED_LINES]),
    )
    return report
