"""The indexes of the search for objects and copies: an inverted file of keypoints, and an R*-tree of locale colors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from features.extractors import Arrays
from features.extractors.objects import EXTRACTOR
from features.vision.objects.inverted_file import InvertedFile, Shelf, file_keypoints
from features.vision.objects.screening import ColorTree, file_locales
from search.indexes.segment import DerivedIndex, Segment

FEW = 1000  # allowed pictures: filing them afresh is quicker than passing over a large library's others


def _file_keypoints(segment: Segment, allowed: np.ndarray | None = None) -> Arrays:
    pictures = np.arange(len(segment)) if allowed is None else np.flatnonzero(allowed)
    filed = file_keypoints(segment.arrays["words"], segment.offsets["words"], pictures)
    for rows in filed.values():
        rows.flags.writeable = False  # like stored ones, so that Numba compiles one kernel for both
    return filed


def _file_locales(segment: Segment) -> Arrays:
    return file_locales(segment.arrays["colors"], segment.offsets["colors"])


KEYPOINTS = DerivedIndex(EXTRACTOR, "keypoints", 1, _file_keypoints)
LOCALES = DerivedIndex(EXTRACTOR, "locales", 1, _file_locales)


class StoredHoldings:
    """The pictures of one or more segments, numbered in order. `allowed` tells which of them may be found."""

    def __init__(self, segments: Sequence[Segment], allowed: np.ndarray) -> None:
        self._segments, self.allowed = segments, allowed
        self._firsts = np.cumsum([0, *map(len, segments)])

    @cached_property
    def index(self) -> InvertedFile:
        few = self.allowed.sum() <= min(FEW, len(self.allowed) / 8)
        shelves = []
        for segment, allowed in zip(self._segments, np.split(self.allowed, self._firsts[1:-1]), strict=True):
            filed = _file_keypoints(segment, allowed) if few else segment.derived(KEYPOINTS)
            arrays = segment.arrays["frames"], segment.arrays["signatures"]
            shelves.append(Shelf(segment.offsets["frames"], *arrays, allowed=allowed, **filed))
        return InvertedFile(shelves)

    @cached_property
    def fingerprints(self) -> np.ndarray:
        return np.concatenate([segment.arrays["fingerprint"] for segment in self._segments])

    def arrays(self, picture: int) -> Arrays:
        number = int(self._firsts.searchsorted(picture, side="right")) - 1
        return self._segments[number].arrays_at(picture - self._firsts[number])

    def nearness(self, color: np.ndarray, reach: float) -> np.ndarray:
        return np.concatenate([_tree(each).nearness(color, reach, len(each)) for each in self._segments])


def _tree(segment: Segment) -> ColorTree:
    return segment.cached(LOCALES, lambda: ColorTree(**segment.derived(LOCALES)))
