"""Noting what has gone from a site. The items themselves stay."""

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from more_itertools import chunked

from crawler.fetching.visits import Kind
from crawler.frontier import BATCH
from crawler.history import Ending, settle
from crawler.models import CrawlRun, Resource, RunState, Sighting
from crawler.reasons import Outcome, Reason

_CERTAIN = (Reason.PARSED, Reason.SAME_PAGE, Reason.NOT_FOUND)
"""What these say of a document is the truth about the site, and not passing trouble."""


def note_absences(run: CrawlRun) -> None:
    """A run that missed part of the site judges only the pages that it reached."""
    resources = Resource.objects.filter(source=run.source_id)
    documents = resources.filter(kind__in=[Kind.PAGE, Kind.INDEX])
    reached = documents.filter(run_id=run.pk, turn=None)
    lost_a_page = reached.exclude(reason__in=_CERTAIN).exclude(location="").exists()
    is_whole = run.state == RunState.FINISHED and not run.limit and not lost_a_page
    judged = documents if is_whole else reached.filter(reason__in=_CERTAIN)

    unseen = Sighting.objects.filter(document__in=judged, is_listed=True, last_seen__lt=run.started)
    # If such a page comes back, it must be read afresh rather than found unchanged.
    missing = documents.filter(pk__in=unseen.values("document")).exclude(run_id=run.pk, reason=Reason.PARSED)
    missing.update(etag="", last_modified="")
    unseen.update(is_listed=False)

    shown = Sighting.objects.filter(file=OuterRef("pk"), is_listed=True)
    gone = resources.filter(~Exists(shown), original__isnull=False).exclude(reason__startswith=Outcome.GONE)
    for ids in chunked(list(gone.values_list("pk", flat=True)), BATCH):
        settle(run, (Ending(file, Reason.UNLISTED) for file in resources.filter(pk__in=ids)))

    sightings = Sighting.objects.filter(file__source=run.source_id)
    absent = Q(is_listed=False) | Q(file__reason=Reason.REMOVED)
    sightings.filter(absent, gone=None).update(gone=timezone.now())
    back = sightings.filter(~absent, gone__isnull=False).exclude(file__reason__startswith=Outcome.FAILED)
    back.update(gone=None)
