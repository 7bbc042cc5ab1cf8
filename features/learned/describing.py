"""Give stills their learned features. This runs beside the other extractors, so that they never wait for it."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.db.models import QuerySet
from more_itertools import chunked

from catalog.models import Still
from catalog.outages import outage_behind
from features.describing import Description, packed, store
from features.extractors.learned import EXTRACTOR, describe_batch
from features.learned import client
from features.models import Attempt
from features.pending import Job, claim_all, pending_stills, raise_watermark
from features.pictures import stored_picture

BATCH = 8


def unlearned_stills() -> QuerySet[Still]:
    """Those that lack the learned features, less any that the other extractors are at or have failed on."""
    others = Attempt.objects.exclude(extractors__startswith=f"{EXTRACTOR.name}:")
    return pending_stills([EXTRACTOR]).exclude(pk__in=others.values("still"))


def learn_pending(workers: int, progress: Callable[[int, int], None]) -> None:
    """Return when no still lacks its learned features. Raises Unavailable, which counts against no picture.

    The newest come first, so that what is added during a long filling in is soon found.
    """
    done = 0
    with ThreadPoolExecutor(workers) as pool:
        while ids := list(unlearned_stills().order_by("-pk").values_list("pk", flat=True)):
            total = done + len(ids)
            progress(done, total)
            if trouble := client.trouble():
                raise trouble
            newest = _newest_still()
            for turn in chunked(ids, workers * BATCH):
                batches = list(chunked(claim_all(turn, [EXTRACTOR]), BATCH))
                for jobs, descriptions in zip(batches, pool.map(_describe, batches), strict=True):
                    for job, description in zip(jobs, descriptions, strict=True):
                        store(job, description)
                    done += len(jobs)
                    progress(done, total)
                if _newest_still() != newest:
                    break
            else:
                time.sleep(0.2)  # what is left is in another process's hands
    raise_watermark([EXTRACTOR])


def _newest_still() -> int | None:
    return Still.objects.order_by("-pk").values_list("pk", flat=True).first()


def _describe(jobs: list[Job]) -> list[Description]:
    pictures, descriptions = {}, {}
    for job in jobs:
        try:
            pictures[job] = stored_picture(job.key, job.width, job.height)
        except Exception as error:
            if outage := outage_behind(error):
                raise outage from error
            descriptions[job] = Description(
                {}, f"its preview cannot be read ({type(error).__name__}: {error})"
            )
    described = describe_batch(list(pictures.values())) if pictures else []
    for job, arrays in zip(pictures, described, strict=True):
        descriptions[job] = Description({EXTRACTOR.name: packed(arrays)})
    return [descriptions[job] for job in jobs]
