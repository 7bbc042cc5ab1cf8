"""Sketches: a few bytes for each picture, from which its distance to a query can be estimated.

Pictures that are alike are filed together in blocks. Codes are (blocks, columns, BLOCK) uint8, so that a kernel
reads only the columns that a query needs, and treats a whole block with each vector instruction.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from features.vision.histograms import to_bytes

BLOCK = 128
_SPLITTING_AXES = 32
_SPLITTING_SAMPLE = 512


@dataclass(frozen=True)
class Projection:
    """Principal components in a byte each, and a last column for the length of what they leave out.

    A code stands for `lows + code * steps`.
    """

    mean: np.ndarray
    scales: np.ndarray
    axes: np.ndarray
    lows: np.ndarray
    steps: np.ndarray

    @classmethod
    def learned(cls, sample: np.ndarray, columns: int, for_l1: bool = False) -> "Projection":
        """From (n, length) float32 vectors, by randomized subspace iteration (Halko, Martinsson and Tropp)."""
        mean = sample.mean(axis=0)
        scales = np.ones_like(mean)
        if for_l1:  # a usual difference d then adds |d| to the squared distance, as it does to L1
            spreads = sample.std(axis=0)
            scales = 1 / np.sqrt(spreads + 0.1 * spreads.mean() + 1e-6)
        centered = (sample - mean) * scales
        basis = np.random.default_rng(0).standard_normal((sample.shape[1], columns + 16), np.float32)
        for _ in range(2):
            basis = np.linalg.qr(centered.T @ (centered @ basis))[0]
        reduced = centered @ basis
        axes = basis @ np.linalg.eigh(reduced.T @ reduced)[1][:, :-columns:-1]
        values = _components(centered, axes)
        margin = 0.1 * np.ptp(values, axis=0) + 1e-6  # for the pictures outside the sample
        return cls(mean, scales, axes, values.min(axis=0) - margin, 12 * margin / 255)

    def components(self, vectors: np.ndarray) -> np.ndarray:
        centered = vectors - self.mean
        centered *= self.scales
        return _components(centered, self.axes)

    def encode(self, components: np.ndarray) -> np.ndarray:
        return to_bytes((components - self.lows) / self.steps)


def _components(centered: np.ndarray, axes: np.ndarray) -> np.ndarray:
    along = centered @ axes
    left_out = np.einsum("ij,ij->i", centered, centered) - np.einsum("ij,ij->i", along, along)
    return np.column_stack([along, np.sqrt(np.maximum(left_out, 0))])


def blocks_of_alike(components: np.ndarray) -> np.ndarray:
    """Row numbers, (blocks, BLOCK), by bisecting k-means. The last block is filled up with repeats."""
    points = np.ascontiguousarray(components[:, :_SPLITTING_AXES], np.float32)
    order, spans = np.arange(len(points), dtype=np.int32), [(0, len(points))]
    while spans:
        start, end = spans.pop()
        blocks = -(-(end - start) // BLOCK)
        if blocks > 1:
            sides = _sides(points, order[start:end])
            # Near the natural boundary, but between whole blocks, and never so lopsided that the work is quadratic.
            least = max(blocks // 8, 1)
            cut = BLOCK * min(max(round(np.count_nonzero(sides < 0) / BLOCK), least), blocks - least)
            order[start:end] = order[start:end][np.argpartition(sides, cut)]
            spans += [(start, start + cut), (start + cut, end)]
    return np.pad(order, (0, -len(order) % BLOCK), "edge").reshape(-1, BLOCK)


def filed(codes: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(n, columns) codes in the form that the kernels read."""
    return np.ascontiguousarray(codes[members].transpose(0, 2, 1))


@njit(cache=True, nogil=True, fastmath=True)
def _sides(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """How far each row lies to one side or the other of the plane between two means."""
    sample = rows[:: len(rows) // _SPLITTING_SAMPLE + 1]
    normal = points[sample[0]] - points[sample[-1]]
    middle = (points[sample[0]] + points[sample[-1]]) / 2
    for _ in range(6):
        sums, counts = np.zeros((2, points.shape[1]), np.float32), np.full((2, 1), 1e-6, np.float32)
        for row in sample:
            side = int(_side(points[row], middle, normal) > 0)
            counts[side, 0] += 1
            for axis in range(points.shape[1]):
                sums[side, axis] += points[row, axis]
        means = sums / counts
        normal, middle = means[1] - means[0], (means[1] + means[0]) / 2
    return np.array([_side(points[row], middle, normal) for row in rows])


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _side(point: np.ndarray, middle: np.ndarray, normal: np.ndarray) -> np.float32:
    total = np.float32(0)
    for axis in range(len(point)):
        total += (point[axis] - middle[axis]) * normal[axis]
    return total


@njit(cache=True, nogil=True, fastmath=True)
def squared_distances(
    codes: np.ndarray, blocks: np.ndarray, steps: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Σ (code × step − target)² for each of (m, columns) targets: (m, blocks, BLOCK)."""
    sums = np.zeros((len(targets), len(blocks), BLOCK), np.float32)
    for number, block in enumerate(blocks):
        for which in range(len(targets)):
            totals = sums[which, number]
            for column, step in enumerate(steps):
                values, target = codes[block, column], targets[which, column]
                for member in range(BLOCK):
                    difference = np.float32(values[member]) * step - target
                    totals[member] += difference * difference
    return sums


@njit(cache=True, nogil=True)
def absolute_distances(
    codes: np.ndarray, blocks: np.ndarray, columns: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """Σ |code − target| over some columns: (blocks, BLOCK)."""
    distances, sums = np.empty((len(blocks), BLOCK), np.float32), np.empty(BLOCK, np.uint16)
    for number, block in enumerate(blocks):
        sums[:] = 0
        for column in columns:
            values, wanted = codes[block, column], target[column]
            for member in range(BLOCK):
                sums[member] += max(values[member], wanted) - min(values[member], wanted)
        for member in range(BLOCK):
            distances[number, member] = sums[member]
    return distances


@njit(cache=True, nogil=True)
def members_under(
    limit: float, costs: np.ndarray, blocks: np.ndarray, members: np.ndarray, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The allowed members of some blocks that cost less than the limit, with their costs and their blocks."""
    kept, homes = np.empty(costs.size, np.int64), np.empty(costs.size, np.int64)
    kept_costs, count = np.empty(costs.size, np.float32), 0
    for number, block in enumerate(blocks):
        cheap = 0
        for place in range(BLOCK):  # vectorized, and most blocks end here
            cheap += costs[number, place] < limit
        for place in range(BLOCK if cheap else 0):
            member = members[block, place]
            if costs[number, place] < limit and allowed[member]:
                kept[count], kept_costs[count], homes[count] = member, costs[number, place], block
                count += 1
    return kept[:count], kept_costs[:count], homes[:count]
