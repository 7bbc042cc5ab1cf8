"""Noting what has gone from a site. The items themselves stay."""

from django.db.models import Exists, OuterRef
from django.utils import timezone
from more_itertools import chunked

from crawler.fetching.visits import Kind
from crawler.frontier import BATCH
from crawler.history import Ending, settle
from crawler.models import CrawlRun, Resource, RunState, Sighting
from crawler.reasons import Reason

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

    unseen = Sighting.objects.filter(document__in=judged, gone=None, last_seen__lt=run.started)
    # If such a page comes back, it must be read afresh rather than found unchanged.
    missing = documents.filter(pk__in=unseen.values("document")).exclude(run_id=run.pk, reason=Reason.PARSED)
    missing.update(etag="", last_modified="")
    unseen.update(gone=timezone.now())

    shown = Sighting.objects.filter(file=OuterRef("pk"), gone=None)
    gone = resources.filter(~Exists(shown), original__isnull=False).exclude(reason__startswith="gone.")
    for ids in chunked(list(gone.values_list("pk", flat=True)), BATCH):
        settle(run, (Ending(file, Reason.UNLISTED) for file in resources.filter(pk__in=ids)))
