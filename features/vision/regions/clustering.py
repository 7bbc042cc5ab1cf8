"""Adaptive k-means, tuned by the boundaries (section 2)."""

import numpy as np
from numba import njit
from skimage.measure import label

SPACING = 10  # pixels between the first centres
COMPACTNESS = 2.0  # the difference in features that is worth one pixel of distance
ROUNDS = 4


def adaptive_k_means(features: np.ndarray, interior: np.ndarray, painted: np.ndarray) -> np.ndarray:
    """Small connected patches of nearly uniform features, as (height, width) labels from 0.

    `features` is (components, height, width). `interior` falls from 1 to 0 on a boundary. A centre competes
    only for the pixels around it, so it adapts to its part of the picture. A pixel on a boundary mixes two
    regions, so it barely moves a centre. No patch lies both inside and outside `painted`.
    """
    height, width = interior.shape
    y, x = np.mgrid[:height, :width].astype(np.float32)
    rows, columns = -(-height // SPACING), -(-width // SPACING)
    clusters = (y * rows // height * columns + x * columns // width).astype(np.int32)
    points = np.concatenate([[y, x], features / np.float32(COMPACTNESS)])
    for _ in range(ROUNDS):
        sums = sum_by_label(clusters * 2 + painted, np.concatenate([points * interior, [interior]]))
        sums = sums[sums[:, -1] > 0]
        _assign(points, (sums[:, :-1] / sums[:, -1:]).astype(np.float32), clusters)
    return label(clusters * 2 + painted, background=-1, connectivity=1).astype(np.int32) - 1


def sum_by_label(labels: np.ndarray, planes: np.ndarray) -> np.ndarray:
    """The sum of each float32 (height, width) plane under each int32 label, as (labels, planes)."""
    sums = np.zeros((labels.max() + 1, len(planes)))
    _accumulate(labels.ravel(), np.ascontiguousarray(planes).reshape(len(planes), -1), sums)
    return sums


@njit(cache=True, nogil=True)
def _accumulate(labels: np.ndarray, planes: np.ndarray, sums: np.ndarray) -> None:
    for pixel in range(len(labels)):
        for k in range(len(planes)):
            sums[labels[pixel], k] += planes[k, pixel]


@njit(cache=True, nogil=True, fastmath=True)
def _assign(points: np.ndarray, centres: np.ndarray, clusters: np.ndarray) -> None:
    height, width = clusters.shape
    nearest = np.full((height, width), np.float32(1e30))
    for cluster in range(len(centres)):
        row, column = int(centres[cluster, 0]), int(centres[cluster, 1])
        for y in range(max(row - SPACING, 0), min(row + SPACING + 1, height)):
            for x in range(max(column - SPACING, 0), min(column + SPACING + 1, width)):
                distance = np.float32(0)
                for k in range(len(points)):
                    distance += (points[k, y, x] - centres[cluster, k]) ** 2
                if distance < nearest[y, x]:
                    nearest[y, x] = distance
                    clusters[y, x] = cluster
