"""A picture's parts: its DINOv2 patches in a few groups, each kept as one vector.

A group's mean is a thing or a stuff, such as a cow or grass. It finds more than single patches do, in a fortieth
of the space.
"""

import cv2
import numpy as np

from features.vision.geometry import Point
from features.vision.learned.vectors import unit

PARTS = 6
MAP_SIDE = 16
# A patch counts less by a factor of e for each such step in cosine away from the patch under the click.
SOFTNESS = 0.15
OUTSIDE = 0.1  # the weight of a like patch outside the region, where the segmentation cut a thing in two


def parts_of(patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (rows, columns, length) patches: (PARTS, length) vectors by Ward's method, and a square map of them."""
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import, and a search seldom needs it

    rows = unit(patches).reshape(-1, patches.shape[2])
    apart = np.sqrt(np.maximum(2 - 2 * rows @ rows.T, 0))
    tree = linkage(apart[np.triu_indices(len(rows), 1)], "ward")
    labels = (fcluster(tree, PARTS, "maxclust") - 1).astype(np.uint8)
    vectors = np.eye(PARTS, dtype=np.float32)[labels].T @ rows
    grid = labels.reshape(patches.shape[:2])
    return vectors, cv2.resize(grid, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_NEAREST_EXACT)


def region_vector(patches: np.ndarray, region: np.ndarray, click: Point | None = None) -> np.ndarray:
    """The patches under a region, a mask of any size, as one unit vector. Those like the clicked one count most."""
    rows, columns = patches.shape[:2]
    patches, weights = unit(patches), _coverage(region, columns, rows)
    if click:
        clicked = patches[min(int(click[1] * rows), rows - 1), min(int(click[0] * columns), columns - 1)]
        weights = (weights + OUTSIDE) * np.exp(patches @ clicked / SOFTNESS)
    return unit(np.tensordot(weights, patches, 2))


def region_of_part(part_map: np.ndarray, part: int, labels: np.ndarray) -> int:
    """The region of a label map that agrees best with a part, by intersection over union."""
    inside = _coverage(part_map == part, labels.shape[1], labels.shape[0])[labels >= 0]
    areas, shared = np.bincount(labels[labels >= 0]), np.bincount(labels[labels >= 0], inside)
    return int(np.argmax(shared / (areas + inside.sum() - shared + 1e-9)))


def _coverage(mask: np.ndarray, width: int, height: int) -> np.ndarray:
    return cv2.resize(mask.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
