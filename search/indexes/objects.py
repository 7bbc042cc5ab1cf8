"""The indexes of the search for objects and copies: an inverted file of keypoints, and an R*-tree of locale colors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from features.extractors import Arrays
from features.extractors.objects import EXTRACTOR
from features.vision.objects.inverted_file import InvertedFile, Shelf, postings, word_starts
from features.vision.objects.screening import ColorTree, file_locales
from search.indexes.segment import DerivedIndex, Segment


def _file_keypoints(segment: Segment) -> Arrays:
    words = segment.arrays["words"]
    return {"postings": postings(words, segment.offsets["words"]), "word_starts": word_starts(words)}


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
        return InvertedFile(
            [
                Shelf(
                    segment.offsets["frames"],
                    segment.arrays["frames"],
                    segment.arrays["signatures"],
                    allowed=self.allowed[first : first + len(segment)],
                    **segment.derived(KEYPOINTS),
                )
                for segment, first in zip(self._segments, self._firsts, strict=False)
            ]
        )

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
