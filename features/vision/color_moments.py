"""A sketch of the color layout, for painted queries: each cell of each grid as a mean color and a spread.

A cell is taken for a Gaussian cloud of colors, whose mean likeness to a painted color has a closed form.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numba import njit

from features.vision import palette
from features.vision.color_layout import FINEST, SWATCHES, PaintedCell
from features.vision.histograms import LAYOUT_GRIDS, cell_number, to_bytes
from features.vision.sketches import BLOCK

_USUAL_TOLERANCES = np.array([0.3, palette.TINT_TOLERANCE, palette.TINT_TOLERANCE], np.float32)
# A byte is 255 × (value + offset) × factor, for lightness and the two axes of tint.
_OFFSETS, _FACTORS = np.array([0, 1, 1], np.float32), np.array([1, 0.5, 0.5], np.float32)
_COARSEST = 4  # a larger cell is seldom one cloud of colors, so it is estimated from its parts


def moments(layouts: np.ndarray) -> np.ndarray:
    """(n, 340) uint8 from (n, 8, 8, 8) layouts: for each cell, its mean color and how uniform it is."""
    grids = [_finest_means(layouts, _bin_values())]
    while len(grids) < len(LAYOUT_GRIDS):
        rows = grids[0][:, ::2] + grids[0][:, 1::2]
        grids.insert(0, (rows[:, :, ::2] + rows[:, :, 1::2]) / 4)
    cells = np.concatenate([each.reshape(len(layouts), -1, 4) for each in grids], axis=1)
    spread = np.maximum(cells[..., 3] - np.square(cells[..., :3]) @ _USUAL_TOLERANCES**-2, 0)
    cells[..., 3] = 1 / np.sqrt(np.sqrt(1 + 2 * spread))
    cells += np.append(_OFFSETS, np.float32(0))
    return to_bytes(cells * np.append(255 * _FACTORS, np.float32(255))).reshape(len(layouts), -1)


def painted_matcher(
    grid: int, cells: Sequence[PaintedCell]
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """For moments that are filed in blocks, a value that rises with `color_layout.painted_match`."""
    fine = max(grid, _COARSEST)
    columns = 4 * np.array([_parts_of(cell, fine // grid, fine) for cell in cells])
    colors = palette.oklab(np.array([cell.color for cell in cells]))
    tolerances = np.tile(_USUAL_TOLERANCES, (len(cells), 1))
    tolerances[:, 0] = palette.lightness_tolerance(palette.tint(colors))
    factors, targets = 1 / (255 * _FACTORS * tolerances), (_coordinates(colors) + _OFFSETS) / tolerances
    return lambda codes, blocks: _painted_match(codes, blocks, columns, factors, targets)


def _parts_of(cell: PaintedCell, span: int, grid: int) -> list[int]:
    top, left = span * cell.row, span * cell.column
    return [cell_number(grid, top + row, left + column) for row, column in np.ndindex(span, span)]


def _coordinates(colors: np.ndarray) -> np.ndarray:
    tints = palette.tint(colors)
    return np.column_stack([colors[:, 0], tints.real, tints.imag]).astype(np.float32)


@cache
def _bin_values() -> np.ndarray:
    """(256, 4): each bin's coordinates, and the sum of their squares. Transparency counts as a middle grey."""
    colors = np.tile([0.5, 0, 0], (palette.SIZE, 1))
    colors[: len(palette.palette().colors)] = palette.palette().colors
    places = _coordinates(colors)
    return np.column_stack([places, np.square(places) @ _USUAL_TOLERANCES**-2])


@njit(cache=True, nogil=True, fastmath=True)
def _finest_means(layouts: np.ndarray, values: np.ndarray) -> np.ndarray:
    means = np.zeros((len(layouts), FINEST, FINEST, 4), np.float32)
    for item, row, column in np.ndindex(len(layouts), FINEST, FINEST):
        for index in range(4):
            total = np.float32(0)
            for swatch in range(SWATCHES):
                total += values[layouts[item, row, column, swatch], index]
            means[item, row, column, index] = total / SWATCHES
    return means


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _painted_match(
    codes: np.ndarray, blocks: np.ndarray, columns: np.ndarray, factors: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    matches = np.zeros((len(blocks), BLOCK), np.float32)
    one, half, alike = np.float32(1), np.float32(0.5), np.empty(BLOCK, np.float32)
    for number, block in enumerate(blocks):
        for cell in range(len(columns)):
            (a, b, c), (x, y, z) = factors[cell], targets[cell]
            alike[:] = 0
            for column in columns[cell]:
                values = codes[block, column : column + 4]
                for member in range(BLOCK):
                    gaps = a * values[0, member] - x, b * values[1, member] - y, c * values[2, member] - z
                    uniform = np.float32(1 / 255) * values[3, member]
                    gap = half * (gaps[0] ** 2 + gaps[1] ** 2 + gaps[2] ** 2) * (uniform * uniform) ** 2
                    alike[member] += (
                        uniform / (one + gap + half * gap * gap)
                    ) ** 2  # the divisor stands for exp(gap)
            for member in range(BLOCK):
                matches[number, member] += np.sqrt(alike[member])
    return matches
