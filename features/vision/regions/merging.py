"""Region growing and merging (section 2).

The paper gives no rule. Here the two neighbours with the least contrast merge first. Contrast is high when
they differ in color or texture, a strong boundary parts them, both are large, and they barely touch.
"""

import numpy as np
from numba import njit

from features.vision.regions.adjacency import Borders
from features.vision.regions.color import BINS

SALIENT_CONTRAST = 0.2  # neighbours with less contrast than this are one region
TEXTURE_WEIGHT = 0.4
UNLIKE_TEXTURES = 0.8
SIZE_POWER = 0.4
CONTACT_POWER = 0.3
FIRST_TEXTURE = 1 + BINS**3
LENGTH, STRENGTH, CONTRAST = range(3)


def merge(
    histograms: np.ndarray, textures: np.ndarray, borders: Borders, least_area: float, most_regions: int
) -> np.ndarray:
    """For each patch, the patch that stands for its region.

    `histograms` and `textures` are sums over each patch's pixels. Only a region with no neighbour left can
    end smaller than `least_area` pixels, or beyond the number `most_regions`.
    """
    areas = histograms.sum(axis=1)
    sums = np.column_stack([areas, histograms, textures]).astype(np.float32)
    measures = np.column_stack([borders.lengths, borders.strengths, np.zeros(len(borders.pairs))])
    return _merge(sums, borders.pairs.astype(np.int32), measures, areas.sum(), least_area, most_regions)


@njit(cache=True, nogil=True)
def _merge(
    sums: np.ndarray, pairs: np.ndarray, measures: np.ndarray, area: float, least_area: float, most: int
) -> np.ndarray:
    owners = np.arange(len(sums))
    borders = len(pairs)
    for i in range(borders):
        measures[i, CONTRAST] = _contrast(sums[pairs[i, 0]], sums[pairs[i, 1]], measures[i], area)
    while borders:
        weakest = _weakest(sums, pairs, measures, borders, np.inf)
        if measures[weakest, CONTRAST] >= SALIENT_CONTRAST:
            small = _weakest(sums, pairs, measures, borders, least_area)
            if small >= 0:
                weakest = small
            elif _count_bordering(pairs, borders, len(sums)) <= most:
                break
        kept, absorbed = pairs[weakest, 0], pairs[weakest, 1]
        owners[absorbed] = kept
        borders = _absorb(sums, pairs, measures, borders, kept, absorbed, area)
    for patch in range(len(owners)):
        while owners[patch] != owners[owners[patch]]:
            owners[patch] = owners[owners[patch]]
    return owners


@njit(cache=True, nogil=True)
def _count_bordering(pairs: np.ndarray, borders: int, patches: int) -> int:
    """What borders on nothing, such as the unpainted patches of a sketch, must not force the rest to merge."""
    seen = np.zeros(patches, np.int32)
    for i in range(borders):
        seen[pairs[i, 0]] = seen[pairs[i, 1]] = 1
    return seen.sum()


@njit(cache=True, nogil=True)
def _weakest(sums: np.ndarray, pairs: np.ndarray, measures: np.ndarray, borders: int, below: float) -> int:
    """The border of least contrast among those of regions smaller than `below`, or -1."""
    weakest, least = -1, np.inf
    for i in range(borders):
        if measures[i, CONTRAST] < least and min(sums[pairs[i, 0], 0], sums[pairs[i, 1], 0]) < below:
            weakest, least = i, measures[i, CONTRAST]
    return weakest


@njit(cache=True, nogil=True)
def _absorb(
    sums: np.ndarray,
    pairs: np.ndarray,
    measures: np.ndarray,
    borders: int,
    kept: int,
    absorbed: int,
    area: float,
) -> int:
    """Join two regions, leaving one border with each of their neighbours. Returns how many borders remain."""
    for k in range(sums.shape[1]):
        sums[kept, k] += sums[absorbed, k]
    border_with = np.full(len(sums), -1, np.int32)
    i = 0
    while i < borders:
        has_first = (pairs[i, 0] == kept) | (pairs[i, 0] == absorbed)
        has_second = (pairs[i, 1] == kept) | (pairs[i, 1] == absorbed)
        if not has_first | has_second:
            i += 1
            continue
        neighbour = pairs[i, 1] if has_first else pairs[i, 0]
        if has_first != has_second:
            if border_with[neighbour] < 0:
                border_with[neighbour] = i
            else:
                measures[border_with[neighbour], LENGTH] += measures[i, LENGTH]
                measures[border_with[neighbour], STRENGTH] += measures[i, STRENGTH]
            border = border_with[neighbour]
            pairs[border, 0], pairs[border, 1] = kept, neighbour
            measures[border, CONTRAST] = _contrast(sums[kept], sums[neighbour], measures[border], area)
            if border == i:
                i += 1
                continue
        borders -= 1
        pairs[i, 0], pairs[i, 1] = pairs[borders, 0], pairs[borders, 1]
        for k in range(3):
            measures[i, k] = measures[borders, k]
    return borders


@njit(cache=True, nogil=True, fastmath=True)
def _contrast(first: np.ndarray, second: np.ndarray, border: np.ndarray, area: float) -> float:
    overlap, texture = np.float32(0), np.float32(0)
    for k in range(1, FIRST_TEXTURE):
        overlap += np.sqrt(first[k] * second[k])
    for k in range(FIRST_TEXTURE, len(first)):
        texture += (first[k] / first[0] - second[k] / second[0]) ** 2
    hellinger = np.sqrt(max(1 - overlap / np.sqrt(first[0] * second[0]), 0.0))
    texture /= len(first) - FIRST_TEXTURE
    difference = hellinger + TEXTURE_WEIGHT * np.sqrt(texture)
    # Energies change slowly across a texture's edge, so the edge is weak even between very unlike textures.
    boundary = border[STRENGTH] / border[LENGTH] + UNLIKE_TEXTURES * texture
    size = first[0] * second[0] / (first[0] + second[0]) / area
    contact = border[LENGTH] / np.sqrt(min(first[0], second[0]))
    return difference * boundary * size**SIZE_POWER / contact**CONTACT_POWER
