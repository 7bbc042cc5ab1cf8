"""The same thing under another light: the `best` method.

A new light multiplies each channel by a factor, so the paper's color-channel normalization undoes it. But a
crop changes the norms, and chromaticity alone tells few pictures apart. So pictures are first ranked by two
histograms of log ratios: of each pixel to the norms, and to its own surroundings, which no crop changes.
The nearest are then laid over the example as miniatures, at many scales, shifts and turns, and rise by how
well they correlate.
"""

from collections.abc import Callable
from functools import cache
from itertools import product

import cv2
import numpy as np
from numba import njit

from features.vision.histograms import joined, roots, to_bytes
from features.vision.picture import Picture
from features.vision.reranking import reordered, shortlist

_SIDE = 96
_BINS = 7
# Logarithms of R, G and B, turned into brightness and two opponent axes.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1, -1, 0], [0.5, 0.5, -1]], np.float32)
# Both relative to a channel's norm. Noise rules the ratios of dark pixels, so they are damped and count less.
_FLARE, _DARK = 0.2, 0.3
# The log ratios, along each axis, that fall halfway from the middle of a histogram to its end.
_SPREAD_TO_NORMS = np.array([0.6, 0.25, 0.25], np.float32)
_SPREAD_TO_SURROUNDINGS = np.array([0.22, 0.1, 0.1], np.float32)

_MINIATURE = 12
_SHORTLIST = 40
# The share of a side that a crop keeps, and the number of shifts that are tried along it.
_CROPS = {1.0: 3, 0.9: 3, 0.8: 4, 0.7: 5, 0.6: 6}
_TURNS = np.radians([0, -17, 17])


def ratio_histograms(picture: Picture) -> np.ndarray:
    """(704,) uint8, compared by L1 distance."""
    small = picture.scaled_to(_SIDE, shortest=1)
    normalized = _normalized(cv2.GaussianBlur(small.rgb.astype(np.float32), (3, 3), 0), small.visible)
    to_norms = _log_opponents(normalized)
    to_surroundings = to_norms - _surroundings(to_norms, small.visible)
    energy = cv2.transform(normalized, _OPPONENTS[:1]) ** 2
    weights = (small.visible * (energy + 1e-6) / (energy + _DARK**2)).ravel()
    histograms = [
        _soft_histogram(to_norms.reshape(-1, 3), _SPREAD_TO_NORMS, weights),
        _soft_histogram(to_surroundings.reshape(-1, 3), _SPREAD_TO_SURROUNDINGS, weights),
    ]
    return joined([255 * roots(counts.ravel()) for counts in histograms])


def miniature(picture: Picture) -> np.ndarray:
    """The log ratios of each place to its surroundings: (12, 12, 3) uint8 around 128."""
    small = picture.resized(4 * _MINIATURE, 4 * _MINIATURE)
    logs = _log_opponents(_normalized(small.rgb.astype(np.float32), small.visible))
    detail = cv2.GaussianBlur(logs, (0, 0), 2) - 0.8 * cv2.GaussianBlur(logs, (0, 0), 8)
    detail = cv2.resize(detail, (_MINIATURE, _MINIATURE), interpolation=cv2.INTER_AREA) * (1, 2, 2)
    return to_bytes(128 + 127 * detail / (np.abs(detail).max() + 0.02))


def rerank_by_overlay(
    distances: np.ndarray,
    example: np.ndarray,
    miniatures_at: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The histograms' distances, with the nearest re-ranked by how well their miniatures fit the example's."""
    positions = shortlist(distances, _SHORTLIST)
    if len(positions) < 2:
        return distances
    misfit = 1.01 - _best_correlations(miniatures_at(positions), example)
    return reordered(distances, positions, distances[positions] * np.sqrt(misfit))


def _best_correlations(miniatures: np.ndarray, example: np.ndarray) -> np.ndarray:
    """Each miniature's highest normalized cross-correlation with the example, where they overlap in a pose."""
    xs, ys, overlaps = _poses()
    areas = overlaps.sum(axis=1)
    found = miniatures.reshape(len(miniatures), -1, 3).transpose(2, 0, 1).astype(np.float32, order="C") - 128
    found_energy = np.square(found).sum(axis=0) @ overlaps.T
    posed_energy, products = np.zeros_like(areas), np.zeros_like(found_energy)
    for channel, plane in zip(found, cv2.split(example.astype(np.float32) - 128), strict=True):
        posed = cv2.remap(plane, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) * overlaps
        posed_sum, found_sum = np.einsum("ij->i", posed), channel @ overlaps.T
        products += channel @ posed.T - found_sum * (posed_sum / areas)
        posed_energy += np.einsum("ij,ij->i", posed, posed) - posed_sum**2 / areas
        found_energy -= found_sum**2 / areas
    return (products / np.sqrt((found_energy + areas) * (posed_energy + areas))).max(axis=1)


@cache
def _poses() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each pixel of a miniature falls in the example, as x and y, and 1 if inside: (poses, pixels)."""
    steps = (np.arange(_MINIATURE) + 0.5) / _MINIATURE - 0.5
    pixels = np.add.outer(1j * steps, steps).ravel()
    poses = []
    for turn, (scale, shifts) in product(np.exp(1j * _TURNS), _CROPS.items()):
        offsets = np.linspace(-1, 1, shifts) * max((1 - scale) / 2, 0.04)
        for shift in np.add.outer(1j * offsets, offsets).ravel():
            poses.append((turn * pixels - shift) / scale)  # the example is a crop of the picture
            if scale < 1:
                poses.append(turn * pixels * scale + shift)  # the picture is a crop of the example
    places = np.array([np.real(poses), np.imag(poses)], np.float32)
    xs, ys = (places + 0.5) * _MINIATURE - 0.5
    return xs, ys, np.asarray(np.abs(places).max(axis=0) < 0.5, np.float32)


def _normalized(rgb: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """Color-channel normalization (section 2.1), to a root mean square of 1."""
    norms = np.sqrt(cv2.mean(rgb * rgb, visible.view(np.uint8))[:3])
    return cv2.transform(rgb, np.diag(1 / (norms + 0.01)))


def _log_opponents(normalized: np.ndarray) -> np.ndarray:
    return cv2.transform(np.log(normalized + _FLARE), _OPPONENTS)


def _surroundings(values: np.ndarray, visible: np.ndarray) -> np.ndarray:
    """The mean of the visible values around each pixel."""
    seen = visible.astype(np.float32)
    sums, weights = (cv2.GaussianBlur(each, (21, 21), 4) for each in (values * seen[..., None], seen))
    return sums / (weights[..., None] + 1e-6)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _soft_histogram(values: np.ndarray, spreads: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Bins are narrow near zero, where most values lie, and each value is shared among the eight around it."""
    counts = np.zeros((_BINS, _BINS, _BINS), np.float32)
    lower, upper_share = np.empty(3, np.uint32), np.empty(3, np.float32)
    for pixel in range(len(values)):
        for axis in range(3):
            value = values[pixel, axis]
            place = (1 + value / (abs(value) + spreads[axis])) * (_BINS - 1) / 2
            lower[axis] = min(int(place), _BINS - 2)
            upper_share[axis] = place - lower[axis]
        for corner in range(8):
            weight = weights[pixel]
            for axis in range(3):
                weight *= upper_share[axis] if corner >> axis & 1 else 1 - upper_share[axis]
            counts[lower[0] + (corner & 1), lower[1] + (corner >> 1 & 1), lower[2] + (corner >> 2)] += weight
    return counts
