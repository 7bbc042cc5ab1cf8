"""The edge map: the strongest edge of each small cell, in one byte.

Keeping each cell's strongest is a local threshold, as section 4.3.1 of C-BIRD asks for. A byte is 0 for no
edge, or else holds the gradient's direction and the edge's offset from the cell's centre along it.
"""

import math

import cv2
import numpy as np
from numba import njit

CELL = 6  # pixels a side
DIRECTIONS = 30  # over half a turn: which side is lighter depends on the background
OFFSETS = 8  # a pixel apart
SCENE_CONTRAST = 36  # of Sobel's gradient, about three times the step in grey levels


def _decoding() -> np.ndarray:
    direction, offset = np.divmod(np.arange(256) - 1, OFFSETS)
    angle, along = direction * math.pi / DIRECTIONS, offset - (OFFSETS - 1) / 2
    x, y = np.cos(angle), np.sin(angle)
    return np.column_stack([CELL / 2 + along * x, CELL / 2 + along * y, x, y, direction]).astype(np.float32)


# For each byte: the edge's x and y in its cell, its unit normal, and its direction's number.
DECODED = _decoding()


def edge_map(pixels: np.ndarray, contrast: int = SCENE_CONTRAST) -> np.ndarray:
    """(rows, columns) uint8, from the channel of `pixels` that changes most at each place."""
    smooth = cv2.GaussianBlur(pixels, (5, 5), 1.0)
    across, down = (
        cv2.Sobel(smooth, cv2.CV_16S, dx, 1 - dx, borderType=cv2.BORDER_REPLICATE) for dx in (1, 0)
    )
    ridges = cv2.Canny(across, down, contrast, contrast, L2gradient=True)
    return _strongest(ridges, across.reshape(*ridges.shape, -1), down.reshape(*ridges.shape, -1))


def edge_points(edges: np.ndarray) -> np.ndarray:
    """(n, 5) float32: x, y, unit normal and direction's number."""
    row, column = np.nonzero(edges)
    points = DECODED[edges[row, column]]
    points[:, 0] += column * CELL
    points[:, 1] += row * CELL
    return points


@njit(cache=True, nogil=True, fastmath=True)
def _strongest(ridges: np.ndarray, across: np.ndarray, down: np.ndarray) -> np.ndarray:
    height, width, channels = across.shape
    edges = np.zeros((-(-height // CELL), -(-width // CELL)), np.uint8)
    for row in range(edges.shape[0]):
        for column in range(edges.shape[1]):
            top, best = 0, (0, 0, 0)
            for y in range(row * CELL, min(row * CELL + CELL, height)):
                for x in range(column * CELL, min(column * CELL + CELL, width)):
                    if ridges[y, x]:
                        for channel in range(channels):
                            strength = int(across[y, x, channel]) ** 2 + int(down[y, x, channel]) ** 2
                            if strength > top:
                                top, best = strength, (y, x, channel)
            if top:
                direction = round(math.atan2(down[best], across[best]) * DIRECTIONS / math.pi) % DIRECTIONS
                normal = DECODED[1 + direction * OFFSETS]
                along = (best[1] % CELL - (CELL - 1) / 2) * normal[2] + (
                    best[0] % CELL - (CELL - 1) / 2
                ) * normal[3]
                edges[row, column] = 1 + direction * OFFSETS + int(along + OFFSETS / 2)
    return edges
