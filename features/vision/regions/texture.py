"""A region's texture at three scales, the same at any rotation (section 2)."""

from dataclasses import dataclass

import cv2
import numpy as np

from features.vision.regions.gabor import NOISE, SCALES, gabor_magnitudes

TEXTURED_ENERGY = 4 * NOISE  # a region with more energy is a texture region, any other a color region
PATTERN_STEP = 0.5  # how much lighter than a pixel its neighbour must be to count, in CIELAB units
PATTERNS = 10
RING = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


@dataclass(frozen=True)
class Texture:
    """Every array is (regions, scales, ...).

    `fourier` (3) is the paper's feature: the Fourier coefficients of the log Gabor energies over orientation.
    `unevenness` is the standard deviation of the log energy, high for a few edges and low for a grain.
    `patterns` (10) holds the shares of Ojala's uniform local binary patterns.
    `coherence` (2) says how far nearby edges run the same way: its mean, and the mean of its fourth power.
    `harmonics` (2) is complex: how far the region's edges keep to one direction, and to two at right angles.
    Only the harmonics' phase turns with the picture.
    """

    fourier: np.ndarray
    unevenness: np.ndarray
    patterns: np.ndarray
    coherence: np.ndarray
    harmonics: np.ndarray

    @property
    def is_textured(self) -> np.ndarray:
        """A fine grain shows at the first scale alone. The last alone would take an outline for a texture."""
        strongest = self.fourier @ [1, 2, 1]
        return np.maximum(strongest[:, 0], strongest.mean(axis=1)) > np.log(TEXTURED_ENERGY + NOISE)


def describe_texture(luminance: np.ndarray, members: np.ndarray) -> Texture:
    """The texture of each region. `members` is (regions, height, width): how far each pixel belongs to it."""
    scales = []
    for _ in range(SCALES):
        scales.append(_at_one_scale(luminance, members))
        luminance, members = cv2.pyrDown(luminance), np.stack([cv2.pyrDown(plane) for plane in members])
    return Texture(*(np.stack(measure, axis=1) for measure in zip(*scales, strict=True)))


def region_means(members: np.ndarray, planes: np.ndarray | list[np.ndarray]) -> np.ndarray:
    """The mean of each (height, width) plane in each region, as (regions, planes)."""
    weights = members.reshape(len(members), -1)
    return weights @ np.reshape(planes, (len(planes), -1)).T / weights.sum(axis=1, keepdims=True)


def region_deviations(members: np.ndarray, planes: np.ndarray) -> np.ndarray:
    variances = region_means(members, planes**2) - region_means(members, planes) ** 2
    return np.sqrt(np.maximum(variances, 0))


def slopes(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The change per pixel, across and down. Scharr's filter favours no direction."""
    plane = cv2.GaussianBlur(plane, (5, 5), 0.7)
    return cv2.Scharr(plane, -1, 1, 0, scale=1 / 32), cv2.Scharr(plane, -1, 0, 1, scale=1 / 32)


def _at_one_scale(luminance: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, ...]:
    magnitudes = gabor_magnitudes(luminance)
    energies = region_means(members, np.log(magnitudes + NOISE))
    fourier = np.fft.rfft(energies, norm="forward")
    fourier = np.column_stack([fourier[:, 0].real, np.abs(fourier[:, 1:])])
    unevenness = region_deviations(members, np.log(magnitudes.mean(axis=0, keepdims=True) + NOISE))
    patterns = _local_patterns(luminance) == np.arange(PATTERNS, dtype=np.uint8)[:, None, None]
    return fourier, unevenness[:, 0], region_means(members, patterns), *_edge_directions(luminance, members)


def _edge_directions(luminance: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    across, down = slopes(luminance)
    energy = across * across + down * down
    doubled = [across * across - down * down, 2 * across * down]  # opposite slopes are one direction
    nearby = [cv2.GaussianBlur(plane, (0, 0), 1.5) for plane in (*doubled, energy)]
    coherence = cv2.magnitude(nearby[0], nearby[1]) / (nearby[2] + 0.02)
    cos, sin = (plane / (energy + 1e-9) for plane in doubled)
    vote = np.sqrt(np.sqrt(energy))
    votes = region_means(members, vote * np.stack([cos, sin, cos * cos - sin * sin, 2 * cos * sin]))
    harmonics = (votes[:, ::2] + 1j * votes[:, 1::2]) / (region_means(members, [vote]) + 0.05)
    return region_means(members, [coherence, np.square(np.square(coherence))]), harmonics


def _local_patterns(luminance: np.ndarray) -> np.ndarray:
    """How many neighbours are lighter if they form one arc, and otherwise 9."""
    height, width = luminance.shape
    padded = np.pad(luminance - PATTERN_STEP, 1, mode="edge")
    ring = np.stack([padded[1 + y : 1 + y + height, 1 + x : 1 + x + width] > luminance for y, x in RING])
    changes = (ring != np.roll(ring, 1, axis=0)).sum(axis=0, dtype=np.uint8)
    return np.where(changes <= 2, ring.sum(axis=0, dtype=np.uint8), np.uint8(PATTERNS - 1))
