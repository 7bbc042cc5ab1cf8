"""The few colors that sum a picture up."""

import numpy as np

from features.vision.palette import oklab
from features.vision.picture import Picture

COLORS = 6
SIDE = 40
ROUNDS = 5
# Lightness counts for less than hue, or a painting's palette would be six shades of its background.
AXES = np.array([0.25, 1.0, 1.0], np.float32)


def dominant_colors(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """(COLORS, 3) uint8 sRGB colors and their (COLORS,) shares, largest first. Spare entries have share 0."""
    small = picture.within(SIDE)
    rgb = small.rgb[small.visible]
    points = oklab(rgb).astype(np.float32) * AXES

    # k-means, started from points that are far apart so that a small patch of a strong color is kept.
    centers = points.mean(axis=0, keepdims=True)
    while len(centers) < COLORS:
        centers = np.vstack([centers, points[_squared_distances(points, centers).min(axis=1).argmax()]])
    for _ in range(ROUNDS):
        members = np.eye(COLORS, dtype=np.float32)[_squared_distances(points, centers).argmin(axis=1)].T
        counts = members.sum(axis=1, keepdims=True)
        centers = np.where(counts > 0, members @ points / np.maximum(counts, 1), centers)
    order = np.argsort(-counts[:, 0], kind="stable")
    colors = np.rint(members @ rgb / np.maximum(counts, 1)).astype(np.uint8)
    return colors[order], counts[order, 0] / np.float32(len(points))


def _squared_distances(points: np.ndarray, centers: np.ndarray) -> np.ndarray:
    return (points**2).sum(axis=1, keepdims=True) - 2 * points @ centers.T + (centers**2).sum(axis=1)
