"""A picture in 32 × 32 grey levels: enough to check that what matched in a few places also agrees as a whole."""

import math

import cv2
import numpy as np
from numba import njit

from features.vision.picture import Picture

SIDE = 32
FEWEST_STEPS = 50
_FINE = 2 * SIDE


def miniature(picture: Picture) -> np.ndarray:
    return cv2.resize(picture.grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def fingerprint(small: np.ndarray) -> np.uint64:
    """The signs of a miniature's 64 lowest frequencies. Those that are no more than noise count as negative."""
    lowest = cv2.dct(small.astype(np.float32))[:8, :8]
    return np.packbits(lowest > 4).view(np.uint64)[0]


def agreement_of_wholes(one: np.ndarray, other: np.ndarray) -> float:
    """`Shading.agreement`, for two miniatures that lie on one another."""
    return _correlation(cv2.merge([one, np.full_like(one, 255)]), other)[0]


class Shading:
    """The grey levels of a picture's visible part. `extent` is the picture's size, in its longer side."""

    def __init__(self, grey: np.ndarray, visible: np.ndarray, extent: np.ndarray) -> None:
        self._extent, self._levels = extent, [cv2.merge([grey, visible * np.uint8(255)])]
        while min(self._levels[-1].shape[:2]) > 8:
            self._levels.append(cv2.pyrDown(self._levels[-1]))

    @classmethod
    def of(cls, picture: Picture) -> "Shading":
        return cls(picture.grey, picture.visible, extent_of(picture.width, picture.height))

    @classmethod
    def inside(cls, outline: np.ndarray, small: np.ndarray, extent: np.ndarray) -> "Shading":
        """A part of a miniature."""
        corners = np.rint((outline / extent * SIDE - 0.5) * 16).astype(np.int32)
        return cls(small, cv2.fillPoly(np.zeros_like(small), [corners], (1,), shift=4) > 0, extent)

    def agreement(self, homography: np.ndarray, small: np.ndarray, extent: np.ndarray) -> float | None:
        """How well this, put in place, agrees with a miniature: 1 at best, 0 by chance, None if too small to tell.

        Only steps between neighbouring cells are compared, and large ones are damped, so a new tone curve, glare
        or a caption costs little.
        """
        height, width = self._levels[0].shape[:2]
        from_pixels = np.diag([*(self._extent / (width, height)), 1])
        warp = np.diag([*(_FINE / extent), 1]) @ homography @ from_pixels @ _moved(0.5)
        shrink = abs(np.linalg.det(warp) / (warp[2] @ (width / 2, height / 2, 1)) ** 3) ** -0.5
        level = min(max(int(math.log2(shrink)), 0), len(self._levels) - 1)
        warp = _moved(-0.5) @ warp @ np.diag([2**level, 2**level, 1])
        placed = cv2.warpPerspective(self._levels[level], warp, (_FINE, _FINE))
        placed = cv2.resize(placed, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        correlation, steps = _correlation(placed, small)
        return correlation if steps >= FEWEST_STEPS else None


def extent_of(width: float, height: float) -> np.ndarray:
    return np.array([width, height], np.float64) / max(width, height)


def _moved(by: float) -> np.ndarray:
    """OpenCV measures from the first pixel's centre, not its corner."""
    return np.array([[1, 0, by], [0, 1, by], [0, 0, 1]])


@njit(cache=True, nogil=True, fastmath=True)
def _correlation(placed: np.ndarray, small: np.ndarray) -> tuple[float, int]:
    """Of the damped steps between the cells that `placed` covers, and how many those are."""
    steps, count = np.empty((2 * SIDE * SIDE, 2), np.float32), 0
    for y in range(SIDE):
        for x in range(SIDE):
            for v, u in ((y + 1, x), (y, x + 1)):
                if max(v, u) < SIDE and min(placed[y, x, 1], placed[v, u, 1]) > 250:
                    steps[count, 0] = np.float32(placed[v, u, 0]) - np.float32(placed[y, x, 0])
                    steps[count, 1] = np.float32(small[v, u]) - np.float32(small[y, x])
                    count += 1
    typical, other_typical = 1.0, 1.0
    for k in range(count):
        typical, other_typical = typical + abs(steps[k, 0]) / count, other_typical + abs(steps[k, 1]) / count
    both, ours, theirs = 0.0, 1e-9, 1e-9
    for k in range(count):
        one, other = (
            steps[k, 0] / (abs(steps[k, 0]) + typical),
            steps[k, 1] / (abs(steps[k, 1]) + other_typical),
        )
        both, ours, theirs = both + one * other, ours + one * one, theirs + other * other
    return both / math.sqrt(ours * theirs), count
