"""Reduces a decoded frame to the few pixels in which cuts are sought."""

import numba
import numpy as np

WIDTH, HEIGHT = 64, 48
# Reading every pixel would cost a third as much as decoding it. A 4 × 4 sample of each cell is enough to
# average away grain and fine texture.
TAPS = 4


def miniature(
    luma: np.ndarray, blue: np.ndarray, red: np.ndarray, width: int, full_range: bool
) -> np.ndarray:
    """A (3, HEIGHT, WIDTH) uint8 RGB picture from the 8-bit Y, Cb and Cr planes of a 4:2:0 frame.

    The planes' rows may be padded: `width` is the frame's own.
    """
    return _miniature(luma, blue, red, width, full_range)


@numba.njit(cache=True, nogil=True, fastmath=True)
def _miniature(
    luma: np.ndarray, blue: np.ndarray, red: np.ndarray, width: int, full_range: bool
) -> np.ndarray:
    columns = ((np.arange(WIDTH * TAPS) * 2 + 1) * width // (2 * WIDTH * TAPS)).astype(np.uint32)
    rows = (np.arange(HEIGHT * TAPS) * 2 + 1) * len(luma) // (2 * HEIGHT * TAPS)
    black, gain = np.float32(0 if full_range else 16), np.float32(1 if full_range else 255 / 219)
    rgb = np.empty((3, HEIGHT, WIDTH), np.uint8)
    band = np.empty(width, np.uint16)
    cells = np.empty((3, WIDTH), np.int32)
    for y in range(HEIGHT):
        a, b, c, d = luma[rows[4 * y]], luma[rows[4 * y + 1]], luma[rows[4 * y + 2]], luma[rows[4 * y + 3]]
        for x in range(width):
            band[x] = np.uint16(a[x]) + b[x] + c[x] + d[x]
        blues, reds = blue[rows[4 * y + 2] // 2], red[rows[4 * y + 2] // 2]
        for x in range(WIDTH):
            i, j, k, m = columns[4 * x], columns[4 * x + 1], columns[4 * x + 2], columns[4 * x + 3]
            cells[0, x] = band[i] + band[j] + band[k] + band[m]
            cells[1, x], cells[2, x] = blues[k >> np.uint32(1)], reds[k >> np.uint32(1)]
        for x in range(WIDTH):
            grey = np.float32(cells[0, x]) / np.float32(TAPS * TAPS) - black
            cb, cr = np.float32(cells[1, x] - 128), np.float32(cells[2, x] - 128)
            rgb[0, y, x] = _level(gain * (grey + np.float32(1.402) * cr))  # ITU-R BT.601
            rgb[1, y, x] = _level(gain * (grey - np.float32(0.344) * cb - np.float32(0.714) * cr))
            rgb[2, y, x] = _level(gain * (grey + np.float32(1.772) * cb))
    return rgb


@numba.njit(inline="always")
def _level(value: np.float32) -> np.int32:
    return np.int32(min(max(value + np.float32(0.5), np.float32(0)), np.float32(255)))
