"""Texture as the paper has it: edge density and orientation, with layout (section 5.1).

A cell is three bytes: its density, and the mean of (cos 2θ, sin 2θ) over its edge pixels, where θ is the
edge's own direction. Doubling the angle makes 179° a neighbor of 0°. The grids follow one another, from 1×1
to 8×8, each row by row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from features.vision.histograms import LAYOUT_GRIDS, WORKING_SIDE, cell_number, pool, to_bytes
from features.vision.picture import Picture

FINEST = LAYOUT_GRIDS[-1]

# The Sobel response of a sharp step of 16 grey levels.
_EDGE_STRENGTH = 64
# With this share of edge pixels, as in foliage or a crowd, density is 1. Ordinary photographs have half.
_FULL_DENSITY = 0.8
# A direction fades as the share of edge pixels that shows it falls to about this.
_FEW_EDGES = 0.02
_DENSITY_TOLERANCE = 0.25


@dataclass(frozen=True)
class EdgeCell:
    """What a visitor asks of one cell. A density or an orientation left out is free."""

    row: int
    column: int
    density: float | None = None
    orientation: float | None = None


def sum_edges(picture: Picture) -> np.ndarray:
    """For each of the 8×8 cells: its pixels, its edge pixels, and their sums of cos 2θ and sin 2θ."""
    small = picture.scaled_to(WORKING_SIDE, shortest=FINEST)
    across, down = cv2.spatialGradient(small.grey)
    return _sum_edges(across, down, small.visible)


def edge_layout(sums: np.ndarray) -> np.ndarray:
    """The descriptor, (85, 3) uint8, from `sum_edges`."""
    cells = np.concatenate([pool(sums, grid).reshape(-1, 4) for grid in LAYOUT_GRIDS])
    pixels, edges = np.maximum(cells[:, :1], 1), cells[:, 1:2]
    direction = cells[:, 2:] / (edges + _FEW_EDGES * pixels)
    return to_bytes(np.hstack([255 * edges / pixels / _FULL_DENSITY, 128 + 127 * direction]))


def cells_match(layouts: np.ndarray, grid: int, cells: Sequence[EdgeCell]) -> np.ndarray:
    """How well (n, 85, 3) layouts show the cells, from 0 to 1. Other cells are free."""
    blocks_of_one = layouts.reshape(len(layouts), -1, 1)
    return cells_matcher(grid, cells)(blocks_of_one, np.arange(len(layouts)))[:, 0]


def cells_matcher(grid: int, cells: Sequence[EdgeCell]) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """The same for layouts that are filed in blocks, as sketches are, and the numbers of some blocks."""
    columns = np.array([3 * cell_number(grid, cell.row, cell.column) for cell in cells])
    terms = np.zeros((len(cells), 5), np.float32)
    for row, cell in zip(terms, cells, strict=True):
        # The distance in density is a × byte + b, and the agreement in direction c × byte + d × byte + e.
        row[4] = 1
        if cell.density is not None:
            row[:2] = np.array([1 / 255, -cell.density]) / _DENSITY_TOLERANCE
        if cell.orientation is not None:
            doubled = np.radians(2 * cell.orientation)
            row[2:4] = np.array([np.cos(doubled), np.sin(doubled)]) / 254
            row[4] = 0.5 - 128 * row[2:4].sum()
    return lambda codes, blocks: _cells_match(codes, blocks, columns, terms)


def grid_cells(layouts: np.ndarray, grid: int) -> np.ndarray:
    """One grid of (n, 85, 3) layouts as (n, 3 × grid²) rows, to be compared by L1 distance."""
    first = cell_number(grid, 0, 0)
    return layouts[:, first : first + grid**2].reshape(len(layouts), 3 * grid**2)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _cells_match(codes: np.ndarray, blocks: np.ndarray, columns: np.ndarray, terms: np.ndarray) -> np.ndarray:
    matches = np.zeros((len(blocks), codes.shape[2]), np.float32)
    one, share = np.float32(1), np.float32(1 / len(columns))
    for number, block in enumerate(blocks):
        for cell, column in enumerate(columns):
            a, b, c, d, e = terms[cell, 0], terms[cell, 1], terms[cell, 2], terms[cell, 3], terms[cell, 4]
            for member in range(codes.shape[2]):
                gap = a * codes[block, column, member] + b
                along = min(
                    c * codes[block, column + 1, member] + d * codes[block, column + 2, member] + e, one
                )
                matches[number, member] += share * along * along / (one + gap * gap)
    return matches


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _sum_edges(across: np.ndarray, down: np.ndarray, visible: np.ndarray) -> np.ndarray:
    height, width = across.shape
    sums = np.zeros((FINEST, FINEST, 4), np.float32)
    for row in range(FINEST):
        columns = np.zeros((4, width), np.float32)
        for y in range(row * height // FINEST, (row + 1) * height // FINEST):
            for x in range(width):
                dx, dy, seen = np.float32(across[y, x]), np.float32(down[y, x]), np.float32(visible[y, x])
                energy = dx * dx + dy * dy
                edge = seen * np.float32(energy >= _EDGE_STRENGTH**2)
                scale = edge / max(energy, np.float32(1))
                columns[0, x] += seen
                columns[1, x] += edge
                columns[2, x] += scale * (dy * dy - dx * dx)
                columns[3, x] += scale * (dx * dy + dx * dy)
        for column in range(FINEST):
            for x in range(column * width // FINEST, (column + 1) * width // FINEST):
                for quantity in range(4):
                    sums[row, column, quantity] += columns[quantity, x]
    return sums
