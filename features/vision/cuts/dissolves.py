"""Dissolves: stretches whose middle frame is the average of two different scenes."""

from dataclasses import dataclass

import cv2
import numpy as np

from features.vision.cuts.abrupt import NEIGHBORS
from features.vision.cuts.comparison import distance
from features.vision.cuts.footage import Footage
from features.vision.cuts.miniature import HEIGHT, WIDTH

# Half the lengths tried, in frames.
REACHES = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48)
# The ends must be further apart than a large title, fading in over a moving picture, takes them.
UNRELATED = 0.5
# Averaging two unrelated pictures halves their edge energy, however they move.
SHARPNESS_DIP = 0.8
# How far the middle frame may lie from the average of the ends: in coarse colors, as a share of the
# difference between the ends, and in that plus `distance`.
COLOR_MISFIT = 0.3
MISFIT = 0.65
# The share of its sharpness that a picture keeps at a quarter of its contrast.
FADED = 1 / 16


@dataclass(frozen=True, order=True)
class Blend:
    misfit: float
    middle: int
    reach: int


def find_dissolves(footage: Footage, cuts: list[int]) -> list[int]:
    """The middle frame of each dissolve that lies clear of the cuts."""
    breaks = footage.blanks_before > 0
    breaks[cuts] = True
    shot = breaks.cumsum()
    found: list[Blend] = []
    for blend in sorted(blend for reach in REACHES for blend in _blends(footage, shot, reach)):
        clear = all(abs(blend.middle - other.middle) > blend.reach + other.reach for other in found)
        if clear and not _is_half_a_fade(footage, shot, blend) and _is_dissolve(footage, blend):
            found.append(blend)
    return sorted(blend.middle for blend in found)


def _blends(footage: Footage, shot: np.ndarray, reach: int) -> list[Blend]:
    sharpness = footage.sharpness
    middles = np.arange(reach, len(footage) - reach, max(reach // 4, 1))
    firsts, lasts = middles - reach, middles + reach
    dips = sharpness[middles] < SHARPNESS_DIP * (sharpness[firsts] + sharpness[lasts]) / 2
    # A cut next to the stretch is the boundary, and what leads up to it is no second one.
    unbroken = shot.take(firsts - 1, mode="clip") == shot.take(lasts + 1, mode="clip")
    blends = []
    for middle in middles[dips & unbroken].tolist():
        first, mixed, last = (_coarse(footage.frames[middle + offset]) for offset in (-reach, 0, reach))
        misfit = cv2.norm(mixed, (first + last) / 2, cv2.NORM_L1) / (cv2.norm(first, last, cv2.NORM_L1) + 1)
        if misfit < COLOR_MISFIT:
            blends.append(Blend(misfit, middle, reach))
    return blends


def _is_half_a_fade(footage: Footage, shot: np.ndarray, blend: Blend) -> bool:
    """Whether one end shows almost nothing, and lies by a boundary that is already known."""
    ends = footage.sharpness[[blend.middle - blend.reach, blend.middle + blend.reach]]
    margin = 2 * blend.reach + NEIGHBORS
    first, last = blend.middle - margin, blend.middle + margin
    return ends.min() < FADED * ends.max() and (first < 0 or last >= len(shot) or shot[first] != shot[last])


def _is_dissolve(footage: Footage, blend: Blend) -> bool:
    first, last = blend.middle - blend.reach, blend.middle + blend.reach
    if footage.distance(first, last) <= UNRELATED:
        return False
    average = cv2.addWeighted(footage.frames[first], 0.5, footage.frames[last], 0.5, 0)
    return blend.misfit + distance(average, footage.frames[blend.middle]) < MISFIT


def _coarse(frame: np.ndarray) -> np.ndarray:
    planes = cv2.resize(frame.reshape(-1, WIDTH), (WIDTH // 4, 3 * HEIGHT // 4), interpolation=cv2.INTER_AREA)
    return planes.astype(np.float32)
