"""The index that keeps whole-picture search sub-linear: it names a shortlist, which is then measured exactly.

Each large segment stores a sketch of every still, in blocks of stills that are alike. A search ranks the blocks
by their centers, estimates distances in the best of them, and keeps the best of those. It reads about as many
sketches as a constant times the square root of the library's size.

A clause that compares vectors needs this much, with `scan` from `search.measuring`:

    SKETCH = projected(EXTRACTOR, "embedding", 1, lambda rows: rows["embedding"])

    class Alike(ExampleClause):
        indexes, costly = (SKETCH.index,), False

        def score(self, scope):
            model = self.example(scope).arrays(EXTRACTOR)
            return scan(scope, EXTRACTOR, lambda rows: exact(rows["embedding"], model), 0.5, SKETCH.near(model))

The exact distance may be any that goes roughly with the Euclidean distance between the vectors. A query that is
not like a picture at all, such as a painted grid, brings its own estimate to a `columnar` sketch.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from features.extractors import Arrays, Extractor
from features.vision.histograms import to_bytes
from features.vision.sketches import BLOCK, Projection, blocks_of_alike, filed, squared_distances
from search.indexes.segment import DerivedIndex, Rows, Segment
from search.indexes.table import Table

FEWEST_SKETCHED = 4096  # a smaller segment is measured in full
COLUMNS = 64
BREADTH = 128  # the sketches that a search reads, for each root of the number of stills
_LEARNED_FROM = 4096
_ENCODED_AT_ONCE = 2048
_STRIDE = 32

# From codes, and the numbers of some of their blocks, to (blocks, BLOCK) float32 costs. Lower is nearer.
Estimate = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Probe:
    """A query as a sketch sees it. `estimator` is given a segment's stored sketch.

    `breadth` widens the search, for a query that blocks tell little about or that is cheap to estimate.
    """

    index: DerivedIndex
    estimator: Callable[[Arrays], Estimate]
    breadth: float = 1.0


@dataclass(frozen=True)
class Projected:
    index: DerivedIndex
    vectors: Callable[[Rows], np.ndarray]

    def near(self, examples: Rows, kinship: float = 0.4) -> Probe:
        """Stills that are near any of the examples.

        `kinship` is the cosine to expect between what the sketch leaves out of an example and of a good match.
        Give 0 for an example of another kind than the stills, such as a sentence among pictures.
        """
        vectors = _as_floats(self.vectors(examples))

        def estimator(stored: Arrays) -> Estimate:
            projection = Projection(*(stored[each.name] for each in fields(Projection)))
            targets = projection.components(vectors)
            unexplained = (1 - kinship**2) * targets[:, -1, None, None] ** 2
            targets[:, -1] *= kinship
            given = projection.steps, targets - projection.lows
            return lambda codes, blocks: (squared_distances(codes, blocks, *given) + unexplained).min(axis=0)

        return Probe(self.index, estimator)


def projected(
    extractor: Extractor,
    name: str,
    version: int,
    vectors: Callable[[Rows], np.ndarray],
    columns: int = COLUMNS,
    for_l1: bool = False,
) -> Projected:
    """A sketch by principal components. `vectors` makes an (n, length) array from the arrays of n stills.

    Give `for_l1` if they are compared by L1 distance.
    """
    build = partial(_build, vectors, columns=columns, for_l1=for_l1)
    return Projected(DerivedIndex(extractor, name, version, build), vectors)


def columnar(
    extractor: Extractor,
    name: str,
    version: int,
    codes: Callable[[Rows], np.ndarray],
    by_column: bool = False,
) -> DerivedIndex:
    """A sketch that holds just the (n, columns) bytes that `codes` makes from the arrays of n stills.

    `by_column` stores (columns, blocks, BLOCK), for queries that read scattered columns of most blocks.
    """

    def build(segment: Segment) -> Arrays:
        stored = _build(codes, segment, COLUMNS // 2, verbatim=True)
        if by_column and stored:
            stored |= {name: stored[name].swapaxes(0, 1).copy() for name in ("codes", "centers")}
        return stored

    return DerivedIndex(extractor, name, version, build)


def best_matches(index: DerivedIndex, match: Estimate, breadth: float = 1.0) -> Probe:
    """A probe of a columnar sketch, by an estimate that is higher for the better stills."""
    return Probe(index, lambda stored: lambda codes, blocks: -match(codes, blocks), breadth)


def _build(
    vectors: Callable[[Rows], np.ndarray],
    segment: Segment,
    columns: int,
    for_l1: bool = False,
    verbatim: bool = False,
) -> Arrays:
    if len(segment) < FEWEST_SKETCHED:
        return {}

    def vectors_at(part: slice) -> np.ndarray:
        return vectors({name: rows[part] for name, rows in segment.arrays.items()})

    sample = slice(None, None, max(len(segment) // _LEARNED_FROM, 1))
    projection = Projection.learned(_as_floats(vectors_at(sample)), columns, for_l1)
    projections, encoded = [], []
    for start in range(0, len(segment), _ENCODED_AT_ONCE):
        batch = vectors_at(slice(start, start + _ENCODED_AT_ONCE))
        projections.append(projection.components(_as_floats(batch)))
        encoded.append(batch if verbatim else projection.encode(projections[-1]))
    members = blocks_of_alike(np.concatenate(projections))
    codes = filed(np.concatenate(encoded), members)
    in_order = np.minimum(np.arange(len(codes) + -len(codes) % BLOCK), len(codes) - 1).reshape(-1, BLOCK)
    centers = filed(to_bytes(codes.mean(axis=2, dtype=np.float32)), in_order)
    return {"members": members, "codes": codes, "centers": centers, **({} if verbatim else vars(projection))}


def _as_floats(vectors: np.ndarray) -> np.ndarray:
    return vectors.astype(np.float32, copy=False)


@dataclass(frozen=True)
class _Shelf:
    """A segment's sketch. `opened` marks the members that a search may return, and `counts` counts them by block."""

    start: int
    stored: Arrays
    opened: np.ndarray
    counts: np.ndarray


