"""Where an object was seen, whichever method saw it."""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from features.vision.geometry import Box, Match
from features.vision.picture import Picture

OUTLINE_TOLERANCE = 0.006  # of the model's longer side


@dataclass(frozen=True, eq=False)
class Sighting:
    """`homography` maps the model into a picture; each is measured in its own longer side."""

    picture: int
    homography: np.ndarray
    confidence: float  # from 0.5, barely verified, to 1

    def overlaps(self, other: "Sighting", outline: np.ndarray) -> bool:
        """Whether the two are the same occurrence: most of one lies inside the other."""
        ours, theirs = (cv2.convexHull(project(s.homography, outline)) for s in (self, other))
        shared, _ = cv2.intersectConvexConvex(ours, theirs)
        return shared > 0.5 * min(cv2.contourArea(ours), cv2.contourArea(theirs))

    def match(self, outline: np.ndarray, model_side: float, size: tuple[float, float]) -> Match:
        """The outline and pose, given the model's longer side and the picture's size in original pixels."""
        polygon = [(x, y) for x, y in (project(self.homography, outline) * max(size) / size).tolist()]
        _, turn = local_similarity(self.homography, (outline.min(axis=0) + outline.max(axis=0)) / 2)
        scale = abs(turn) * max(size) / model_side
        return Match(Box.around(polygon), tuple(polygon), scale, -math.degrees(cmath.phase(turn)))


def distinct(sightings: Iterable[Sighting], outline: np.ndarray) -> list[Sighting]:
    """One picture's occurrences, the surest first, each by its surest sighting."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda each: -each.confidence):
        if not any(sighting.overlaps(other, outline) for other in kept):
            kept.append(sighting)
    return kept


def local_similarity(homography: np.ndarray, point: np.ndarray) -> tuple[complex, complex]:
    """Where a point goes, and the scale and turn around it. A mirror image is taken to be flipped, then turned."""
    place, (a, b, c, d) = _derivative(homography, point)
    if a * d < b * c:
        a, c = -a, -c
    return place, cmath.rect(math.sqrt(a * d - b * c), math.atan2(c - b, a + d))


def distortion(homography: np.ndarray, point: np.ndarray) -> float:
    """0 where a small circle stays a circle, 1 where it becomes a line, and more where it is mirrored."""
    _, (a, b, c, d) = _derivative(homography, point)
    return math.hypot(a - d, b + c) / max(math.hypot(a + d, b - c), 1e-9)


def _derivative(homography: np.ndarray, point: np.ndarray) -> tuple[complex, list[float]]:
    *place, depth = homography[:, :2] @ point + homography[:, 2]
    slope = (homography[:2, :2] - np.outer(place, homography[2, :2]) / depth) / depth
    return complex(*place) / depth, slope.ravel().tolist()


def project(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points.astype(np.float32)[None], homography)[0]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def inside(polygon: np.ndarray, frames: np.ndarray, clearance: float) -> np.ndarray:
    """Which keypoints lie in a polygon, by at least `clearance` times their size."""
    within = np.zeros(len(frames), np.bool_)
    for k in range(len(frames)):
        nearest = 1e9
        for corner in range(len(polygon)):
            x, y = frames[k, 0] - polygon[corner, 0], frames[k, 1] - polygon[corner, 1]
            dx, dy = polygon[corner - 1, 0] - polygon[corner, 0], polygon[corner - 1, 1] - polygon[corner, 1]
            within[k] ^= ((y < 0) != (y < dy)) & ((x * dy < y * dx) == (dy > 0))
            along = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-12), 0), 1)
            nearest = min(nearest, (x - along * dx) ** 2 + (y - along * dy) ** 2)
        within[k] &= nearest >= (clearance * math.exp(frames[k, 2])) ** 2
    return within


def plausible(homography: np.ndarray, outline: np.ndarray) -> bool:
    """Whether a camera could see the outline so: in front of it, neither mirrored nor squashed."""
    depth = outline @ homography[2, :2] + homography[2, 2]
    return bool(depth.min() > 0.2 * depth.max()) and distortion(homography, outline.mean(axis=0)) < 0.5


def outline_of(model: Picture) -> np.ndarray:
    """(n, 2): the border of the model's opaque part, in units of its longer side."""
    side = max(model.width, model.height)
    corners = np.array([[0, 0], [model.width, 0], [model.width, model.height], [0, model.height]], np.float32)
    if model.mask is not None and model.mask.any() and not model.mask.all():
        contours, _ = cv2.findContours(model.mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        largest = max(map(cv2.contourArea, contours))
        parts = [contour for contour in contours if cv2.contourArea(contour) >= 0.03 * largest]
        border = parts[0] if len(parts) == 1 else cv2.convexHull(np.concatenate(parts))
        border = cv2.approxPolyDP(border, OUTLINE_TOLERANCE * side, closed=True)[:, 0]
        if len(border) >= 3:
            corners = border.astype(np.float32) + 0.5
    return corners / side
