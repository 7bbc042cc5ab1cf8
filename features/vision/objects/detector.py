"""Blobs and saddles at every scale: extrema of the Hessian's determinant in a Gaussian pyramid."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

BASE_SIGMA = 1.6
STEPS = 3  # levels to an octave
SMALLEST_OCTAVE = 16  # pixels a side
FAINTEST = 0.8  # grey levels of response: below this a blob is noise
NEIGHBOURHOOD = 64  # pixels, within which blobs compete to be kept
SIZE_POWER = 0.5
CROWD_POWER = 0.2


@dataclass(frozen=True)
class Blobs:
    """Centres and sizes in pixels of the pyramid's base, most worth keeping first."""

    x: np.ndarray
    y: np.ndarray
    sigma: np.ndarray


def gaussian_pyramid(grey: np.ndarray) -> list[np.ndarray]:
    """One (STEPS + 2, height, width) float32 array an octave. Level l is blurred by BASE_SIGMA * 2^(l/STEPS)."""
    sigmas = BASE_SIGMA * 2 ** (np.arange(STEPS + 2) / STEPS)
    base = cv2.GaussianBlur(grey.astype(np.float32), (9, 9), math.sqrt(BASE_SIGMA**2 - 0.7**2))
    octaves = []
    while min(base.shape) >= SMALLEST_OCTAVE:
        octave = np.empty((len(sigmas), *base.shape), np.float32)
        octave[0] = base
        for level, blur in enumerate(np.sqrt(np.diff(sigmas**2))):
            side = 2 * math.ceil(3 * blur) + 1
            cv2.GaussianBlur(octave[level], (side, side), blur, dst=octave[level + 1])
        octaves.append(octave)
        base = octave[STEPS, ::2, ::2]
    return octaves


def find_blobs(pyramid: list[np.ndarray], mask: np.ndarray | None, most: int) -> Blobs:
    """The `most` best blobs whose centres lie on `mask`.

    Ranking is relative, so a dim picture keeps the same blobs as a bright one. It favours large blobs,
    which outlast a change of view, and those with few stronger ones near, so that foliage does not take all.
    """
    found = [np.empty((0, 4), np.float32)]
    for number, octave in enumerate(pyramid):
        found.append(_extrema(_hessian(octave)) * np.array([2**number] * 3 + [1], np.float32))
    blobs = np.concatenate(found)
    if mask is not None:
        blobs = blobs[mask[blobs[:, 1].astype(int), blobs[:, 0].astype(int)]]
    x, y, sigma, response = blobs.T
    worth = response * sigma**SIZE_POWER
    place = (y // NEIGHBOURHOOD * 4096 + x // NEIGHBOURHOOD).astype(np.int64)
    order = np.lexsort((-worth, place))
    stronger_near = np.arange(len(order)) - np.searchsorted(place[order], place[order])
    best = order[np.argsort(-worth[order] / (2 + stronger_near) ** CROWD_POWER, kind="stable")[:most]]
    return Blobs(x[best], y[best], sigma[best])


@njit(cache=True, nogil=True, fastmath=True)
def _hessian(octave: np.ndarray) -> np.ndarray:
    """The magnitude of the scale-normalized determinant at every pixel of every level."""
    levels, height, width = octave.shape
    response = np.zeros(octave.shape, np.float32)
    for level in range(levels):
        norm = np.float32((BASE_SIGMA * 2 ** (level / STEPS)) ** 4)
        for y in range(1, height - 1):
            above, row, below = octave[level, y - 1], octave[level, y], octave[level, y + 1]
            out = response[level, y]
            for x in range(width - 2):
                xx = row[x] + row[x + 2] - row[x + 1] - row[x + 1]
                yy = above[x + 1] + below[x + 1] - row[x + 1] - row[x + 1]
                xy = (above[x] + below[x + 2] - above[x + 2] - below[x]) * np.float32(0.25)
                out[x + 1] = abs(xx * yy - xy * xy) * norm
    return response


@njit(cache=True, nogil=True, fastmath=True)
def _extrema(response: np.ndarray) -> np.ndarray:
    """Rows of (x, y, sigma, response) for the values that exceed their 26 neighbours."""
    levels, height, width = response.shape
    found = np.empty((height * width // 2, 4), np.float32)
    peak = np.zeros(width, np.bool_)
    count = 0
    for level in range(1, levels - 1):
        for y in range(3, height - 3):
            above, row, below = response[level, y - 1], response[level, y], response[level, y + 1]
            for x in range(width - 2):  # no branch, so that it runs on vectors
                around = max(above[x], above[x + 1], above[x + 2], below[x], below[x + 1], below[x + 2])
                peak[x + 1] = row[x + 1] > max(around, row[x], row[x + 2], np.float32(FAINTEST**2))
            for x in range(3, width - 3):
                if not peak[x]:
                    continue
                value, finer, coarser = row[x], response[level - 1], response[level + 1]
                rival = np.float32(0)
                for v in range(y - 1, y + 2):
                    for u in range(x - 1, x + 2):
                        rival = max(rival, finer[v, u], coarser[v, u])
                if value > rival:
                    step = level + vertex(finer[y, x], value, coarser[y, x])
                    found[count, 0] = x + vertex(row[x - 1], value, row[x + 1])
                    found[count, 1] = y + vertex(above[x], value, below[x])
                    found[count, 2] = BASE_SIGMA * 2 ** (step / STEPS)
                    found[count, 3] = math.sqrt(value)
                    count += 1
    return found[:count]


@njit(cache=True, nogil=True)
def vertex(before: float, peak: float, after: float) -> float:
    """Where the parabola through three samples peaks, relative to the middle one."""
    return 0.5 * (after - before) / max(2 * peak - before - after, 1e-9)
