"""Segments on disk, memory-mapped so that all processes share them.

Each is a folder, EXTRACTOR-VERSION/AFTER-LAST, that holds the features whose row ids lie above AFTER and up
to LAST. A folder appears whole or not at all, and can always be made again from the database.
Its contents.json holds each file's checksum, and was last touched when they were found to agree. So a reader
needs to read only a segment that has been written to since, and the writer reads each of them once a day.
"""

import errno
import json
import logging
import math
import os
import re
import shutil
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from django.conf import settings
from django.db import connection

from catalog.models import Change
from catalog.storage import make_durable
from features.extractors import Arrays, Extractor
from search.indexes.segment import DerivedIndex, Segment

CONTENTS = "contents.json"
RECHECK_SECONDS = 24 * 3600
# What a segment can raise if its files are missing or damaged.
_DAMAGE = (FileNotFoundError, ValueError, EOFError, KeyError)

Gap = tuple[int, int | None]
"""The row ids above the first number, up to the second if there is one."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredSegment:
    """`changed` is when its files last were, which tells it from a later segment of the same name."""

    after: int
    last: int
    folder: Path
    segment: Segment
    derived: frozenset[str]
    changed: int

    @property
    def span(self) -> tuple[int, int]:
        return self.after, self.last


def folder_of(extractor: Extractor) -> Path:
    return settings.CBIRD_INDEXES / f"{extractor.name}-{extractor.version}"


def read_chain(extractor: Extractor, known: Iterable[StoredSegment] = ()) -> list[StoredSegment]:
    """The sound segments, in order, and none overlapping. One that is missing or damaged leaves a gap."""
    opened = {stored.folder: stored for stored in known}
    chain: list[StoredSegment] = []
    for after, last, folder in _spans(extractor):
        if after >= (chain[-1].last if chain else 0):
            with suppress(OSError, *_DAMAGE):
                chain.append(_read(folder, after, last, opened.get(folder)))
    return chain


def gaps(chain: Sequence[StoredSegment]) -> list[Gap]:
    """What lies before each segment and after the last, if anything can."""
    afters, lasts = [0, *(each.last for each in chain)], [*(each.after for each in chain), None]
    return [(after, last) for after, last in zip(afters, lasts, strict=True) if after != last]


def span_of(name: str) -> tuple[int, int] | None:
    """The AFTER and LAST that a segment's name gives."""
    return (int(found[1]), int(found[2])) if (found := re.fullmatch(r"(\d+)-(\d+)", name)) else None


def overlap(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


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
    with new_folder(folder) as partial:
        for group, arrays in groups.items():
            for name, rows in arrays.items():
                with (partial / f"{group}.{name}.npy").open("wb") as file:
                    # Given a real file, NumPy reports a full disk with no error number.
                    np.save(SimpleNamespace(write=file.write), np.ascontiguousarray(rows))
        contents = {group: list(arrays) for group, arrays in groups.items()}
        checksums = {path.name: _checksum(path) for path in partial.iterdir()}
        (partial / CONTENTS).write_text(json.dumps({**contents, "checksums": checksums}))
        # If a power cut took back the last commits, their ids would be given to other features.
        with suppress(FileNotFoundError):
            make_durable(Path(f"{connection.settings_dict['NAME']}-wal"))
    return _read(folder, after, last)


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A folder to fill, which then takes this one's place."""
    partial = folder.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    try:
        partial.mkdir(parents=True)
        yield partial
        for path in (*partial.iterdir(), partial):
            make_durable(path)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


@contextmanager
def mending(extractor: Extractor) -> Iterator[None]:
    """For the folder's writer: delete the damaged segments, for it to replace. Searches follow both steps."""
    damaged = [folder for _after, _last, folder in _spans(extractor) if not is_sound(folder, RECHECK_SECONDS)]
    for folder in damaged:
        logger.warning("The index segment %s is damaged, and is being made again.", folder)
        shutil.rmtree(folder)
    if damaged:
        _announce()
    yield
    if damaged:
        _announce()


def is_sound(folder: Path, trusted_seconds: float) -> bool:
    """Whether its files have their checksums. An earlier check is trusted for that long, if they are untouched."""
    try:
        _check(folder, trusted_seconds)
    except _DAMAGE:
        return False
    except OSError as error:
        if error.errno != errno.EIO:
            raise
        return False
    return True


def keep_only(extractor: Extractor, chain: Iterable[StoredSegment]) -> None:
    """Processes that have the others mapped can go on reading them."""
    for folder in set(folder_of(extractor).glob("*")) - {stored.folder for stored in chain}:
        shutil.rmtree(folder)


def _spans(extractor: Extractor) -> list[tuple[int, int, Path]]:
    """In order. Of those that start together, the widest comes first."""
    spans = [(*span, folder) for folder in folder_of(extractor).glob("*") if (span := span_of(folder.name))]
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def _read(folder: Path, after: int, last: int, known: StoredSegment | None = None) -> StoredSegment:
    names, changed = _check(folder)
    if known and known.changed == changed:
        return known
    groups: dict[str, Arrays] = {
        group: {name: np.asarray(np.load(folder / f"{group}.{name}.npy", mmap_mode="r")) for name in arrays}
        for group, arrays in names.items()
    }
    segment = Segment(groups.pop("stills")["ids"], groups.pop("arrays"), groups.pop("offsets"), groups)
    return StoredSegment(after, last, folder, segment, frozenset(groups), changed)


def _check(folder: Path, trusted_seconds: float = math.inf) -> tuple[dict[str, list[str]], int]:
    """The names of each group's arrays, and when their files last changed. Raises if one is damaged."""
    contents = folder / CONTENTS
    names, checked = json.loads(contents.read_text()), contents.stat().st_mtime_ns
    checksums = names.pop("checksums")
    files = [folder / f"{group}.{name}.npy" for group, arrays in names.items() for name in arrays]
    changed = max(path.stat().st_ctime_ns for path in files)
    if changed >= checked or time.time() - checked / 1e9 >= trusted_seconds:
        if any(_checksum(folder / name) != checksum for name, checksum in checksums.items()):
            raise ValueError(f"{folder} differs from its checksums")
        os.utime(contents)
    return names, changed


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _announce() -> None:
    """Running servers look at the segments again only after a change."""
    Change.log(Change.objects.values_list("item_id", flat=True)[:1])
