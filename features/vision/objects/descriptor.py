"""RootSIFT: each blob's orientation, and the histogram of gradients around it (Lowe; Arandjelović, Zisserman)."""

import math

import cv2
import numpy as np
from numba import njit

from features.vision.objects.detector import BASE_SIGMA, STEPS, Blobs, vertex

PATCH = 26  # samples a side, one more all round than the gradients
REACH = 9.0  # half of the described patch, in sigmas
ORIENTATION_PATCH = 16
ORIENTATION_REACH = 7.0
ORIENTATION_BINS = 36
SHARPER = 3  # patches are read this many levels below the blob's own
UPRIGHT_BIAS = 0.2  # settles near ties the same way in all upright pictures
RIVAL_PEAK = 0.65


def orientations(pyramid: list[np.ndarray], blobs: Blobs, rivals: bool) -> tuple[np.ndarray, np.ndarray]:
    """The blobs' numbers and their main gradient directions, in radians from x towards y.

    With `rivals`, a blob is listed once for each direction that might have won in another picture.
    """
    patches = _patches(pyramid, blobs, np.zeros_like(blobs.x), ORIENTATION_PATCH, ORIENTATION_REACH)
    return _peaks(*_gradients(patches), rivals)


def root_sift(pyramid: list[np.ndarray], blobs: Blobs, angle: np.ndarray) -> np.ndarray:
    """(n, 128) float32 of unit length: 4 × 4 cells of 8 directions, square-rooted."""
    magnitude, direction = _gradients(_patches(pyramid, blobs, angle, PATCH, REACH))
    return _pool(magnitude, direction)


