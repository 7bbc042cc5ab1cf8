"""Compares two miniatures closely. Only the few frames that cheaper measures single out come here."""

import cv2
import numpy as np

from features.vision.chromaticity import chromaticity_histogram
from features.vision.cuts.miniature import HEIGHT, WIDTH
from features.vision.cuts.motion import detail, mismatch
from features.vision.picture import Picture

# Motion changes the chromaticity histogram little, but so does a cut between shots of the same colors.
CHROMATICITY_WEIGHT = 0.25
# Rows and columns no brighter than this in both frames are the black bars around a picture.
BAR_LEVEL = 6
# A frame whose grey levels deviate by less than this shows one plain color.
PLAIN_CONTRAST = 2.0
# Two plain colors this far apart, in levels, are as unlike as can be.
PLAIN_COLORS_APART = 40
# The share of a picture in which a change is noticed.
NOTICEABLE_AREA = 0.01


def distance(before: np.ndarray, after: np.ndarray) -> float:
    """How unlike two miniatures are, whatever the light and the motion: above 0.5 for unrelated scenes."""
    if is_plain(before) and is_plain(after):  # Nothing here could tell a new light from a new surface.
        return min(float(cv2.absdiff(before, after).mean(axis=(1, 2)).max()) / PLAIN_COLORS_APART, 1.0)
    frames = _without_bars(before, after)
    colors_before, colors_after = map(_chromaticities, frames)
    intersection = cv2.compareHist(colors_before, colors_after, cv2.HISTCMP_INTERSECT)  # section 2.2
    return mismatch(*map(_edges, frames)) + CHROMATICITY_WEIGHT * (1 - intersection)


def is_plain(frame: np.ndarray) -> bool:
    return all(cv2.meanStdDev(channel)[1][0, 0] < PLAIN_CONTRAST for channel in frame)


def one_sidedness(before: np.ndarray, after: np.ndarray) -> float:
    """Near 1 if each channel only rose or only fell, as under a new light; near 0 if things moved."""
    change = after.astype(np.int16) - before
    return float(np.abs(change.sum(axis=(1, 2))).sum() / max(np.abs(change).sum(), 1))


def unchanged_share(before: np.ndarray, after: np.ndarray) -> float:
    """The share of the picture that hardly changed. Bars and deep shadow are left out, since all shots have them."""
    change, level = cv2.absdiff(before, after).max(axis=0), cv2.max(before, after).max(axis=0)
    change = change[level >= level.mean() / 3]
    return float((change < change.mean() / 6).mean())


def displacement(before: np.ndarray, after: np.ndarray) -> float:
    """How far edges left their places, whatever the light: 0 if none did, about 1 if all did."""
    first, second = map(_edges, _without_bars(before, after))
    return float(np.square(first - second).sum() / (np.square(first).sum() + np.square(second).sum() + 1))


def moved_cells(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Which cells of 2 × 2 pixels changed by half the picture's contrast, which compression never does."""
    tones = []
    for frame in (before, after):
        grey = cv2.resize(frame.mean(axis=0), (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA)
        grey -= grey.mean()
        tones.append(grey / (np.abs(grey).mean() + 2 * PLAIN_CONTRAST))
    return np.abs(tones[1] - tones[0]) > 0.5


def looks_new(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether anything that a searcher might look for has come into view, moved or changed its color."""
    recolored = cv2.absdiff(before, after).max(axis=0) > PLAIN_COLORS_APART
    return bool(max(recolored.mean(), moved_cells(before, after).mean()) > NOTICEABLE_AREA)


def _without_bars(*frames: np.ndarray) -> tuple[np.ndarray, ...]:
    """Bars are alike in every shot, and would hide cuts. Their soft inner edge goes with them."""
    lit = cv2.max(*frames).max(axis=0) > BAR_LEVEL
    x, y, width, height = cv2.boundingRect(lit.view(np.uint8))
    # Bars come in pairs. Darkness on one side only is part of the scene.
    left, top = min(x, WIDTH - x - width), min(y, HEIGHT - y - height)
    left, top = min(left + (left > 0), WIDTH * 3 // 8), min(top + (top > 0), HEIGHT * 3 // 8)
    if not left and not top:
        return frames
    inside = np.s_[top : HEIGHT - top, left : WIDTH - left]
    return tuple(
        np.stack([cv2.resize(plane[inside], (WIDTH, HEIGHT)) for plane in frame]) for frame in frames
    )


def _edges(frame: np.ndarray) -> np.ndarray:
    """Each channel counts alike, as after color-channel normalization, so a light's color moves no edge."""
    norms = np.array([cv2.norm(channel) + 1 for channel in frame], np.float32)
    return detail((norms.mean() / norms / 3 @ frame.reshape(3, -1).astype(np.float32)).reshape(HEIGHT, WIDTH))


def _chromaticities(frame: np.ndarray) -> np.ndarray:
    """Section 2.1's histogram, smoothed because a miniature has fewer pixels than it has bins."""
    histogram = chromaticity_histogram(Picture(cv2.merge(list(frame))), linear=False)
    return cv2.blur(histogram.astype(np.float32), (5, 5))
