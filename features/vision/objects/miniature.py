"""A picture in 32 × 32 grey levels: enough to tell a copy of it from another photograph of the same thing."""

import cv2
import numpy as np

from features.vision.picture import Picture

SIDE = 32
FEWEST_CELLS = 30


def miniature(picture: Picture) -> np.ndarray:
    return picture.within(8 * SIDE).resized(SIDE, SIDE).grey


def fingerprint(small: np.ndarray) -> np.uint64:
    """The signs of a miniature's 64 lowest frequencies. Those that are no more than noise count as negative."""
    lowest = cv2.dct(small.astype(np.float32))[:8, :8]
    return np.packbits(lowest > 4).view(np.uint64)[0]


def agreement(example: Picture, homography: np.ndarray, small: np.ndarray, extent: np.ndarray) -> float:
    """How well the example's shading, put in place, agrees with a miniature's: 1 at best, and 0 by chance.

    `extent` is the size of the miniature's picture, in its longer side. Only steps between neighbouring cells
    are compared, and large ones are damped, so a new tone curve or a caption costs little.
    """
    fine = 4 * SIDE
    onto = np.diag([*(fine / extent), 1]) @ homography
    example = example.within(max(round(1.5 * np.linalg.norm(onto[:2, :2], 2)), 1))
    side = max(example.width, example.height)
    centred = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])  # OpenCV measures from the first pixel's centre
    warp = np.linalg.inv(centred) @ onto @ np.diag([1 / side, 1 / side, 1]) @ centred
    ours, covered = (
        cv2.resize(
            cv2.warpPerspective(layer, warp, (fine, fine), borderMode=border),
            (SIDE, SIDE),
            interpolation=cv2.INTER_AREA,
        )
        for layer, border in (
            (example.grey, cv2.BORDER_REPLICATE),
            (example.visible * np.uint8(255), cv2.BORDER_CONSTANT),
        )
    )
    known = covered > 240
    if known.sum() < FEWEST_CELLS:
        return 0.0
    one, other = _steps(ours, known), _steps(small, known)
    return float(one @ other / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-9))


def _steps(small: np.ndarray, known: np.ndarray) -> np.ndarray:
    grey = small.astype(np.float32)
    across, down = (
        np.diff(grey, axis=1)[known[:, 1:] & known[:, :-1]],
        np.diff(grey, axis=0)[known[1:] & known[:-1]],
    )
    steps = np.concatenate([across, down])
    return np.tanh(steps / (np.abs(steps).sum() / max(len(steps), 1) + 2))
