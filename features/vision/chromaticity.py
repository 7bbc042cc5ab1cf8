"""Illumination-invariant color indexing, as in section 2 of the C-BIRD paper."""

from functools import cache

import numpy as np
from numba import njit
from scipy.fft import dct
from scipy.ndimage import convolve1d

from features.vision.histograms import WORKING_SIDE, pack, shares
from features.vision.picture import Picture

HISTOGRAM_SIDE = 64
REDUCED_SIDE = 16  # section 2.3
ZONE_SIDE = 8  # section 2.3: the triangle of 8 + 7 + … + 1 = 36 lowest frequencies

# The symmetrical 9-tap scaling function of the Cohen-Daubechies-Feauveau 9/7 biorthogonal wavelet.
_TAPS_FROM_CENTER = (0.602949018236, 0.266864118443, -0.078223266529, -0.016864118443, 0.026748757411)
SCALING_FUNCTION = np.array(_TAPS_FROM_CENTER[:0:-1] + _TAPS_FROM_CENTER)

# A pixel whose channels sum to less than this is black: its chromaticity is noise.
_DARKEST = 24
# Below this sum of the normalized channels, which is about 3 on average, noise grows and a pixel counts less.
_DIM = 2.0
# Light, which an illuminant scales, from sRGB bytes. A pure power keeps that scaling exact.
_LIGHT = ((np.arange(256) / 255) ** 2.2).astype(np.float32)
_CODED = (np.arange(256) / 255).astype(np.float32)


def chromaticity_histogram(picture: Picture, linear: bool = True) -> np.ndarray:
    """The histogram-image of (r, g) after color-channel normalization (section 2.1).

    It is (64, 64) with unit volume. A wholly black picture counts as neutral. Unless `linear`, it is the
    paper's own, of coded values that all count alike, which a small bright area moves less.
    """
    small = picture.within(WORKING_SIDE)
    pixels, visible = small.rgb.reshape(-1, 3), small.visible.ravel()
    light, dim = (_LIGHT, _DIM) if linear else (_CODED, 0.01)
    counts = _count_chromaticities(pixels, visible, light, _channel_gains(pixels, visible, light), dim)
    if not counts.any():
        counts[HISTOGRAM_SIDE // 3, HISTOGRAM_SIDE // 3] = 1
    return shares(counts.ravel()).reshape(counts.shape)


def packed_histogram(histogram: np.ndarray) -> np.ndarray:
    """The half of the histogram-image with r + g ≤ 1, packed for `histograms.intersection`."""
    return pack(histogram[_triangle(HISTOGRAM_SIDE)])


def dct_vector(histogram: np.ndarray) -> np.ndarray:
    """The 36 float32 values that index a histogram-image (section 2.3). They are compared by L2 distance."""
    transform = _compression()
    return (transform @ histogram @ transform.T)[_triangle(ZONE_SIDE)].astype(np.float32)


def dct_distances(rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    differences = rows - vector
    return np.sqrt(np.einsum("ij,ij->i", differences, differences))


@cache
def _compression() -> np.ndarray:
    """Wavelet reduction, the DCT and truncation along one axis. All are linear, so they make one matrix."""
    matrix = np.eye(HISTOGRAM_SIDE)
    while len(matrix) > REDUCED_SIDE:
        matrix = 2 * convolve1d(matrix, SCALING_FUNCTION, axis=0, mode="mirror")[::2]
    return dct(matrix, axis=0, norm="ortho")[:ZONE_SIDE]


@cache
def _triangle(side: int) -> np.ndarray:
    return np.add.outer(np.arange(side), np.arange(side)) < side


@njit(cache=True, nogil=True)
def _channel_gains(pixels: np.ndarray, visible: np.ndarray, light: np.ndarray) -> np.ndarray:
    """The factors that give each channel, taken as one long vector, the same L2 norm: a root mean square of 1."""
    red = green = blue = 0.0
    for index in range(len(pixels)):
        if visible[index]:
            red += light[pixels[index, 0]] ** 2
            green += light[pixels[index, 1]] ** 2
            blue += light[pixels[index, 2]] ** 2
    gains = np.empty(3, np.float32)
    count = np.count_nonzero(visible)
    for channel, energy in enumerate((red, green, blue)):
        gains[channel] = np.sqrt(count / (energy + 1e-12))
    return gains


@njit(cache=True, nogil=True, error_model="numpy")
def _count_chromaticities(
    pixels: np.ndarray, visible: np.ndarray, light: np.ndarray, gains: np.ndarray, dim: float
) -> np.ndarray:
    counts = np.zeros((HISTOGRAM_SIDE, HISTOGRAM_SIDE), np.float32)
    side = np.float32(HISTOGRAM_SIDE - 1e-3)  # so that r + g = 1 falls inside the triangle
    for index in range(len(pixels)):
        red, green, blue = pixels[index, 0], pixels[index, 1], pixels[index, 2]
        if visible[index] and red + green + blue >= _DARKEST:
            r, g, b = light[red] * gains[0], light[green] * gains[1], light[blue] * gains[2]
            scale = side / (r + g + b)
            counts[np.uint32(r * scale), np.uint32(g * scale)] += min(r + g + b, np.float32(dim)) ** 2
    return counts
