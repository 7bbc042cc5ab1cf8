"""Keep the stored segments in step with the features: seal what is new, merge what is small."""

import shutil
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import numpy as np
from django.conf import settings
from filelock import FileLock

from catalog.locks import Timeout, library_lock
from features.extractors import Extractor, indexed_extractors
from search.clauses import derived_indexes
from search.indexes import files, sharing
from search.indexes.segment import DerivedIndex, Segment
from search.indexes.table import features_of, read_features

SEALED_AT_ONCE = 2000
# A segment absorbs its successor until it is GROWTH times as large, so each row is rewritten only a few times.
GROWTH = 4
SMALL_BYTES = 2**20
LARGEST_BYTES = 256 * 2**20


def update_indexes() -> None:
    """Afterwards every feature is in a stored segment. Missing and damaged segments are made again."""
    with writer_lock():
        extractors = indexed_extractors()
        done = _take_a_share(extractors, least=1) if settings.CBIRD_BUCKET else []
        for extractor in extractors:
            if extractor not in done:
                _bring_up_to_date(extractor, wait=True)
        current = {files.folder_of(extractor) for extractor in extractors}
        for folder in settings.CBIRD_INDEXES.iterdir():
            if folder.is_dir() and folder not in current:
                shutil.rmtree(folder)
        if settings.CBIRD_BUCKET:
            sharing.delete_older_versions(extractors)


def seal(least: int) -> None:
    """In mid-work: update the indexes that lack so many features, and wait for no other machine."""
    with writer_lock():
        _take_a_share(indexed_extractors(), least)


def segments_lock(folder: Path, wait: bool = True) -> AbstractContextManager[None]:
    """Over one extractor's segments, on all machines. It is taken after `writer_lock`."""
    return library_lock(f"index-{folder.name}", wait)


def fetch_indexes() -> None:
    """Bring this machine's segments up to those that a worker has published, if they are shared."""
    if settings.CBIRD_BUCKET:
        with writer_lock():
            for extractor in indexed_extractors():
                with files.mending(extractor):
                    sharing.fetch(extractor)


def writer_lock() -> FileLock:
    """While it is held, no segment on this machine comes or goes."""
    return FileLock(settings.CBIRD_INDEXES / "writer.lock")


def _take_a_share(extractors: list[Extractor], least: int) -> list[Extractor]:
    """Update those that lag and that no other machine is at, so that machines divide them. Returns them."""
    done = []
    for extractor in extractors:
        if features_of(extractor, _last_sealed(extractor))[least - 1 :].exists():
            with suppress(Timeout):
                _bring_up_to_date(extractor, wait=False)
                done.append(extractor)
    return done


def _last_sealed(extractor: Extractor) -> int:
    if settings.CBIRD_BUCKET:
        return sharing.last_published(extractor)
    return max((stored.last for stored in files.read_chain(extractor)), default=0)


def _bring_up_to_date(extractor: Extractor, wait: bool) -> None:
    with segments_lock(files.folder_of(extractor), wait):
        with files.mending(extractor):
            if settings.CBIRD_BUCKET:
                sharing.fetch(extractor)
            written = _update(extractor, [each for each in derived_indexes() if each.extractor == extractor])
        if settings.CBIRD_BUCKET:
            sharing.publish(extractor, written)


def _update(extractor: Extractor, indexes: list[DerivedIndex]) -> set[str]:
    """Returns the names of the segments that it wrote."""
    keys, found = {index.key for index in indexes}, files.read_chain(extractor)
    chain = [
        stored
        if stored.derived == keys
        else files.write(extractor, stored.after, stored.last, stored.segment, indexes)
        for stored in found
    ]
    *inner, (newest, _) = files.gaps(chain)
    mended = [stored for gap in inner for stored in _extended([], extractor, indexes, *gap)]
    # Only the segments since the last gap may be merged with what is new, or the gap's would be in two.
    start = max((last or 0 for _, last in inner), default=0)
    chain = [
        *mended,
        *(stored for stored in chain if stored.after < start),
        *_extended([stored for stored in chain if stored.after >= start], extractor, indexes, newest),
    ]
    files.keep_only(extractor, chain)
    return {stored.folder.name for stored in chain} - {
        stored.folder.name for stored in found if stored.derived == keys
    }


def _extended(
    chain: list[files.StoredSegment],
    extractor: Extractor,
    indexes: list[DerivedIndex],
    after: int,
    end: int | None = None,
) -> list[files.StoredSegment]:
    """An unbroken chain that ends at `after`, with the features from there up to `end` written and merged in."""
    while True:
        segment, last = read_features(features_of(extractor, after, end), SEALED_AT_ONCE)
        if segment is None:
            return chain
        parts, size = [segment], segment.nbytes
        while chain and _should_merge(chain[-1].segment.nbytes, size):
            absorbed = chain.pop()
            parts.insert(0, _without_deleted(extractor, absorbed))
            after, size = absorbed.after, size + absorbed.segment.nbytes
        chain.append(files.write(extractor, after, last, Segment.joined(parts), indexes))
        after = last


def _should_merge(older: int, newer: int) -> bool:
    return older < max(GROWTH * newer, SMALL_BYTES) and older + newer <= LARGEST_BYTES


def _without_deleted(extractor: Extractor, stored: files.StoredSegment) -> Segment:
    rows = features_of(extractor, *stored.span)
    return stored.segment.keeping(np.isin(stored.segment.stills, list(rows.values_list("still", flat=True))))
