"""A region's shape, the same at any rotation and scale (section 2)."""

from dataclasses import dataclass

import cv2
import numpy as np

PROJECTION_BINS = 6
ORIENTATION_BINS = 24  # section 2
OUTLINE_POINTS = 192
CHORD = 3  # outline points on either side of a tangent, which hide the pixel steps


@dataclass(frozen=True)
class Shape:
    """`projections` is (2, 6), over the major and the minor axis; it and `orientations` (24) hold shares."""

    circularity: float
    axis_ratio: float
    projections: np.ndarray
    orientations: np.ndarray

    @property
    def orientation_spectrum(self) -> np.ndarray:
        """Turning shifts the orientations and leaves this. A square has no main axis to count them from."""
        return np.abs(np.fft.rfft(self.orientations))[1:]


def describe_shape(region: np.ndarray) -> Shape:
    """The shape of the true pixels of a (height, width) mask, which must have some."""
    rows, columns = np.nonzero(region)
    offsets = np.stack([columns - columns.mean(), rows - rows.mean()])
    variances, axes = np.linalg.eigh(offsets @ offsets.T / len(rows) + np.eye(2) / 12)  # a pixel has width
    spreads, axes = np.sqrt(variances[::-1]), axes[:, ::-1]
    chords = _outline_chords(region)
    perimeter = np.abs(chords).sum() / (2 * CHORD) + np.pi  # the outline runs through pixel centres
    return Shape(
        circularity=min(4 * np.pi * len(rows) / perimeter**2, 1.0),
        axis_ratio=spreads[1] / spreads[0],
        projections=np.array([_projection(along) for along in axes.T @ offsets / spreads[:, None]]),
        orientations=_boundary_orientations(chords),
    )


def _projection(along_axis: np.ndarray) -> np.ndarray:
    """Shares of the area by distance from the centre, in standard deviations: an axis has no front or back."""
    bins = np.minimum(np.abs(along_axis) * PROJECTION_BINS / 2.2, PROJECTION_BINS - 1.001)
    return _soft_histogram(bins, np.ones(len(bins)), PROJECTION_BINS)


def _outline_chords(region: np.ndarray) -> np.ndarray:
    """Tangents at evenly spaced points of the outer boundary, as complex numbers."""
    contours, _ = cv2.findContours(region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = max(contours, key=len)[:, 0] @ np.array([1, 1j])
    outline = np.append(outline, outline[0])
    travelled = np.append(0, np.abs(np.diff(outline)).cumsum())
    points = np.interp(np.linspace(0, travelled[-1], OUTLINE_POINTS, endpoint=False), travelled, outline)
    return np.roll(points, -CHORD) - np.roll(points, CHORD)


def _boundary_orientations(chords: np.ndarray) -> np.ndarray:
    """The boundary's orientations over half a turn."""
    bins = np.angle(chords) % np.pi / np.pi * ORIENTATION_BINS
    return _soft_histogram(bins, np.abs(chords) + 1e-9, ORIENTATION_BINS)


def _soft_histogram(positions: np.ndarray, weights: np.ndarray, bins: int) -> np.ndarray:
    lower = positions.astype(np.int64)
    upper_weights = weights * (positions - lower)
    counts = np.bincount(lower % bins, weights - upper_weights, bins)
    return (counts + np.bincount((lower + 1) % bins, upper_weights, bins)) / weights.sum()
