"""A segment: one extractor's arrays for a run of stills, stacked, and never changed."""

import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from features.extractors import Arrays, Extractor

T = TypeVar("T")


class Rows(Protocol):
    """The arrays of some stills by name, with one row a still. They may be fetched only when asked for."""

    def __getitem__(self, name: str, /) -> np.ndarray: ...


@dataclass(frozen=True)
class DerivedIndex:
    """Further arrays made from a segment, such as an inverted file. They are stored beside it.

    `build` must not keep the segment. Raise `version` when its result changes.
    """

    extractor: Extractor
    name: str
    version: int
    build: Callable[["Segment"], Arrays]

    @property
    def key(self) -> str:
        return f"{self.name}-{self.version}"


class Segment:
    """`arrays[name]` holds the rows of all stills; those of `stills[i]` are `offsets[name][i]` up to `[i + 1]`.

    Arrays are read-only, and may include stills that have since been withdrawn or deleted.
    """

    def __init__(
        self, stills: np.ndarray, arrays: Arrays, offsets: Arrays, derived: dict[str, Arrays] | None = None
    ) -> None:
        self.stills, self.arrays, self.offsets = stills, _frozen(arrays), _frozen(offsets)
        self._cache: dict[Hashable, Any] = dict((derived or {}).items())
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self.stills)

    @classmethod
    def of(cls, described: Sequence[tuple[int, Arrays]]) -> "Segment":
        """A segment of one or more stills, each with its arrays."""
        names = described[0][1]
        return cls(
            np.array([still for still, _ in described], dtype=np.int64),
            {name: np.concatenate([arrays[name] for _, arrays in described]) for name in names},
            {name: _offsets([len(arrays[name]) for _, arrays in described]) for name in names},
        )

    @classmethod
    def joined(cls, segments: Sequence["Segment"]) -> "Segment":
        names = segments[0].arrays
        return cls(
            np.concatenate([each.stills for each in segments]),
            {name: np.concatenate([each.arrays[name] for each in segments]) for name in names},
            {
                name: _offsets(np.concatenate([np.diff(each.offsets[name]) for each in segments]))
                for name in names
            },
        )

    def keeping(self, wanted: np.ndarray) -> "Segment":
        """The segment of those stills for which `wanted` is true."""
        if wanted.all():
            return self
        return Segment(
            self.stills[wanted],
            {name: rows[wanted[self.owners(name)]] for name, rows in self.arrays.items()},
            {name: _offsets(np.diff(offsets)[wanted]) for name, offsets in self.offsets.items()},
        )

    @property
    def nbytes(self) -> int:
        return sum(rows.nbytes for rows in self.arrays.values())

    def arrays_at(self, index: int) -> Arrays:
        """The arrays of `stills[index]`, as its extractor returned them."""
        return {
            name: rows[self.offsets[name][index] : self.offsets[name][index + 1]]
            for name, rows in self.arrays.items()
        }

    def owners(self, name: str) -> np.ndarray:
        """For each row of an array, the index in `stills` that it belongs to."""
        counts = self.offsets[name]
        return self.cached(
            ("owners", name), lambda: np.arange(len(self), dtype=np.int32).repeat(np.diff(counts))
        )

    def derived(self, index: DerivedIndex) -> Arrays:
        return self.cached(index.key, lambda: _frozen(index.build(self)))

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        """Something built once in this process for this segment, such as a tree."""
        if key not in self._cache:
            with self._lock:
                if key not in self._cache:
                    self._cache[key] = build()
        return self._cache[key]


def _offsets(counts: Sequence[int] | np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)


def _frozen(arrays: Arrays) -> Arrays:
    """Read-only in memory as on disk, so that Numba compiles each kernel once for both."""
    for rows in arrays.values():
        rows.flags.writeable = False
    return arrays
