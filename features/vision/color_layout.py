"""Color layout on grids of 1×1, 2×2, 4×4 and 8×8 (section 5.1).

Each cell of the finest grid keeps eight swatches: palette bins drawn evenly from its histogram. So a cell
that is half blue and half yellow stays blue and yellow, and a coarser cell is the swatches that it covers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numba import njit

from features.vision.histograms import LAYOUT_GRIDS, to_bytes
from features.vision.palette import BROAD_COLORS, NO_COLOR, Color, coarse_bins, likeness_of_bins

FINEST = LAYOUT_GRIDS[-1]
SWATCHES = 8


@dataclass(frozen=True)
class PaintedCell:
    row: int
    column: int
    color: Color


def painted_match(layouts: np.ndarray, grid: int, cells: Sequence[PaintedCell]) -> np.ndarray:
    """How well (n, 8, 8, 8) layouts show the painted cells, from 0 to 1. Other cells are free."""
    places = np.array([(cell.row, cell.column) for cell in cells]) * (FINEST // grid)
    likeness = np.stack([likeness_of_bins(cell.color) for cell in cells])
    return _painted_match(layouts, places, FINEST // grid, likeness)


def example_match(layouts: np.ndarray, grid: int, example: np.ndarray) -> np.ndarray:
    """Histogram intersection, cell by cell, with an example's layout. Its transparent cells are free."""
    return _example_match(layouts, example, FINEST // grid, _coarse_words())


def broad_roots(layouts: np.ndarray, grid: int) -> np.ndarray:
    """(n, 32 × grid²) vectors that are near each other where `example_match` is high."""
    return np.sqrt(_broad_counts(layouts, FINEST // grid, _coarse_words()), dtype=np.float32)


@cache
def _coarse_words() -> np.ndarray:
    """Each bin's shares of the broad colors, four to a word, so that one addition counts four of them."""
    shares = to_bytes(127 * coarse_bins())  # the 512 swatches of a 1×1 grid then sum within uint16
    return shares.astype(np.uint16).view(np.uint64)


@njit(cache=True, nogil=True)
def swatches(counts: np.ndarray) -> np.ndarray:
    """The layout descriptor, (8, 8, 8) uint8, from the palette histograms of the finest cells."""
    drawn = np.full((FINEST, FINEST, SWATCHES), NO_COLOR, np.uint8)
    for row in range(FINEST):
        for column in range(FINEST):
            step = counts[row, column].sum() / SWATCHES
            passed, swatch = 0.0, 0
            for color in range(NO_COLOR):
                passed += counts[row, column, color]
                while swatch < SWATCHES and passed > (swatch + 0.5) * step:
                    drawn[row, column, swatch] = color
                    swatch += 1
    return drawn


@njit(cache=True, nogil=True, fastmath=True)
def _painted_match(layouts: np.ndarray, places: np.ndarray, span: int, likeness: np.ndarray) -> np.ndarray:
    matches = np.empty(len(layouts), np.float32)
    for item in range(len(layouts)):
        roots = 0.0  # averaging roots prefers a fair match in every cell to a perfect one in half of them
        for cell in range(len(places)):
            alike = np.float32(0)
            for row in range(places[cell, 0], places[cell, 0] + span):
                for column in range(places[cell, 1], places[cell, 1] + span):
                    for swatch in range(SWATCHES):
                        alike += likeness[cell, layouts[item, row, column, swatch]]
            roots += np.sqrt(alike / (span * span * SWATCHES))
        matches[item] = (roots / len(places)) ** 2
    return matches


@njit(cache=True, nogil=True, inline="always")
def _count_broad_colors(layout: np.ndarray, span: int, coarse: np.ndarray, counts: np.ndarray) -> None:
    words = counts.view(np.uint64)
    words[:] = 0
    shift = (span > 1) + (span > 2) + (span > 4)
    for row in range(FINEST):
        for column in range(FINEST):
            cell = np.uint32((row >> shift) * (FINEST >> shift) + (column >> shift))
            for word in range(BROAD_COLORS // 4):
                total = np.uint64(0)
                for swatch in range(SWATCHES):
                    total += coarse[layout[row, column, swatch], word]
                words[cell, word] += total


@njit(cache=True, nogil=True)
def _example_match(layouts: np.ndarray, example: np.ndarray, span: int, coarse: np.ndarray) -> np.ndarray:
    model = np.empty(((FINEST // span) ** 2, BROAD_COLORS), np.uint16)
    counts = np.empty_like(model)
    _count_broad_colors(example, span, coarse, model)
    flat_model, flat_counts, volume = model.ravel(), counts.ravel(), max(model.sum(), 1)
    matches = np.empty(len(layouts), np.float32)
    for item in range(len(layouts)):
        _count_broad_colors(layouts[item], span, coarse, counts)
        common = np.uint32(0)
        for index in range(len(flat_model)):
            common = np.uint32(common + min(flat_model[index], flat_counts[index]))
        matches[item] = common / volume
    return matches


@njit(cache=True, nogil=True)
def _broad_counts(layouts: np.ndarray, span: int, coarse: np.ndarray) -> np.ndarray:
    counts = np.empty((len(layouts), (FINEST // span) ** 2, BROAD_COLORS), np.uint16)
    for item in range(len(layouts)):
        _count_broad_colors(layouts[item], span, coarse, counts[item])
    return counts.reshape(len(layouts), -1)
