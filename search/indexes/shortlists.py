"""The search of a table's sketches for the stills that seem nearest.

Blocks are read in the order of their centers' costs, for as long as the later ones still bring some of the best
stills. So an easy query reads little, and a hard one or one under an awkward filter reads as much as it needs.
"""

import math
from dataclasses import dataclass

import numpy as np

from features.extractors import Arrays
from features.vision.sketches import BLOCK, members_under
from search.indexes.sketches import Estimate, Probe
from search.indexes.table import Table
from search.selection import ascending

FIRST_READ = 32  # sketches, for each root of the number of stills
WIDENING = 3
# The search ends when the later half of the blocks read gave at most this share of the leaders.
LATECOMERS = 0.02
LEADERS = 1 / 16  # the share of a shortlist that is likely to be shown


@dataclass(frozen=True)
class _Shelf:
    """A segment's sketch. `start` is the position of its first still."""

    start: int
    stored: Arrays
    estimate: Estimate
    allowed: np.ndarray

    def block_costs(self) -> np.ndarray:
        count = len(self.stored["members"])
        return self.estimate(self.stored["centers"], np.arange(-(-count // BLOCK))).ravel()[:count]

    def read(self, blocks: np.ndarray, limit: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        costs = self.estimate(self.stored["codes"], blocks)
        return members_under(limit, costs, blocks, self.stored["members"], self.allowed)


def shortlist(table: Table, probe: Probe, allowed: np.ndarray, length: int) -> np.ndarray:
    """In ascending order, the `allowed` positions that seem nearest, and all those without a sketch."""
    shelves, positions = [], []
    for start, segment in zip(table.starts.tolist(), table.segments, strict=False):
        here = allowed[start : start + len(segment)]
        if stored := segment.derived(probe.index):
            shelves.append(_Shelf(start, stored, probe.estimator(stored), here))
        else:
            positions.append(start + np.flatnonzero(here))
    if shelves:
        positions.append(_nearest(shelves, probe.slack * length, np.count_nonzero(allowed) / len(allowed)))
    return ascending(np.concatenate(positions))


def _nearest(shelves: list[_Shelf], length: int, allowed_share: float) -> np.ndarray:
    block_costs = [shelf.block_costs() for shelf in shelves]
    firsts = np.cumsum([0, *map(len, block_costs)])
    order = np.argsort(np.concatenate(block_costs))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))

    positions, costs, arrivals = np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.int64)
    wanted = max(FIRST_READ * math.sqrt(len(order) * BLOCK), 8 * length / allowed_share)
    done, end, limit = 0, math.ceil(wanted / BLOCK), math.inf
    while done < len(order):
        blocks = np.sort(order[done:end])
        bounds, found = blocks.searchsorted(firsts).tolist(), [(positions, costs, arrivals)]
        for shelf, first, low, high in zip(shelves, firsts.tolist(), bounds, bounds[1:], strict=False):
            members, their_costs, homes = shelf.read(blocks[low:high] - first, limit)
            found.append((members + shelf.start, their_costs, ranks[first:].take(homes)))
        positions, costs, arrivals = map(np.concatenate, zip(*found, strict=True))
        if len(costs) >= length:
            best = np.argpartition(costs, length - 1)[:length]
            positions, costs, arrivals = positions[best], costs[best], arrivals[best]
            limit = float(costs[-1])
            leaders = np.argsort(costs)[: math.ceil(LEADERS * length)]
            if np.count_nonzero(arrivals[leaders] >= end // 2) <= LATECOMERS * len(leaders):
                break
        done, end = end, WIDENING * end
    return positions
