"""Keep the stored segments in step with the features: seal what is new, merge what is small."""

import shutil

import numpy as np
from django.conf import settings
from filelock import FileLock

from catalog.locks import library_lock
from features.extractors import Extractor, indexed_extractors
from features.models import Feature
from search.clauses import derived_indexes
from search.indexes import files, sharing
from search.indexes.segment import DerivedIndex, Segment
from search.indexes.table import read_features

SEALED_AT_ONCE = 2000
# A segment absorbs its successor until it is GROWTH times as large, so each row is rewritten only a few times.
GROWTH = 4
SMALL_BYTES = 2**20
LARGEST_BYTES = 256 * 2**20


def update_indexes() -> None:
    """Afterwards every feature is in a stored segment. Missing and damaged segments are made again."""
    with library_lock("indexes"), writer_lock():
        extractors, indexes = indexed_extractors(), derived_indexes()
        for extractor in extractors:
            with files.mending(extractor):
                if settings.CBIRD_BUCKET:
                    sharing.fetch(extractor)
                written = _update(extractor, [index for index in indexes if index.extractor == extractor])
            if settings.CBIRD_BUCKET:
                sharing.publish(extractor, written)
        current = {files.folder_of(extractor) for extractor in extractors}
        for folder in settings.CBIRD_INDEXES.iterdir():
            if folder.is_dir() and folder not in current:
                shutil.rmtree(folder)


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


def _update(extractor: Extractor, indexes: list[DerivedIndex]) -> set[str]:
    """Returns the names of the segments that it wrote."""
    keys, found = {index.key for index in indexes}, files.read_chain(extractor)
    chain = [
        stored
        if stored.derived == keys
        else files.write(extractor, stored.after, stored.last, stored.segment, indexes)
        for stored in found
    ]
    while True:
        after = chain[-1].last if chain else 0
        segment, last = read_features(extractor, after, SEALED_AT_ONCE)
        if segment is None:
            break
        parts, size = [segment], segment.nbytes
        while chain and _should_merge(chain[-1].segment.nbytes, size):
            absorbed = chain.pop()
            parts.insert(0, _without_deleted(extractor, absorbed))
            after, size = absorbed.after, size + absorbed.segment.nbytes
        chain.append(files.write(extractor, after, last, Segment.joined(parts), indexes))
    files.keep_only(extractor, chain)
    return {stored.folder.name for stored in chain} - {
        stored.folder.name for stored in found if stored.derived == keys
    }


def _should_merge(older: int, newer: int) -> bool:
    return older < max(GROWTH * newer, SMALL_BYTES) and older + newer <= LARGEST_BYTES


def _without_deleted(extractor: Extractor, stored: files.StoredSegment) -> Segment:
    rows = Feature.objects.filter(
        extractor=extractor.name, version=extractor.version, pk__gt=stored.after, pk__lte=stored.last
    )
    return stored.segment.keeping(np.isin(stored.segment.stills, list(rows.values_list("still", flat=True))))
