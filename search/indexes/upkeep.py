"""Keep the stored segments in step with the features: seal what is new, merge what is small."""

import shutil

import numpy as np
from django.conf import settings
from filelock import FileLock

from features.extractors import Extractor, all_extractors
from features.models import Feature
from search.clauses import derived_indexes
from search.indexes import files
from search.indexes.segment import DerivedIndex, Segment
from search.indexes.table import read_features

SEALED_AT_ONCE = 2000
# A segment absorbs its successor until it is GROWTH times as large, so each row is rewritten only a few times.
GROWTH = 4
SMALL_BYTES = 8 * 2**20
LARGEST_BYTES = 256 * 2**20


def update_indexes() -> None:
    """Afterwards every feature is in a stored segment. Missing and damaged segments are made again."""
    settings.CBIRD_INDEXES.mkdir(exist_ok=True)
    with FileLock(settings.CBIRD_INDEXES / "writer.lock"):
        extractors, indexes = all_extractors(), derived_indexes()
        for extractor in extractors:
            _update(extractor, [index for index in indexes if index.extractor == extractor])
        current = {files.folder_of(extractor) for extractor in extractors}
        for folder in settings.CBIRD_INDEXES.iterdir():
            if folder.is_dir() and folder not in current:
                shutil.rmtree(folder)


def _update(extractor: Extractor, indexes: list[DerivedIndex]) -> None:
    keys = {index.key for index in indexes}
    chain = [
        stored
        if stored.derived == keys
        else files.write(extractor, stored.after, stored.last, stored.segment, indexes)
        for stored in files.read_chain(extractor)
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
    # Processes that have these mapped can go on reading them.
    for folder in set(files.folder_of(extractor).glob("*")) - {stored.folder for stored in chain}:
        shutil.rmtree(folder)


def _should_merge(older: int, newer: int) -> bool:
    return older < max(GROWTH * newer, SMALL_BYTES) and older + newer <= LARGEST_BYTES


def _without_deleted(extractor: Extractor, stored: files.StoredSegment) -> Segment:
    rows = Feature.objects.filter(
        extractor=extractor.name, version=extractor.version, pk__gt=stored.after, pk__lte=stored.last
    )
    return stored.segment.keeping(np.isin(stored.segment.stills, list(rows.values_list("still", flat=True))))
