"""How unlike two frames remain once the motion of the camera and of things in view is allowed for."""

import cv2
import numba
import numpy as np

from features.vision.cuts.miniature import HEIGHT, WIDTH

BLOCK = 8
# A block may move this many pixels from where the camera's motion takes it.
REACH = 3
# The camera's motion is sought at half size, in a correlation of this many rows and columns.
ROWS, COLUMNS = 32, 40
# What a block without any edge counts for, against 64 for one full of them: faint noise is no mismatch.
EMPTY_BLOCK_ENERGY = 1.0
# Detail fainter than this many grey levels is taken for noise.
NOISE = 0.7


def detail(grey: np.ndarray) -> np.ndarray:
    """The edges of a (HEIGHT, WIDTH) float32 picture, about equally strong in light and in shade."""
    edges = cv2.GaussianBlur(grey, (3, 3), 0) - cv2.blur(grey, (7, 7))
    energy = cv2.blur(edges * edges, (9, 9))
    return edges / np.sqrt(energy + np.float32(cv2.mean(energy)[0] / 4 + NOISE**2))


def mismatch(before: np.ndarray, after: np.ndarray) -> float:
    """The share of two frames' `detail` that no nearby block of the other explains, from 0 to 1."""
    still = _block_mismatch(before, after, 0, 0)
    shift = camera_shift(before, after)
    if max(map(abs, shift)) > 1:
        return min(still, _block_mismatch(before, after, *shift))
    return still


def camera_shift(before: np.ndarray, after: np.ndarray) -> tuple[int, int]:
    """The peak of the cross-correlation, in pixels down and right."""
    spectra = []
    for picture in (after, before):
        padded = np.zeros((ROWS, COLUMNS), np.float32)
        padded[: HEIGHT // 2, : WIDTH // 2] = picture[::2, ::2]
        spectra.append(cv2.dft(padded))
    correlation = cv2.idft(cv2.mulSpectrums(spectra[0], spectra[1], 0, conjB=True))
    x, y = cv2.minMaxLoc(correlation)[3]
    return 2 * (y + ROWS // 2) % (2 * ROWS) - ROWS, 2 * (x + COLUMNS // 2) % (2 * COLUMNS) - COLUMNS


@numba.njit(cache=True, nogil=True, fastmath=True)
def _block_mismatch(before: np.ndarray, after: np.ndarray, down: int, right: int) -> float:
    pad = REACH + COLUMNS
    padded = np.zeros((HEIGHT + 2 * pad, WIDTH + 2 * pad), np.float32)
    padded[pad : pad + HEIGHT, pad : pad + WIDTH] = after
    errors, energies = np.empty(WIDTH, np.float32), np.empty(WIDTH, np.float32)
    total_error = total_energy = 0.0
    for top in range(0, HEIGHT, BLOCK):
        best_error = np.full(WIDTH // BLOCK, 1e-3, np.float32)
        best_energy = np.full(WIDTH // BLOCK, 1e-4, np.float32)
        for dy in range(down - REACH, down + REACH + 1):
            for dx in range(right - REACH, right + REACH + 1):
                errors[:] = 0
                energies[:] = 0
                for y in range(top, top + BLOCK):
                    a, b = before[y], padded[y + dy + pad, dx + pad :]
                    for x in range(WIDTH):
                        errors[x] += (a[x] - b[x]) * (a[x] - b[x])
                        energies[x] += a[x] * a[x] + b[x] * b[x]
                for block in range(WIDTH // BLOCK):
                    error = energy = np.float32(0)
                    for x in range(BLOCK):
                        error += errors[block * BLOCK + x]
                        energy += energies[block * BLOCK + x]
                    if error * best_energy[block] < best_error[block] * energy:
                        best_error[block], best_energy[block] = error, energy
        total_error += best_error.sum()
        total_energy += best_energy.sum()
    return min(total_error / (total_energy + EMPTY_BLOCK_ENERGY * HEIGHT * WIDTH / BLOCK**2), 1.0)
