"""Histograms as bytes, and the scans that compare one row of bytes with many."""

from collections.abc import Iterable, Sequence
from functools import reduce

import cv2
import numpy as np
from numba import njit
from numpy.typing import ArrayLike

# The longer side at which the whole-picture descriptors look at a picture.
WORKING_SIDE = 256
LAYOUT_GRIDS = (1, 2, 4, 8)  # section 5.1


def cell_number(grid: int, row: int, column: int) -> int:
    """A cell's place when the grids follow one another, from 1×1 to 8×8, each row by row."""
    return sum(coarser**2 for coarser in LAYOUT_GRIDS if coarser < grid) + row * grid + column


def shares(counts: np.ndarray) -> np.ndarray:
    """Each histogram along the last axis, scaled to unit volume. An empty one stays empty."""
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-9)


def roots(counts: np.ndarray) -> np.ndarray:
    """The square roots of the shares. Between these, a large bin no longer drowns the small ones."""
    return np.sqrt(shares(counts))


def levels(plane: np.ndarray, cuts: Iterable[float]) -> np.ndarray:
    """How many of the cuts each value exceeds, as uint8: `np.digitize`, several times faster for few cuts."""
    return reduce(np.add, ((plane > cut).view(np.uint8) for cut in cuts))


def count_codes(codes: np.ndarray, visible: np.ndarray, bins: int = 256) -> np.ndarray:
    """The histogram of a plane of uint8 codes, over the visible pixels."""
    return cv2.calcHist([codes], [0], visible.view(np.uint8), [bins], [0, bins]).ravel()


def pool(cells: np.ndarray, grid: int) -> np.ndarray:
    """Sums over a square grid of cells, (side, side, values), gathered into a coarser grid."""
    span = len(cells) // grid
    return cells.reshape(grid, span, -1).sum(axis=1).reshape(grid, grid, span, -1).sum(axis=2)


def to_bytes(values: np.ndarray) -> np.ndarray:
    return (np.minimum(np.maximum(values, 0), 255) + 0.5).astype(np.uint8)


def joined(parts: Sequence[ArrayLike]) -> np.ndarray:
    """The parts of a descriptor as one uint8 vector, padded to the 64 bytes that a scan reads at a time."""
    values = np.concatenate([np.ravel(part) for part in parts])
    return to_bytes(np.concatenate([values, np.zeros(-len(values) % 64)]))


def pack(counts: np.ndarray) -> np.ndarray:
    """Histograms as the square roots of their shares, in uint8, which keeps small shares precise."""
    return to_bytes(255 * roots(counts))


def intersection(rows: np.ndarray, model: np.ndarray) -> np.ndarray:
    """Swain and Ballard's match (section 2.2), from 0 to 1, of packed (n, bins) histograms with a model."""
    return _common_volume(rows, model) / np.float32(max(np.square(model, dtype=np.int32).sum(), 1))


@njit(cache=True, nogil=True)
def _common_volume(rows: np.ndarray, model: np.ndarray) -> np.ndarray:
    volumes = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        volume = np.int32(0)
        for index in range(len(model)):
            root = np.int32(min(rows[row, index], model[index]))
            volume = np.int32(volume + root * root)
        volumes[row] = volume
    return volumes


@njit(cache=True, nogil=True, inline="always")
def _l1(first: np.ndarray, second: np.ndarray) -> np.int32:
    """The L1 distance of two uint8 vectors. The casts let LLVM use its sum-of-differences instruction."""
    total = np.int32(0)
    for index in range(len(first)):
        total = np.int32(total + abs(np.int32(np.int32(first[index]) - np.int32(second[index]))))
    return total


@njit(cache=True, nogil=True)
def l1_distances(rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """The L1 distance from each of the (n, length) uint8 rows to a vector, as float32."""
    distances = np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        distances[row] = _l1(rows[row], vector)
    return distances


@njit(cache=True, nogil=True)
def l1_between_all(rows: np.ndarray) -> np.ndarray:
    """The (n, n) int32 L1 distances among uint8 rows."""
    distances = np.zeros((len(rows), len(rows)), np.int32)
    for first in range(len(rows)):
        for second in range(first):
            distances[first, second] = distances[second, first] = _l1(rows[first], rows[second])
    return distances


@njit(cache=True, nogil=True)
def count_by_cell(codes: np.ndarray, visible: np.ndarray, grid: int, bins: int) -> np.ndarray:
    """The histogram of the visible uint8 codes in each cell: (grid, grid, bins) float32.

    A picture smaller than the grid lends each pixel to every cell that it covers.
    """
    height, width = codes.shape
    counts = np.zeros((grid, grid, bins), np.float32)
    for row in range(grid):
        top = row * height // grid
        for y in range(top, max((row + 1) * height // grid, top + 1)):
            for column in range(grid):
                left = column * width // grid
                for x in range(left, max((column + 1) * width // grid, left + 1)):
                    counts[row, column, codes[y, x]] += visible[y, x]
    return counts
