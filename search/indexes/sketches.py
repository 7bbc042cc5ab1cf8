"""The index that keeps whole-picture search sub-linear: it names a shortlist, which is then measured exactly.

Each large segment stores a sketch of every still, in blocks of stills that are alike. `shortlists` searches them.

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

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from features.extractors import Arrays, Extractor
from features.vision.histograms import to_bytes
from features.vision.sketches import (
    BLOCK,
    Projection,
    absolute_distances,
    blocks_of_alike,
    filed,
    squared_distances,
)
from search.indexes.segment import DerivedIndex, Rows, Segment

FEWEST_SKETCHED = 4096  # a smaller segment is measured in full
COLUMNS = 64
_LEARNED_FROM = 4096
_ENCODED_AT_ONCE = 2048

# From codes, and the numbers of some of their blocks, to (blocks, BLOCK) float32 costs. Lower is nearer.
Estimate = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Probe:
    """A query as a sketch sees it. `estimator` is given a segment's stored sketch.

    `slack` lengthens the shortlist, for a distance that the sketch estimates only loosely.
    """

    index: DerivedIndex
    estimator: Callable[[Arrays], Estimate]
    slack: int = 1


@dataclass(frozen=True)
class Projected:
    index: DerivedIndex
    vectors: Callable[[Rows], np.ndarray]
    slack: int

    def near(self, examples: Rows, kinship: float = 0.6) -> Probe:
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

        return Probe(self.index, estimator, self.slack)


def projected(
    extractor: Extractor,
    name: str,
    version: int,
    vectors: Callable[[Rows], np.ndarray],
    columns: int = COLUMNS,
    for_l1: bool = False,
    slack: int = 1,
) -> Projected:
    """A sketch by principal components. `vectors` makes an (n, length) array from the arrays of n stills.

    Give `for_l1` if they are compared by L1 distance.
    """
    build = partial(_build, vectors, columns=columns, for_l1=for_l1)
    return Projected(DerivedIndex(extractor, name, version, build), vectors, slack)


def columnar(
    extractor: Extractor,
    name: str,
    version: int,
    codes: Callable[[Rows], np.ndarray],
    by_column: bool = False,
) -> DerivedIndex:
    """A sketch that holds just the (n, columns) bytes that `codes` makes from the arrays of n stills.

    If they are (n, parts, columns), each part is filed by itself, and a still is as near as its nearest part.
    `by_column` stores (columns, blocks, BLOCK), for queries that read scattered columns of most blocks.
    """

    def build(segment: Segment) -> Arrays:
        stored = _build(codes, segment, COLUMNS // 2, verbatim=True)
        if by_column and stored:
            stored |= {name: stored[name].swapaxes(0, 1).copy() for name in ("codes", "centers")}
        return stored

    return DerivedIndex(extractor, name, version, build)


def best_matches(index: DerivedIndex, match: Estimate) -> Probe:
    """A probe of a columnar sketch, by an estimate that is higher for the better stills."""
    return Probe(index, lambda stored: lambda codes, blocks: -match(codes, blocks))


def nearest_in(index: DerivedIndex, columns: range, target: np.ndarray, slack: int) -> Probe:
    """A probe of a columnar sketch, by the L1 distance of some of its columns from a target's."""
    given = np.array(columns), target.copy()
    return Probe(index, lambda stored: lambda codes, blocks: absolute_distances(codes, blocks, *given), slack)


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
        made = vectors({name: rows[part] for name, rows in segment.arrays.items()})
        return made.reshape(-1, made.shape[-1])

    parts = len(vectors_at(slice(1)))
    sample = slice(None, None, max(parts * len(segment) // _LEARNED_FROM, 1))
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
    stored = {"members": members // parts, "codes": codes, "centers": centers}
    return stored if verbatim else stored | vars(projection)


def _as_floats(vectors: np.ndarray) -> np.ndarray:
    return vectors.astype(np.float32, copy=False)
