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
EXACT_UP_TO = 16_000  # so many stills are measured about as quickly as they are searched
COSTLY_STILLS = 50_000
_FEW = 16  # up to one item in so many, looking each up is quicker than a pass over the table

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
    from search.indexes.shortlists import shortlist

    table = scope.table(extractor)
    if probe and scope.shortlist and _is_large(described_items(scope, extractor), scope.shortlist):
        positions = shortlist(table, probe, allowed_positions(scope, extractor), scope.shortlist)
        found = described_items(scope, extractor)
    elif _are_few(scope.items, table):
        positions, found = np.sort(_positions_of(scope.items, scope, table)), None
    else:
        positions, found = np.flatnonzero(allowed_positions(scope, extractor)), None
    with admitted() if len(positions) > COSTLY_STILLS else nullcontext():
        distances = table.measure(measure, positions)
    sample = sample_positions(scope.whole, extractor)
    is_sample = np.array_equal(positions, sample)
    population = distances if is_sample else table.measure(measure, sample, keep=True)
    return Measured(scope, table, positions, distances, population, found)


def _is_large(items: np.ndarray, shortlist: int) -> bool:
    """Whether a shortlist of that length saves time among these items."""
    return len(items) > max(EXACT_UP_TO, 4 * shortlist)


def allowed_positions(scope: Scope, extractor: Extractor) -> np.ndarray:
    """Whether the scope allows each position of the extractor's table."""

    def compute() -> np.ndarray:
        table, whole = scope.table(extractor), scope.whole
        if _are_few(scope.items, table):
            allowed = np.zeros(len(table.stills), bool)
            allowed[_positions_of(scope.items, scope, table)] = True
        elif 0 < len(whole.items) - len(scope.items) < len(table.stills) // _FEW:
            allowed = allowed_positions(whole, extractor).copy()
            allowed[_positions_of(np.flatnonzero(whole.allowed ^ scope.allowed), scope, table)] = False
        else:
            allowed = scope.allows_stills(table.stills)
        return allowed

    return scope.remembered(("allowed", extractor), compute)


def described_items(scope: Scope, extractor: Extractor) -> np.ndarray:
    """The allowed items that the extractor has described."""

    def undescribed() -> np.ndarray:
        waiting = scope.visible.copy()
        waiting[scope.library.items_of(scope.table(extractor).stills)] = False
        return np.flatnonzero(waiting)

    def compute() -> np.ndarray:
        return scope.without(scope.whole.remembered(("undescribed", extractor), undescribed))

    return scope.remembered(("items", extractor), compute)


def _are_few(items: np.ndarray, table: "Table") -> bool:
    return len(items) < len(table.stills) // _FEW


def _positions_of(items: np.ndarray, scope: Scope, table: "Table") -> np.ndarray:
    positions = table.positions(scope.library.stills_of(items))
    return positions[positions >= 0].astype(np.int64)


def sample_positions(scope: Scope, extractor: Extractor) -> np.ndarray:
    """The positions of the stills whose ids hash lowest. Scores then hardly move as the library grows."""

    def compute() -> np.ndarray:
        positions = np.flatnonzero(allowed_positions(scope, extractor))
        if len(positions) <= SAMPLE:
            return positions
        hashes = scope.table(extractor).stills[positions].astype(np.uint32) * np.uint32(2654435761)
        return positions[hashes < np.partition(hashes, SAMPLE)[SAMPLE]]

    return scope.remembered(("sample", extractor), compute)
