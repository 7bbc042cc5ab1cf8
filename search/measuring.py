"""How a graded clause measures the library: all of a small scope, and a shortlist from a large one."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from features.extractors import Extractor
from search.admission import admitted
from search.calibration import calibrate
from search.hits import Hits
from search.library import Scope

if TYPE_CHECKING:
    from search.indexes.segment import Rows
    from search.indexes.sketches import Probe
    from search.indexes.table import Table

SAMPLE = 1024  # the most stills that scores are calibrated against
SHORTLISTED_FROM = (
    4  # times the shortlist's length: fewer stills are measured as quickly as they are searched
)
COSTLY_STILLS = 50_000

# From the arrays of n stills to their n distances from the query.
Measure = Callable[["Rows"], np.ndarray]


@dataclass(frozen=True)
class Measured:
    """The `distances` of the stills at `positions` in `table`, and those of a sample of the library.

    `found` has every item that has a distance, if only a shortlist was measured.
    """

    scope: Scope
    table: "Table"
    positions: np.ndarray
    distances: np.ndarray
    population: np.ndarray
    found: np.ndarray | None

    @property
    def stills(self) -> np.ndarray:
        return self.table.stills[self.positions]

    def gather(self, name: str, indexes: np.ndarray) -> np.ndarray:
        """The rows of an array for some of the measured stills."""
        return self.table.gather(name, self.positions[indexes])

    def scores(self, typical: float) -> np.ndarray:
        return calibrate(self.distances, self.population, typical)

    def hits(self, typical: float) -> Hits:
        return Hits.of_stills(self.scope, self.stills, self.scores(typical)).out_of(self.found)


def scan(
    scope: Scope, extractor: Extractor, measure: Measure, typical: float, probe: "Probe | None" = None
) -> Hits:
    """Score stills by a distance. See `calibrate` for `typical`, and `search.indexes.sketches` for `probe`."""
    return measured(scope, extractor, measure, probe).hits(typical)


def measured(scope: Scope, extractor: Extractor, measure: Measure, probe: "Probe | None" = None) -> Measured:
    """For a clause that has more to do with the distances, such as to re-rank the nearest."""
    from search.indexes.sketches import Sketches

    table, allowed = scope.table(extractor), allowed_positions(scope, extractor)
    if probe and scope.shortlist and np.count_nonzero(allowed) > SHORTLISTED_FROM * scope.shortlist:
        sketches = scope.remembered(probe.index, lambda: Sketches(table, probe.index, allowed))
        positions, found = sketches.shortlist(probe, scope.shortlist), described_items(scope, extractor)
    else:
        positions, found = np.flatnonzero(allowed), None
    with admitted() if len(positions) > COSTLY_STILLS else nullcontext():
        distances = table.measure(measure, positions)
    sample = sample_positions(scope.whole, extractor)
    is_sample = np.array_equal(positions, sample)
    population = distances if is_sample else table.measure(measure, sample, keep=True)
    return Measured(scope, table, positions, distances, population, found)


def allowed_positions(scope: Scope, extractor: Extractor) -> np.ndarray:
    """Whether the scope allows each position of the extractor's table."""

    def compute() -> np.ndarray:
        table = scope.table(extractor)
        if len(scope.items) > len(table.stills) // 16:
            return scope.allows_stills(table.stills)
        positions = table.positions(scope.library.stills_of(scope.items))
        allowed = np.zeros(len(table.stills), bool)
        allowed[positions[positions >= 0]] = True
        return allowed

    return scope.remembered(("allowed", extractor), compute)


def described_items(scope: Scope, extractor: Extractor) -> np.ndarray:
    """The allowed items that the extractor has described."""

    def compute() -> np.ndarray:
        described = np.zeros_like(scope.allowed)
        described[
            scope.library.items_of(scope.table(extractor).stills[allowed_positions(scope, extractor)])
        ] = True
        return scope.items if np.count_nonzero(described) == len(scope.items) else np.flatnonzero(described)

    return scope.remembered(("items", extractor), compute)


def sample_positions(scope: Scope, extractor: Extractor) -> np.ndarray:
    """The positions of the stills whose ids hash lowest. Scores then hardly move as the library grows."""

    def compute() -> np.ndarray:
        positions = np.flatnonzero(allowed_positions(scope, extractor))
        if len(positions) <= SAMPLE:
            return positions
        hashes = scope.table(extractor).stills[positions].astype(np.uint32) * np.uint32(2654435761)
        return positions[hashes < np.partition(hashes, SAMPLE)[SAMPLE]]

    return scope.remembered(("sample", extractor), compute)
