"""A table: everything that one extractor has found, as stored segments and a tail of what is newer."""

from collections.abc import Callable
from functools import cached_property
from operator import itemgetter

import numpy as np
from django.db.models import QuerySet
from safetensors.numpy import load

from features.extractors import Arrays, Extractor
from features.models import Feature
from search.indexes.files import Gap, StoredSegment, gaps, read_chain
from search.indexes.segment import Rows, Segment

_GATHERED_AT_ONCE = 8192


def features_of(extractor: Extractor, after: int = 0, last: int | None = None) -> QuerySet[Feature]:
    """Its features whose row ids lie above `after`, and up to `last`."""
    rows = Feature.objects.filter(extractor=extractor.name, version=extractor.version, pk__gt=after)
    return rows if last is None else rows.filter(pk__lte=last)


def read_features(features: QuerySet[Feature], limit: int | None = None) -> tuple[Segment | None, int]:
    """The first of these as a segment, and the last row id in it."""
    rows = list(features.order_by("pk").values_list("pk", "still", "arrays")[:limit])
    if not rows:
        return None, 0
    return Segment.of([(still, load(bytes(arrays))) for _, still, arrays in rows]), rows[-1][0]


class Table:
    """`stills` lists the stills of all `segments` in order. A still's place in that list is its position."""

    def __init__(self, extractor: Extractor, previous: "Table | None" = None) -> None:
        self._chain: list[StoredSegment] = read_chain(extractor, previous._chain if previous else ())
        # What no stored segment holds is read from the database, once: each gap's features, and the last id read.
        self._gaps: dict[Gap, tuple[Segment | None, int]] = {}
        for gap in gaps(self._chain):
            held, seen = (previous._gaps if previous else {}).get(gap, (None, gap[0]))
            new, last = read_features(features_of(extractor, seen, gap[1]))
            self._gaps[gap] = Segment.joined([held, new]) if held and new else held or new, max(seen, last)
        parts = [(each.after, each.segment) for each in self._chain]
        parts += [(gap[0], segment) for gap, (segment, _) in self._gaps.items() if segment]
        self.segments = [segment for _, segment in sorted(parts, key=itemgetter(0)) if segment]
        self.starts = np.cumsum([0, *map(len, self.segments)])
        self._kept: dict[bytes, Rows] = {}
        self.stills = np.concatenate(
            [np.empty(0, int), *(each.stills for each in self.segments)], dtype=np.int32
        )

    def scan(self, measure: Callable[[Segment], np.ndarray]) -> np.ndarray:
        """`measure` gives a value for each still of a segment; this gives one for each of `stills`."""
        parts = [measure(segment) for segment in self.segments]
        return np.concatenate(parts) if parts else np.empty(0, np.float32)

    def measure(
        self, measure: Callable[[Rows], np.ndarray], positions: np.ndarray, keep: bool = False
    ) -> np.ndarray:
        """A value for the still at each of these ascending positions. `keep` their rows, if they will come again."""
        if not len(positions):
            return np.empty(0, np.float32)
        if keep:
            return measure(self._kept.setdefault(positions.tobytes(), _Gathered(self.segments, positions)))
        if len(positions) > len(self.stills) // 3:  # reading in place is that much quicker than gathering
            return self.scan(lambda segment: measure(segment.arrays))[positions]
        batches = np.split(positions, range(_GATHERED_AT_ONCE, len(positions), _GATHERED_AT_ONCE))
        return np.concatenate([measure(_Gathered(self.segments, batch)) for batch in batches])

    def positions(self, stills: np.ndarray) -> np.ndarray:
        """The position of each of these stills, or -1 for one that has not been described."""
        return self._position_of.take(stills, mode="clip")

    def arrays_of(self, still: int) -> Arrays | None:
        position = self._position_of.take(still, mode="clip")
        if position < 0:
            return None
        number = int(np.searchsorted(self.starts, position, side="right")) - 1
        return self.segments[number].arrays_at(position - self.starts[number])

    def gather(self, name: str, positions: np.ndarray) -> np.ndarray:
        """The rows at these positions of an array that has one row a still."""
        order = np.argsort(positions)
        return _Gathered(self.segments, positions[order])[name][np.argsort(order)]

    @cached_property
    def _position_of(self) -> np.ndarray:
        # The last entry stays -1, and answers for every id beyond it.
        positions = np.full(self.stills.max(initial=0) + 2, -1, np.int32)
        positions[self.stills] = np.arange(len(self.stills))
        return positions


class _Gathered(dict[str, np.ndarray]):
    """The rows at some ascending positions. Each array is fetched when it is first asked for."""

    def __init__(self, segments: list[Segment], positions: np.ndarray) -> None:
        self._segments, self._positions = segments, positions

    def __missing__(self, name: str) -> np.ndarray:
        first = self._segments[0].arrays[name]
        rows = np.empty((len(self._positions), *first.shape[1:]), first.dtype)
        start = done = 0
        for segment in self._segments:
            end = int(self._positions.searchsorted(start + len(segment)))
            # Only in this mode does `take` write straight into `out`.
            segment.arrays[name].take(self._positions[done:end] - start, 0, rows[done:end], "clip")
            start, done = start + len(segment), end
        rows.flags.writeable = False  # like a segment's own, so that Numba compiles each kernel once
        self[name] = rows
        return rows
