"""The pre-processor: run the extractors on every still that lacks them."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from safetensors.numpy import save

from catalog.errors import Unreadable
from catalog.models import Change, Still
from catalog.outages import outage_behind
from catalog.processes import run_apart
from features.extractors import Arrays, all_extractors, indexed_extractors
from features.models import Attempt, Feature
from features.pending import Job, claim_in_turn, pending_stills, raise_watermark
from features.pictures import stored_picture
from features.video.pooling import Clip, clip_of, pool
from features.vision.picture import Picture

DESCRIBING_SECONDS = 600
# A shot is given this many times its own length on top.
SLOWEST_POOLING = 20
WATERMARK_EVERY = 500


@dataclass(frozen=True)
class Task:
    """A claimed still, and the frames that it stands for if it leads a shot."""

    job: Job
    clip: Clip | None


@dataclass(frozen=True)
class Description:
    """Each extractor's stored form, and why any that failed did."""

    arrays: dict[str, bytes]
    cause: str = ""


def describe_pending(workers: int, progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Return when every still that was pending is described, by this process or another, or set aside."""
    extractors = all_extractors()
    raise_watermark(extractors)
    ids = list(pending_stills(extractors).order_by("pk").values_list("pk", flat=True))
    if not (total := len(ids)):
        return
    progress(0, total)
    warm_up()
    default_storage.exists("renditions")  # so that forks find a bucket's client loaded
    while ids:
        for stored, passed in enumerate(_describe_once(ids, workers), start=1):
            progress(total - len(ids) + passed, total)
            if stored % WATERMARK_EVERY == 0:
                raise_watermark(extractors)
        raise_watermark(extractors)
        # What is left has failed and earns another try, or is in another process's hands.
        left = pending_stills(extractors).filter(pk__range=(ids[0], ids[-1])).order_by("pk")
        ids = list(left.values_list("pk", flat=True))
        total = max(total, len(ids))
        progress(total - len(ids), total)
        if ids:
            time.sleep(0.1)


def _describe_once(ids: list[int], workers: int) -> Iterator[int]:
    """Try each still that no other process has. After each, tells how many are done or in other hands."""
    extractors, elsewhere = all_extractors(), 0
    of_shots = pending_stills(extractors).filter(position=0, item__shot_duration__isnull=False)
    shots = dict(of_shots.values_list("pk", "item__shot_duration"))
    timeout = DESCRIBING_SECONDS + SLOWEST_POOLING * max(filter(None, shots.values()), default=0)

    def tasks() -> Iterator[Task]:
        nonlocal elsewhere
        for taken, (before, job) in enumerate(claim_in_turn(ids, extractors)):
            elsewhere = before - taken
            yield Task(job, clip_of(job.still_id) if job.still_id in shots else None)

    for done, (task, outcome) in enumerate(run_apart(describe, tasks(), workers, timeout), start=1):
        store(task.job, _salvaged(task, outcome, timeout) if isinstance(outcome, Unreadable) else outcome)
        yield done + elsewhere


def _salvaged(task: Task, failure: Unreadable, timeout: float) -> Description:
    """On the last try each extractor gets a turn of its own, so that one that crashes costs only its own features."""
    if not task.job.is_last_try:
        return Description({}, str(failure))
    turns = [replace(task, job=replace(task.job, extractors=(name,))) for name in task.job.extractors]
    arrays, causes = {}, []
    for turn, outcome in run_apart(describe, turns, 1, timeout):
        if isinstance(outcome, Unreadable):
            causes.append(f"the {turn.job.extractors[0]} extractor failed ({outcome})")
        else:
            arrays.update(outcome.arrays)
            causes.append(outcome.cause)
    # If all failed alike, the fault is the picture's.
    return Description(arrays, "; ".join(filter(None, causes)) if arrays else str(failure))


@cache
def warm_up() -> None:
    """Compile or load the extractors' kernels once, so that forked workers need not each do it."""
    blocks = np.random.default_rng(0).integers(0, 256, (8, 8, 3), dtype=np.uint8)
    picture = Picture(blocks.repeat(20, axis=0).repeat(20, axis=1))
    for extractor in all_extractors():
        with suppress(Exception):  # it is met again for each still, and recorded there
            extractor.describe(picture)


def describe(task: Task) -> Description:
    """Decode a still once for all the extractors that it lacks. One that fails does not stop the others."""
    job = task.job
    picture = stored_picture(job.key, job.width, job.height)
    poolings = {
        each.name: each.pooling for each in all_extractors() if each.pooling and each.name in job.extractors
    }
    pooled = pool(task.clip, poolings) if task.clip and poolings else {}
    stored, causes = {}, []
    for extractor in all_extractors():
        if extractor.name in job.extractors:
            try:
                arrays = pooled.get(extractor.name) or extractor.describe(picture)
                stored[extractor.name] = packed(arrays)
            except Exception as error:
                if outage_behind(error):
                    raise
                causes.append(f"the {extractor.name} extractor failed ({type(error).__name__}: {error})")
    return Description(stored, "; ".join(causes))


def packed(arrays: Arrays) -> bytes:
    return save({name: np.ascontiguousarray(each) for name, each in arrays.items()})


@transaction.atomic
def store(job: Job, description: Description) -> None:
    if not Still.objects.filter(pk=job.still_id).exists():
        return
    versions = {extractor.name: extractor.version for extractor in indexed_extractors()}
    held = Feature.objects.filter(still=job.still_id).values_list("pk", "extractor", "version")
    outdated = [pk for pk, name, version in held if name in description.arrays and version != versions[name]]
    if outdated:
        Feature.objects.filter(pk__in=outdated).delete()
    Feature.objects.bulk_create(
        [
            Feature(still_id=job.still_id, extractor=name, version=versions[name], arrays=arrays)
            for name, arrays in description.arrays.items()
        ],
        ignore_conflicts=True,
    )
    attempt = Attempt.objects.filter(still=job.still_id)
    if description.cause:
        attempt.update(tries=F("tries") + 1, cause=description.cause, claimed_until=timezone.now())
    else:
        attempt.delete()
    Change.log([job.item_id])