class Sketches:
    """One index over a whole table, for searches among the positions that are `allowed`."""

    def __init__(self, table: Table, index: DerivedIndex, allowed: np.ndarray) -> None:
        self._shelves: list[_Shelf] = []
        unsketched = [np.empty(0, np.int64)]
        for start, segment in zip(table.starts, table.segments, strict=False):
            here = allowed[start : start + len(segment)]
            if stored := segment.derived(index):
                opened = here.take(stored["members"])
                opened.ravel()[len(segment) :] = False
                self._shelves.append(_Shelf(start, stored, opened, np.count_nonzero(opened, axis=1)))
            else:
                unsketched.append(start + np.flatnonzero(here))
        self._unsketched = np.concatenate(unsketched)

    def shortlist(self, probe: Probe, length: int) -> np.ndarray:
        """In ascending order, the positions of the `length` stills that seem nearest, and of all without a sketch."""
        if not self._shelves:
            return self._unsketched
        estimates = [probe.estimator(shelf.stored) for shelf in self._shelves]
        chosen = self._best_blocks(estimates, probe.breadth, length)
        read = [
            (shelf, blocks, estimate(shelf.stored["codes"], blocks))
            for shelf, estimate, blocks in zip(self._shelves, estimates, chosen, strict=True)
        ]
        # A sample gives a cost that about twice the shortlist lies under. Only those need sorting out.
        sample = np.concatenate(
            [costs[:, ::_STRIDE][shelf.opened[blocks, ::_STRIDE]] for shelf, blocks, costs in read]
        )
        rank = 2 * length // _STRIDE + 16
        highest = np.partition(sample, rank)[rank] if rank < len(sample) else np.inf
        positions, kept = [], []
        for shelf, blocks, costs in read:
            rows, members = np.divmod(np.flatnonzero((costs <= highest) & shelf.opened[blocks]), BLOCK)
            positions.append(shelf.start + shelf.stored["members"][blocks[rows], members])
            kept.append(costs[rows, members])
        best = np.concatenate(positions)
        if len(best) > length:
            best = best[np.argpartition(np.concatenate(kept), length)[:length]]
        return np.sort(np.concatenate([best, self._unsketched]))

    def _best_blocks(self, estimates: list[Estimate], breadth: float, length: int) -> list[np.ndarray]:
        """For each shelf, those of its blocks that are among the best of all.

        Only allowed stills count towards the number to read, so a filter never leaves the shortlist short.
        """
        costs = []
        for shelf, estimate in zip(self._shelves, estimates, strict=True):
            blocks = np.arange(-(-len(shelf.counts) // BLOCK))
            costs.append(estimate(shelf.stored["centers"], blocks).ravel()[: len(shelf.counts)])
        counts = np.concatenate([shelf.counts for shelf in self._shelves])
        ranked = np.argsort(np.concatenate(costs))
        wanted = max(breadth * BREADTH * math.sqrt(counts.sum()), 8 * length)
        chosen = np.zeros(len(counts), bool)
        chosen[ranked[: counts[ranked].cumsum().searchsorted(wanted) + 1]] = True
        ends = np.cumsum([len(each) for each in costs])
        return [np.flatnonzero(each) for each in np.split(chosen & (counts > 0), ends[:-1])]
