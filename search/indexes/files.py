"""Segments on disk, memory-mapped so that all processes share them.

Each is a folder, EXTRACTOR-VERSION/AFTER-LAST, that holds the features whose row ids lie above AFTER and up
to LAST. A folder appears whole or not at all, and can always be made again from the database.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.conf import settings

from features.extractors import Arrays, Extractor
from search.indexes.segment import DerivedIndex, Segment


@dataclass(frozen=True)
class StoredSegment:
    after: int
    last: int
    folder: Path
    segment: Segment
    derived: frozenset[str]


def folder_of(extractor: Extractor) -> Path:
    return settings.CBIRD_INDEXES / f"{extractor.name}-{extractor.version}"


def read_chain(extractor: Extractor, known: Iterable[StoredSegment] = ()) -> list[StoredSegment]:
    """The segments that cover the features from the first on, up to any that is missing or damaged."""
    opened = {stored.folder: stored for stored in known}
    spans = sorted(
        (int(found[1]), -int(found[2]), folder)
        for folder in folder_of(extractor).glob("*")
        if (found := re.fullmatch(r"(\d+)-(\d+)", folder.name))
    )
    chain: list[StoredSegment] = []
    for after, negated_last, folder in spans:  # of those that start together, the widest comes first
        if after == (chain[-1].last if chain else 0):
            try:
                chain.append(opened.get(folder) or _read(folder, after, -negated_last))
            except (OSError, ValueError, EOFError, KeyError):
                continue
    return chain


def write(
    extractor: Extractor, after: int, last: int, segment: Segment, indexes: Iterable[DerivedIndex]
) -> StoredSegment:
    groups = {
        "stills": {"ids": segment.stills},
        "arrays": segment.arrays,
        "offsets": segment.offsets,
        **{index.key: segment.derived(index) for index in indexes},
    }
    folder = folder_of(extractor) / f"{after}-{last}"
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    for group, arrays in groups.items():
        for name, rows in arrays.items():
            with (partial / f"{group}.{name}.npy").open("wb") as file:
                np.save(file, np.ascontiguousarray(rows))
                file.flush()
                os.fsync(file.fileno())
    (partial / "contents.json").write_text(
        json.dumps({group: list(arrays) for group, arrays in groups.items()})
    )
    shutil.rmtree(folder, ignore_errors=True)
    partial.rename(folder)
    return _read(folder, after, last)


def keep_only(extractor: Extractor, chain: Iterable[StoredSegment]) -> None:
    """Processes that have the others mapped can go on reading them."""
    for folder in set(folder_of(extractor).glob("*")) - {stored.folder for stored in chain}:
        shutil.rmtree(folder)


def _read(folder: Path, after: int, last: int) -> StoredSegment:
    groups: dict[str, Arrays] = {
        group: {name: np.asarray(np.load(folder / f"{group}.{name}.npy", mmap_mode="r")) for name in names}
        for group, names in json.loads((folder / "contents.json").read_text()).items()
    }
    segment = Segment(groups.pop("stills")["ids"], groups.pop("arrays"), groups.pop("offsets"), groups)
    return StoredSegment(after, last, folder, segment, frozenset(groups))
