"""Whether the visual indexes hold what the feature rows do, and every still is in them."""

import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import Max
from django.utils import timezone
from filelock import FileLock, Timeout
from safetensors import SafetensorError
from safetensors.numpy import load

from catalog.locks import library_lock
from catalog.models import Change
from cbird_site.preservation.findings import Finding
from cbird_site.preservation.rows import in_batches
from cbird_site.preservation.strays import names_under
from cbird_site.work import Progress
from features.extractors import Arrays, Extractor, all_extractors, indexed_extractors
from features.models import Attempt, Feature, Watermark
from features.pending import undescribed_stills
from features.video.pending import pending_videos
from search.clauses import derived_indexes
from search.indexes.files import StoredSegment, folder_of, gaps, overlap, read_chain, span_of
from search.indexes.segment import Segment
from search.indexes.table import features_of
from search.indexes.upkeep import fetch_indexes, segments_lock, writer_lock

# How long to watch for a sign that some process is working off what is pending.
WATCHING_SECONDS = 3
# What work holds on its own machine.
MACHINE_LOCKS = ("catch-up", "learning")


def check_indexes(progress: Progress) -> Iterator[Finding]:
    fetch_indexes()
    extractors = indexed_extractors()
    for done, extractor in enumerate(extractors, start=1):
        with writer_lock():
            chain, folders = read_chain(extractor), list(folder_of(extractor).glob("*"))
        for folder in folders:
            if (span := span_of(folder.name)) and not any(overlap(span, stored.span) for stored in chain):
                yield _faulty(folder, "it cannot be read")
        for stored in chain:
            yield from _check_segment(extractor, stored)
        for gap in gaps(chain):
            for feature in in_batches(features_of(extractor, *gap)):
                if _arrays(feature) is None:
                    yield _unreadable(feature)
        progress("Indexes", done, len(extractors))


def check_backlog() -> Iterator[Finding]:
    """Pending work is a difference only if nobody is doing it. The catch-up that ends a repair does it."""
    version, deadline = _version(), time.monotonic() + WATCHING_SECONDS
    while (backlog := list(_backlog())) and _version() == version and not _is_anyone_working():
        if time.monotonic() > deadline:
            yield from backlog
            return
        time.sleep(0.3)


def _backlog() -> Iterator[Finding]:
    fetch_indexes()
    if count := pending_videos().count():
        yield Finding("videos", f"{count:,} not yet cut into shots", lambda: None)
    if count := undescribed_stills(all_extractors()).count():
        look_again = Watermark.objects.all().delete
        yield Finding("features", f"they are missing for {count:,} of the stills", look_again)
    for extractor in indexed_extractors():
        if count := sum(features_of(extractor, *gap).count() for gap in gaps(read_chain(extractor))):
            yield Finding(f"the {extractor.name} index", f"it lacks {count:,} of the stills", lambda: None)


def _version() -> int | None:
    return Change.objects.aggregate(last=Max("pk"))["last"]


def _is_anyone_working() -> bool:
    try:
        for name in MACHINE_LOCKS:
            with FileLock(settings.CBIRD_HOME / f"{name}.lock", blocking=False):
                pass
        with library_lock("cutting", wait=False):
            pass
        for extractor in indexed_extractors():
            with segments_lock(folder_of(extractor), wait=False):
                pass
    except Timeout:
        return True
    return Attempt.objects.filter(claimed_until__gt=timezone.now()).exists()


def _check_segment(extractor: Extractor, stored: StoredSegment) -> Iterator[Finding]:
    segment, differing = stored.segment, 0
    places = {still: place for place, still in enumerate(segment.stills.tolist())}
    for feature in in_batches(features_of(extractor, *stored.span)):
        if (arrays := _arrays(feature)) is None:
            yield _unreadable(feature, stored.folder)
        elif feature.still_id not in places or not _equal(
            arrays, segment.arrays_at(places[feature.still_id])
        ):
            differing += 1
    if differing:
        yield _faulty(stored.folder, f"it differs from the features of {differing:,} of the stills")
        return
    for index in derived_indexes():
        if index.extractor == extractor and index.key in stored.derived:
            afresh = Segment(segment.stills, segment.arrays, segment.offsets)
            if not _equal(afresh.derived(index), segment.derived(index)):
                yield _faulty(stored.folder, f"its {index.name} index is damaged")


def _arrays(feature: Feature) -> Arrays | None:
    try:
        return load(bytes(feature.arrays))
    except SafetensorError:
        return None


def _equal(these: Arrays, those: Arrays) -> bool:
    return these.keys() == those.keys() and all(
        np.array_equal(these[name], those[name], equal_nan=True) for name in these
    )


def _faulty(folder: Path, problem: str) -> Finding:
    return Finding(f"index segment {folder.parent.name}/{folder.name}", problem, partial(_discard, folder))


def _unreadable(feature: Feature, segment: Path | None = None) -> Finding:
    def repair() -> None:
        Feature.objects.filter(pk=feature.pk).delete()
        if segment:  # or else the still would be in the index twice once it is described again
            _discard(segment)

    return Finding(f"feature {feature}", "it cannot be read", repair)


def _discard(folder: Path) -> None:
    with writer_lock(), segments_lock(folder.parent):
        shutil.rmtree(folder, ignore_errors=True)
        for name in list(names_under(f"indexes/{folder.parent.name}")):  # its copy in a bucket
            if name.rpartition("/")[2].startswith(f"{folder.name}."):
                default_storage.delete(name)
