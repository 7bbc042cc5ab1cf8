"""A region's color: its histogram of 4 bins an axis (section 2), in CIELAB."""

import cv2
import numpy as np
from numba import njit
from scipy.ndimage import distance_transform_edt

from features.vision.picture import Picture

BINS = 4  # section 2
CHROMA_KNEE = 30.0  # most real colors are dull, so the chroma axes are stretched below this


def spread_paint(picture: Picture) -> np.ndarray:
    """The pixels, with the opaque ones continued outward, so that no edge shows against the flattened ground."""
    core = cv2.erode(picture.visible.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0  # the rim is a blend
    if core.all() or not core.any():
        return picture.rgb
    return picture.rgb[tuple(distance_transform_edt(~core, return_distances=False, return_indices=True))]


def to_lab(rgb: np.ndarray) -> np.ndarray:
    """(3, height, width) float32 planes: L from 0 to 100, then a and b."""
    lab = cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    return np.ascontiguousarray(lab.transpose(2, 0, 1))


def color_histograms(labels: np.ndarray, lab: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The pixels' float32 weights summed under each int32 label, as (labels, 64).

    A pixel is shared among the eight bins around it, so near colors have near histograms.
    """
    along_axes = np.concatenate([lab[:1] / 100, np.tanh(lab[1:] / CHROMA_KNEE) / 2 + 0.5])
    positions = np.clip(along_axes * (BINS - 1), 0, BINS - 1.001).reshape(3, -1)
    counts = np.zeros((labels.max() + 1, BINS, BINS, BINS))
    _share_among_bins(labels.ravel(), positions, weights.ravel(), counts)
    return counts.reshape(len(counts), -1)


@njit(cache=True, nogil=True)
def _share_among_bins(
    labels: np.ndarray, positions: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    for pixel in range(len(labels)):
        x, y, z = positions[0, pixel], positions[1, pixel], positions[2, pixel]
        for i in range(int(x), int(x) + 2):
            for j in range(int(y), int(y) + 2):
                for k in range(int(z), int(z) + 2):
                    share = (1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k))
                    counts[labels[pixel], i, j, k] += share * weights[pixel]
