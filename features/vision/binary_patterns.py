"""Local binary patterns (Ojala, Pietikäinen and Mäenpää): each pixel's ring of eight neighbors as a byte."""

from collections.abc import Iterable
from functools import reduce

import cv2
import numpy as np

from features.vision.histograms import count_codes

_CODES = np.arange(256)
_BITS = _CODES[:, None] >> np.arange(8) & 1
_IS_UNIFORM = (np.roll(_BITS, 1, axis=1) != _BITS).sum(axis=1) <= 2
_MIRRORED = _BITS[:, (4 - np.arange(8)) % 8] @ (1 << np.arange(8))


def _classes(representatives: np.ndarray) -> np.ndarray:
    return np.unique(representatives, return_inverse=True)[1].astype(np.uint8)


# Two ways to class the 256 codes. A uniform code has one run of set bits: an edge, a corner or a spot.
BY_RUN_LENGTH = _classes(np.where(_IS_UNIFORM, _BITS.sum(axis=1), 9))
MIRROR_INVARIANT = _classes(np.where(_IS_UNIFORM, np.minimum(_CODES, _MIRRORED), 256))


def ring(plane: np.ndarray, radius: int = 1) -> list[np.ndarray]:
    """Each pixel's eight neighbors, counter-clockwise from the right, as eight views of the plane's shape."""
    height, width = plane.shape
    padded = cv2.copyMakeBorder(plane, radius, radius, radius, radius, cv2.BORDER_REFLECT_101)
    angles = np.arange(8) * np.pi / 4
    corners = np.rint(radius * np.stack([1 - np.sin(angles), 1 + np.cos(angles)], axis=1)).astype(int)
    return [padded[y : y + height, x : x + width] for y, x in corners.tolist()]


def codes(bits: Iterable[np.ndarray]) -> np.ndarray:
    """Eight planes of bool as one of uint8."""
    return reduce(np.add, (plane.view(np.uint8) * (1 << bit) for bit, plane in enumerate(bits)))


def sign_codes(plane: np.ndarray, radius: int = 1) -> np.ndarray:
    """The classic pattern: which neighbors are brighter than the pixel."""
    return codes(neighbor > plane for neighbor in ring(plane, radius))


def count_classes(patterns: np.ndarray, classes: np.ndarray, visible: np.ndarray) -> np.ndarray:
    return np.bincount(classes, count_codes(patterns, visible))
