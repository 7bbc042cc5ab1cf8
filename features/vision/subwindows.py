"""Multi-resolution, overlapping sub-windows (section 5.1), so that an example can match part of a picture.

Each of 64 windows has a histogram of broad colors and one of texture. Larger windows are looked at with less
resolution, so that all are about 64 pixels long and one description of the example serves for every size.
A descriptor is (bins, windows): a scan then compares all the windows at once.
"""

from functools import cache

import cv2
import numpy as np
from numba import njit

from features.vision import palette
from features.vision.binary_patterns import BY_RUN_LENGTH, sign_codes
from features.vision.geometry import Box
from features.vision.histograms import count_by_cell, levels, pack
from features.vision.picture import Picture

_GRID = 16
# A window's side in cells of the grid, and how many such windows fit along a side of the picture.
_SIZES = {16: 1, 12: 2, 8: 3, 6: 5, 4: 5}
_WINDOW_PIXELS = 64
_GROUPS = 16

WINDOWS = tuple(
    Box(column / _GRID, row / _GRID, side / _GRID, side / _GRID)
    for side, count in _SIZES.items()
    for row in np.linspace(0, _GRID - side, count).round().tolist()
    for column in np.linspace(0, _GRID - side, count).round().tolist()
)
# The bins that hold each kind of histogram.
COLOR = range(palette.BROAD_COLORS)
TEXTURE = range(COLOR.stop, COLOR.stop + 26)
COLOR_AND_TEXTURE = range(TEXTURE.stop)


def subwindows(picture: Picture) -> np.ndarray:
    """The descriptor: (58, 64) uint8. Its first window is the whole picture."""
    colors = palette.count_colors(picture, _GRID).reshape(-1, palette.SIZE) @ palette.coarse_bins()
    gradients, patterns = [], []
    for side in _SIZES:
        level = picture.scaled_to(_WINDOW_PIXELS * _GRID // side, shortest=_GRID)
        coverage = _coverage()[[window.width == side / _GRID for window in WINDOWS]]
        gradients.append(coverage @ _count(_gradient_codes(level.grey), level, 16))
        patterns.append(coverage @ _count(cv2.LUT(sign_codes(level.grey), BY_RUN_LENGTH), level, 10))
    histograms = (_coverage() @ colors, np.concatenate(gradients), np.concatenate(patterns))
    return np.ascontiguousarray(np.hstack([pack(counts) for counts in histograms]).T)


def part_distances(descriptors: np.ndarray, example: np.ndarray, bins: range) -> np.ndarray:
    """The L1 distance from a whole example to the nearest window in each of (n, 58, 64) descriptors."""
    return _nearest_windows(descriptors, example[:, 0].copy(), bins.start, bins.stop)[0]


def typical_windows(descriptors: np.ndarray) -> np.ndarray:
    """A sketch, (n, 16, 58) uint8. Windows overlap, so the means of some groups of them stand well for all."""
    return _group_means(descriptors, _GROUPS)


def best_part(descriptor: np.ndarray, example: np.ndarray, bins: range) -> Box:
    """The window of one picture that is most like the whole example."""
    return WINDOWS[_nearest_windows(descriptor[None], example[:, 0].copy(), bins.start, bins.stop)[1][0]]


def _count(codes: np.ndarray, level: Picture, bins: int) -> np.ndarray:
    return count_by_cell(codes, level.visible, _GRID, bins).reshape(-1, bins)


def _gradient_codes(grey: np.ndarray) -> np.ndarray:
    """Four levels of strength by four directions."""
    dx, dy = cv2.spatialGradient(grey)
    across, down = np.abs(dx), np.abs(dy)
    slanted = (2 * across < 5 * down) & (2 * down < 5 * across)
    direction = 2 * slanted.view(np.uint8) + np.where(slanted, (dx < 0) == (dy < 0), across > down)
    return 4 * levels(across + down, (20, 60, 160)) + direction


@cache
def _coverage() -> np.ndarray:
    """(windows, cells): 1 where a window covers a cell."""
    covered = np.zeros((len(WINDOWS), _GRID, _GRID), np.float32)
    for cells, window in zip(covered, WINDOWS, strict=True):
        cells[window.pixels(_GRID, _GRID)] = 1
    return covered.reshape(len(WINDOWS), -1)


_COUNT = len(WINDOWS)


@njit(cache=True, nogil=True, inline="always")
def _measure_windows(
    descriptor: np.ndarray, model: np.ndarray, first_bin: int, end_bin: int, sums: np.ndarray
) -> None:
    sums[:] = 0
    for index in range(first_bin, end_bin):
        found, wanted = descriptor[index], model[index]
        for window in range(_COUNT):
            sums[window] += max(found[window], wanted) - min(found[window], wanted)


@njit(cache=True, nogil=True)
def _nearest_windows(
    descriptors: np.ndarray, model: np.ndarray, first_bin: int, end_bin: int
) -> tuple[np.ndarray, np.ndarray]:
    distances, windows = np.empty(len(descriptors), np.float32), np.empty(len(descriptors), np.uint8)
    sums = np.empty(_COUNT, np.uint16)
    for item in range(len(descriptors)):
        _measure_windows(descriptors[item], model, first_bin, end_bin, sums)
        windows[item] = sums.argmin()
        distances[item] = sums[windows[item]]
    return distances, windows


@njit(cache=True, nogil=True)
def _group_means(descriptors: np.ndarray, groups: int) -> np.ndarray:
    """Each group forms around the window that is farthest from the groups before it."""
    bins = descriptors.shape[1]
    means = np.empty((len(descriptors), groups, bins), np.uint8)
    sums, group_of = np.empty(_COUNT, np.uint16), np.empty(_COUNT, np.int64)
    for item, descriptor in enumerate(descriptors):
        nearest = np.full(_COUNT, 2**16 - 1, np.uint16)
        for group in range(groups):
            _measure_windows(descriptor, descriptor[:, nearest.argmax()], 0, bins, sums)
            for window in range(_COUNT):
                if sums[window] < nearest[window]:
                    nearest[window], group_of[window] = sums[window], group
        totals, sizes = np.zeros((groups, bins), np.int32), np.zeros(groups, np.int32)
        for window in range(_COUNT):
            sizes[group_of[window]] += 1
            for index in range(bins):
                totals[group_of[window], index] += descriptor[index, window]
        for group in range(groups):
            source = group if sizes[group] else 0  # a plain picture has fewer groups
            for index in range(bins):
                means[item, group, index] = totals[source, index] / sizes[source] + 0.5
    return means
