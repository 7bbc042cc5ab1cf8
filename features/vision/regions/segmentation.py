"""Detecting a picture's salient regions (section 2, figure 1)."""

import cv2
import numpy as np

from features.vision.picture import Picture
from features.vision.regions.adjacency import find_borders
from features.vision.regions.clustering import adaptive_k_means, sum_by_label
from features.vision.regions.color import color_histograms, spread_paint, to_lab
from features.vision.regions.diffusion import color_gradient, diffusivity, scale_levels, texture_gradient
from features.vision.regions.gabor import NOISE, gabor_energies
from features.vision.regions.merging import merge

SIDE = 224
LEAST_SHARE = 1 / 64  # section 2
ROUNDING_ROOM = 1.03  # keeps the least share when the label map is enlarged
MOST_REGIONS = 24
UNPAINTED = -1

CHROMA_GAIN = np.array([1, 1.5, 1.5], np.float32)[:, None, None]
COLOR_K = 6.0  # K of equation 4, in CIELAB units a pixel
TEXTURE_K = 0.3  # K of equation 4, in the units of equation 3
BOUNDARY_BLUR = 1.5  # pixels; the strokes of a texture cancel out over this width, and outlines do not
COLOR_BOUNDARY = 0.3
TEXTURE_BOUNDARY = 0.15


def segment(picture: Picture) -> np.ndarray:
    """The picture's regions as an int32 label map of at most `SIDE` pixels a side, numbered from the largest.

    Transparent pixels are `UNPAINTED`, and sizes are then shares of what is painted.
    """
    picture = picture.within(SIDE)
    painted = np.ones((picture.height, picture.width), bool) if picture.mask is None else picture.mask
    lab = to_lab(spread_paint(picture))
    energies = gabor_energies(lab[0], (picture.width // 2 + 1, picture.height // 2 + 1))
    relative = energies / (energies.max(axis=(1, 2), keepdims=True) + 8 * NOISE)

    colors = scale_levels(lab * CHROMA_GAIN, color_gradient, COLOR_K)
    textures = scale_levels(relative, texture_gradient, TEXTURE_K)
    boundaries = multi_scale_boundaries(colors, textures)
    patches = adaptive_k_means(colors[-1], diffusivity(boundaries, 1.0), painted)

    least_area = LEAST_SHARE * ROUNDING_ROOM * int(painted.sum())
    histograms = color_histograms(patches, lab, np.ones_like(lab[0]))
    grain = sum_by_label(patches, _stretched(np.log(energies + NOISE), painted.shape))
    borders = find_borders(np.where(painted, patches, UNPAINTED), boundaries)
    regions = merge(histograms, grain, borders, least_area, MOST_REGIONS)[patches]
    return _numbered_by_size(regions, painted, least_area)


def enlarge(labels: np.ndarray, width: int, height: int) -> np.ndarray:
    return cv2.resize(labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)


def multi_scale_boundaries(colors: list[np.ndarray], textures: list[np.ndarray]) -> np.ndarray:
    """How strongly each pixel is a boundary: the color and texture gradients, averaged over the scale levels."""
    blurred = (
        np.stack([cv2.GaussianBlur(plane, (0, 0), BOUNDARY_BLUR) for plane in level]) for level in colors
    )
    color = np.mean([color_gradient(level) for level in blurred], axis=0)
    texture = np.mean([texture_gradient(level) for level in textures], axis=0)
    return COLOR_BOUNDARY * color + TEXTURE_BOUNDARY * cv2.resize(texture, color.shape[::-1])


def _stretched(planes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.stack([cv2.resize(plane, shape[::-1]) for plane in planes])


def _numbered_by_size(regions: np.ndarray, painted: np.ndarray, least_area: float) -> np.ndarray:
    """Islands of paint that are too small or too many have no neighbour to join, and are left out."""
    areas = np.bincount(regions[painted], minlength=regions.max() + 1)
    largest = np.argsort(-areas, kind="stable")[:MOST_REGIONS]
    largest = largest[areas[largest] >= max(min(least_area, areas.max()), 1)]
    numbers = np.full(len(areas), UNPAINTED, np.int32)
    numbers[largest] = np.arange(len(largest))
    return numbers[regions]