def _patches(
    pyramid: list[np.ndarray], blobs: Blobs, angle: np.ndarray, side: int, reach: float
) -> np.ndarray:
    level = np.maximum(np.rint(STEPS * np.log2(blobs.sigma / BASE_SIGMA)).astype(np.int64) - SHARPER, 0)
    octave_of = np.minimum(level // STEPS, len(pyramid) - 1)
    frames = np.stack([blobs.x, blobs.y, np.cos(angle), np.sin(angle)], axis=1).astype(np.float32)
    frames[:, 2:] *= (blobs.sigma * 2 * reach / side)[:, None]
    patches = np.empty((len(level), side, side), np.float32)
    for number, octave in enumerate(pyramid):
        _sample(
            octave, np.flatnonzero(octave_of == number), level - number * STEPS, frames / 2**number, patches
        )
    return patches


def _gradients(patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    across = patches[:, 1:-1, 2:] - patches[:, 1:-1, :-2]
    down = patches[:, 2:, 1:-1] - patches[:, :-2, 1:-1]
    magnitude, direction = cv2.cartToPolar(across.reshape(1, -1), down.reshape(1, -1))
    return magnitude.reshape(across.shape), direction.reshape(across.shape)


@njit(cache=True, nogil=True, fastmath=True)
def _sample(
    octave: np.ndarray, chosen: np.ndarray, level: np.ndarray, frames: np.ndarray, patches: np.ndarray
) -> None:
    """Fill the chosen patches by bilinear interpolation. A frame is (x, y, step across x, step across y)."""
    side = patches.shape[1]
    right, bottom = np.float32(octave.shape[2] - 1.01), np.float32(octave.shape[1] - 1.01)
    zero, half, one = np.float32(0), np.float32((side - 1) / 2), np.uint32(1)
    for blob in chosen:
        plane, patch = octave[level[blob]], patches[blob]
        x0, y0, cos, sin = frames[blob, 0], frames[blob, 1], frames[blob, 2], frames[blob, 3]
        for row in range(side):
            for column in range(side):
                u, v = np.float32(column) - half, np.float32(row) - half
                x, y = (
                    min(max(x0 + cos * u - sin * v, zero), right),
                    min(max(y0 + sin * u + cos * v, zero), bottom),
                )
                i, j = np.uint32(y), np.uint32(x)
                upper = plane[i, j] + (plane[i, j + one] - plane[i, j]) * (x - np.float32(j))
                lower = plane[i + one, j] + (plane[i + one, j + one] - plane[i + one, j]) * (
                    x - np.float32(j)
                )
                patch[row, column] = upper + (lower - upper) * (y - np.float32(i))


@njit(cache=True, nogil=True, fastmath=True)
def _peaks(magnitude: np.ndarray, direction: np.ndarray, rivals: bool) -> tuple[np.ndarray, np.ndarray]:
    count, side = magnitude.shape[:2]
    bins, to_bin = ORIENTATION_BINS, ORIENTATION_BINS / (2 * math.pi)
    window = np.exp(-((np.arange(side) - (side - 1) / 2) ** 2) / (2 * (side / 5) ** 2))
    bias = 1 + UPRIGHT_BIAS * np.cos(np.arange(bins) / to_bin + math.pi / 3)
    blobs, angles, found = np.empty(count * bins, np.int64), np.empty(count * bins, np.float32), 0
    votes, smooth = np.empty(bins), np.empty(bins)
    for blob in range(count):
        votes[:] = 0
        for y in range(side):
            for x in range(side):
                votes[int(direction[blob, y, x] * to_bin + 0.5) % bins] += (
                    magnitude[blob, y, x] * window[y] * window[x]
                )
        for b in range(bins):
            smooth[b] = 0
            for offset in range(-3, 4):
                smooth[b] += (4 - abs(offset)) * votes[(b + offset + bins) % bins]
        winner, top = 0, 0.0
        for b in range(bins):
            votes[b] = smooth[b] >= max(smooth[b - 1], smooth[(b + 1) % bins])
            top = max(top, smooth[b])
            if votes[b] * smooth[b] * bias[b] > votes[winner] * smooth[winner] * bias[winner]:
                winner = b
        for b in range(bins):
            if b == winner or (rivals and votes[b] and smooth[b] > RIVAL_PEAK * top):
                blobs[found] = blob
                angles[found] = (b + vertex(smooth[b - 1], smooth[b], smooth[(b + 1) % bins])) / to_bin
                found += 1
    return blobs[:found], angles[:found]


@njit(cache=True, nogil=True, fastmath=True)
def _pool(magnitude: np.ndarray, direction: np.ndarray) -> np.ndarray:
    count, side = magnitude.shape[:2]
    share = np.empty((side, 4), np.float32)  # of each sample along an axis, in each of the four cells
    for sample in range(side):
        place = (sample + 0.5) / side * 4.5 - 0.75
        for cell in range(4):
            share[sample, cell] = max(1 - abs(place - cell), 0) * math.exp(-((place - 1.5) ** 2) / 12)
    descriptors = np.zeros((count, 128), np.float32)
    columns = np.empty((side, 8), np.float32)
    cells = np.empty(32, np.float32)
    for blob in range(count):
        out = descriptors[blob]
        for y in range(side):
            columns[:] = 0
            for x in range(side):
                place = direction[blob, y, x] * np.float32(4 / math.pi)
                low = np.uint32(place)
                upper = magnitude[blob, y, x] * (place - np.float32(low))
                columns[x, low & 7] = magnitude[blob, y, x] - upper
                columns[x, (low + 1) & 7] = upper
            cells[:] = 0
            for x in range(side):
                for cell in range(4):
                    for b in range(8):
                        cells[cell * 8 + b] += share[x, cell] * columns[x, b]
            for cell in range(4):
                for b in range(32):
                    out[cell * 32 + b] += share[y, cell] * cells[b]
        energy, total = np.float32(0), np.float32(1e-9)
        for b in range(128):
            energy += out[b] * out[b]
        for b in range(128):  # Lowe's clipping, against glare and hard shadows
            out[b] = min(out[b], np.float32(0.2) * math.sqrt(energy))
            total += out[b]
        for b in range(128):
            out[b] = math.sqrt(out[b] / total)
    return descriptors
