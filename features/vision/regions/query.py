"""Simple and complex queries, and how a picture's regions answer one (section 3)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from features.vision.regions.description import Regions
from features.vision.regions.distance import LEVELS, SIZE, TEXTURE, Weights, distances, group, normalized
from features.vision.regions.segmentation import UNPAINTED

WHOLE_PICTURE_REGIONS = 8
BROKEN_ADJACENCY = 0.1  # added when two regions touch in one picture and not in the other
TURNED_AROUND = 0.1  # added when one lies on the opposite side of the other
NEARBY = 0.1  # centres closer than this have no clear side
FLAT_PAINT_TEXTURE = 0.05  # a color region of a sketch says little of the texture that is meant


@dataclass(frozen=True, eq=False)
class Query:
    """The regions asked for, one row each. `touching` is their adjacency matrix, and `shares` sum to 1."""

    vectors: np.ndarray
    factors: np.ndarray
    shares: np.ndarray
    touching: np.ndarray
    centres: np.ndarray

    @classmethod
    def of(cls, regions: Regions, chosen: Sequence[int], weights: Weights, sketched: bool = False) -> "Query":
        """The chosen regions count alike. With none chosen, the largest stand for the picture, by their size."""
        rows = np.array(sorted(set(chosen)) or range(min(len(regions), WHOLE_PICTURE_REGIONS)))
        sides = regions.vectors[rows, group(SIZE)][:, 0] / LEVELS + 1.01
        shares = np.ones(len(rows)) if chosen else sides
        factors = np.tile(weights.factors(), (len(rows), 1))
        factors[sketched & ~regions.textured[rows], TEXTURE] *= FLAT_PAINT_TEXTURE
        return cls(
            regions.vectors[rows],
            normalized(factors),
            shares / shares.sum(),
            (regions.neighbours[rows, None] >> rows) & 1 == 1,
            regions.centres[rows],
        )


def is_sketch(labels: np.ndarray, regions: Regions) -> bool:
    """Whether a picture is partly unpainted, or painted in flat colors alone."""
    return bool((labels == UNPAINTED).any() or not regions.textured.any())


@dataclass(frozen=True)
class Answers:
    """For each picture: its distance (infinite if it has no regions), and its region for each of the query's."""

    distances: np.ndarray
    regions: np.ndarray


def answer(query: Query, regions: Regions, offsets: np.ndarray, pictures: np.ndarray) -> Answers:
    """Picture `p` has the rows of `regions` from `offsets[p]` up to `offsets[p + 1]`."""
    counts = offsets[pictures + 1] - offsets[pictures]
    starts = np.concatenate([[0], np.cumsum(counts)])
    rows = np.arange(starts[-1]) + np.repeat(offsets[pictures] - starts[:-1], counts)
    costs = distances(regions.vectors, rows, query.vectors, query.factors)
    return put_together(query, costs, starts, regions.neighbours[rows], regions.centres[rows])


def put_together(
    query: Query, costs: np.ndarray, starts: np.ndarray, neighbours: np.ndarray, centres: np.ndarray
) -> Answers:
    """Reconstruct the query from the regions of each picture, whatever the distance between regions is.

    `costs` is float32, (the query's parts, regions). The regions of picture `p` begin at `starts[p]`.
    """
    pairs = np.tril(np.outer(query.shares, query.shares), -1)
    wanted = query.centres[:, None] - query.centres
    sides = wanted / (np.linalg.norm(wanted, axis=2, keepdims=True) + NEARBY)
    totals = np.full(len(starts) - 1, np.inf)
    chosen = np.zeros((len(totals), len(costs)), np.int64)
    arrangement = np.dstack([pairs / (pairs.sum() or 1), query.touching, sides])
    _reconstruct(costs, starts, neighbours, centres, query.shares, arrangement, totals, chosen)
    return Answers(totals, chosen)


def matching_regions(query: Query, regions: Regions) -> np.ndarray:
    """One picture's region for each of the query's."""
    return answer(query, regions, np.array([0, len(regions)]), np.array([0])).regions[0]


def best_first(query: Query, regions: Regions) -> list[int]:
    """One picture's matching regions, each named once, from the most alike on."""
    rows = matching_regions(query, regions)
    apart = distances(regions.vectors, rows, query.vectors, query.factors).diagonal()
    return list(dict.fromkeys(rows[np.argsort(apart, kind="stable")].tolist()))


@njit(cache=True, nogil=True)
def _reconstruct(
    costs: np.ndarray,
    starts: np.ndarray,
    neighbours: np.ndarray,
    centres: np.ndarray,
    shares: np.ndarray,
    arrangement: np.ndarray,
    totals: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """Try each region as the first part, and add the others one by one, each where it fits best so far."""
    trial = np.zeros(len(costs), np.int64)
    for picture in range(len(totals)):
        start, end = starts[picture], starts[picture + 1]
        for first in range(start, end):
            trial[0], total = first, shares[0] * costs[0, first]
            for part in range(1, len(costs)):
                least = np.inf
                for row in range(start, end):
                    cost = shares[part] * costs[part, row]
                    for placed in range(part):
                        if cost >= least:
                            break
                        cost += _misfit(
                            arrangement[part, placed], neighbours, centres, row, trial[placed], start
                        )
                    if cost < least:
                        least, trial[part] = cost, row
                total += least
                if total >= totals[picture]:
                    break
            if total < totals[picture]:
                totals[picture] = total
                for part in range(len(costs)):
                    chosen[picture, part] = trial[part] - start


@njit(cache=True, nogil=True, inline="always")
def _misfit(
    wanted: np.ndarray, neighbours: np.ndarray, centres: np.ndarray, row: int, other: int, start: int
) -> float:
    """How badly two regions keep the `wanted` weight, adjacency and side. One region cannot touch itself."""
    touching = (neighbours[row] >> (other - start)) & 1
    across, down = centres[row, 0] - centres[other, 0], centres[row, 1] - centres[other, 1]
    apart = np.sqrt(across**2 + down**2) + NEARBY
    turned = np.sqrt((across / apart - wanted[2]) ** 2 + (down / apart - wanted[3]) ** 2) / 2
    return wanted[0] * (BROKEN_ADJACENCY * (touching != wanted[1] or row == other) + TURNED_AROUND * turned)
