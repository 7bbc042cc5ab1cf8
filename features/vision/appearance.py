"""A picture's colors and textures, whatever its layout. With `outline` it says what a picture looks like.

A mirror image has the same descriptor. Descriptors are compared by L1 distance.
"""

import cv2
import numpy as np

from features.vision import palette
from features.vision.binary_patterns import MIRROR_INVARIANT, count_classes, sign_codes
from features.vision.histograms import WORKING_SIDE, count_codes, joined, levels, roots
from features.vision.picture import Picture


def appearance(picture: Picture) -> np.ndarray:
    """The descriptor: (640,) uint8. Each part's factor is its weight in the distance."""
    pyramid = picture.scaled_to(WORKING_SIDE, shortest=16).pyramid(3)
    patterns = [count_classes(sign_codes(level.grey), MIRROR_INVARIANT, level.visible) for level in pyramid]
    return joined(
        [
            190 * roots(_central_colors(picture)),
            140 * roots(np.array(patterns)),
            50 * roots(np.array([_structures(level) for level in pyramid])),
            128 + 48 * _log_covariance(pyramid[1]),
        ]
    )


def _central_colors(picture: Picture) -> np.ndarray:
    """The palette histogram, with the middle of the picture, where its subject tends to be, counting most."""
    counts = palette.count_colors(picture, grid=16)
    from_center = np.exp(-2.25 * np.linspace(-1, 1, len(counts), dtype=np.float32) ** 2)
    return np.tensordot(np.outer(from_center, from_center), counts)


def _structures(level: Picture) -> np.ndarray:
    """A joint histogram of the local structure tensor: how straight, how strong, and lying or standing."""
    dx, dy = (derivative.astype(np.float32) / 8 for derivative in cv2.spatialGradient(level.grey))
    xx, yy, xy = (cv2.GaussianBlur(product, (9, 9), 2) for product in (dx * dx, dy * dy, dx * dy))
    energy, lean = xx + yy, xx - yy
    directed = cv2.magnitude(lean, 2 * xy) + 1e-6
    straightness = levels(directed / (energy + 0.5), (0.25, 0.5, 0.75, 0.9))
    strength = levels(energy, (4, 36, 200))
    stance = levels(lean / directed, (-0.7, 0.7))
    return count_codes((straightness * 4 + strength) * 3 + stance, level.visible, 60)


def _log_covariance(level: Picture) -> np.ndarray:
    """How color, position and detail vary together (Tuzel, Porikli and Meer), in log-Euclidean form."""
    lightness, a, b = cv2.split(cv2.cvtColor(level.rgb, cv2.COLOR_RGB2LAB).astype(np.float32))

    def change(plane: np.ndarray, dx: int, dy: int) -> np.ndarray:
        return np.abs(cv2.Sobel(plane, -1, dx, dy))

    detail = [change(lightness, *order) for order in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))]
    detail += [change(plane, 1, 0) + change(plane, 0, 1) for plane in (a, b)]
    x, y = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in (level.width, level.height)))
    # The factors give all twelve a like spread.
    planes = [lightness / 50, a / 10, b / 10, 2 * y, 3 * np.abs(x), *(np.sqrt(plane) / 3 for plane in detail)]
    samples = np.compress(level.visible.ravel(), np.array(planes).reshape(len(planes), -1), axis=1)
    samples -= samples.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(samples @ samples.T / samples.shape[1])
    logarithm = (axes * np.log(np.maximum(variances, 0) + 0.07)) @ axes.T
    return logarithm[np.triu_indices(len(planes))]
