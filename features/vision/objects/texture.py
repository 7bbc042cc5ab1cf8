"""Step two, texture support (C-BIRD, sections 4.3.1 and 4.3.2): edge separation against direction, by locale."""

import cmath
import math

import numpy as np
from numba import njit

from features.vision.objects.edges import CELL, DECODED
from features.vision.objects.model import COLOR_SIDE, PADDING, Model
from features.vision.objects.scene import Scene
from features.vision.objects.shape import SAME_DIRECTION
from features.vision.objects.tiles import TILE

FARTHEST = 192  # pixels: a greater separation counts as infinite
SEPARATIONS, ANGLES = 8, 8  # the histogram has one more row, for infinity
COMPARED = 3  # the heaviest locales


def texture_histograms(model: Model, scene: Scene, pose: np.ndarray) -> np.ndarray:
    """(locales, 2, 9, 8): each locale's histogram in the model, adjusted to the pose, and in the scene.

    In the scene the envelope is the model's own, put in place: the scene's may run on into the background.
    """
    centre, turn = complex(*pose[:2]), complex(*pose[2:4])
    level, middle = model.level(abs(turn)), complex(*model.extent) / 2
    reach = abs(turn * middle)
    left, top = (max(int((along - reach) / CELL), 0) for along in pose[:2])
    side = int(2 * reach / CELL) + 2
    window = scene.edges[top : top + side, left : left + side].copy()
    tiles = COLOR_SIDE / TILE
    from_scene = tiles / turn, tiles * ((complex(left, top) * CELL - centre) / turn + middle)
    from_level = complex(tiles / level.side), -tiles / level.side * complex(PADDING, PADDING)
    return np.array(
        [
            (
                texture_histogram(_enveloped(level.edges, envelope, *from_level), turn / level.side),
                texture_histogram(_enveloped(window, envelope, *from_scene), 1 + 0j),
            )
            for envelope in map(model.locales.envelope, range(min(COMPARED, len(model.mfcs))))
        ]
    )


def texture_support(model: Model, histograms: np.ndarray) -> float:
    """The histograms' intersection (equation 6), averaged over the locales that have edges by their mass."""
    mass = model.locales.mass[: len(histograms)] * histograms[:, 0].any(axis=(1, 2))
    return float(histograms.min(axis=1).sum(axis=(1, 2)) @ mass / mass.sum()) if mass.any() else 1.0


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def texture_histogram(edges: np.ndarray, change: complex) -> np.ndarray:
    """The 9 × 8 histogram of an envelope's edge map, as it would be once scaled and turned by `change`.

    Separation is the distance along an edge's gradient, either way, to the nearest edge of like direction.
    Each edge is shared between neighbouring cells of the histogram, which smooths it.
    """
    histogram = np.zeros((SEPARATIONS + 1, ANGLES))
    (rows, columns), scale, turn = edges.shape, abs(change), cmath.phase(change)
    for row in range(rows):
        for column in range(columns):
            if not edges[row, column]:
                continue
            nx, ny = DECODED[edges[row, column], 2], DECODED[edges[row, column], 3]
            separation = float(SEPARATIONS)
            for step in range(2, 2 * min(int(FARTHEST / scale / CELL), rows + columns)):
                away = (step // 2) * (1 - 2 * (step % 2))
                v, u = math.floor(row + 0.5 + away * ny), math.floor(column + 0.5 + away * nx)
                byte = edges[v, u] if 0 <= v < rows and 0 <= u < columns and (v != row or u != column) else 0
                if byte and abs(DECODED[byte, 2] * nx + DECODED[byte, 3] * ny) > SAME_DIRECTION:
                    separation = abs(away) * CELL * scale / FARTHEST * (SEPARATIONS - 1)
                    break
            angle = (math.atan2(ny, nx) + turn) / math.pi % 1 * ANGLES
            for s in range(int(separation), min(int(separation) + 2, SEPARATIONS + 1)):
                for a in range(int(angle), int(angle) + 2):
                    histogram[s, a % ANGLES] += (1 - abs(separation - s)) * (1 - abs(angle - a))
    return histogram / max(histogram.sum(), 1e-9)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _enveloped(edges: np.ndarray, envelope: np.ndarray, turn: complex, shift: complex) -> np.ndarray:
    """The edges whose places z, taken to turn × z + shift, fall in the envelope's tiles."""
    kept = np.zeros(edges.shape, np.uint8)
    for row in range(edges.shape[0]):
        for column in range(edges.shape[1]):
            place = turn * complex(column + 0.5, row + 0.5) * CELL + shift
            u, v = place.real, place.imag
            if 0 <= v < envelope.shape[0] and 0 <= u < envelope.shape[1] and envelope[int(v), int(u)]:
                kept[row, column] = edges[row, column]
    return kept
