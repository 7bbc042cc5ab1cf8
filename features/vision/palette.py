"""The colors that histograms count, and how alike two colors look.

Colors are compared in Björn Ottosson's Oklab, where pale sky and pure blue have nearly one hue; in CIELAB
pure blue is a purple.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numba import njit

from features.vision.histograms import WORKING_SIDE, count_by_cell, shares
from features.vision.picture import Picture

Color = tuple[int, int, int]

SIZE = 256
BROAD_COLORS = 32
NO_COLOR = SIZE - 1  # a bin that no pixel falls in, and that is like nothing

_LINEAR_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_CONES_TO_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)

# The palette cuts Oklab into levels of lightness, each level into rings of chroma, each ring into hues.
_LIGHTNESS_CUTS = (0.22, 0.35, 0.47, 0.59, 0.7, 0.81, 0.91)
_CHROMA_CUTS = (0.018, 0.05, 0.11)
_HUES_IN_RING = np.array([1, 8, 12, 16])
_BITS = 5  # of each sRGB channel, in the look-up table

# The chroma at which a color looks half as colorful as it can.
_HALF_COLORFUL = 0.04
TINT_TOLERANCE = 0.45


@dataclass(frozen=True)
class Palette:
    """`table` gives the bin of each 15-bit sRGB color, and `colors` the Oklab center of each bin in use."""

    table: np.ndarray
    colors: np.ndarray


def oklab(rgb: np.ndarray) -> np.ndarray:
    """sRGB colors from 0 to 255, (…, 3), as lightness from 0 to 1 and two opponent axes."""
    encoded = rgb / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    return np.cbrt(linear @ _LINEAR_TO_CONES.T) @ _CONES_TO_OKLAB.T


@cache
def palette() -> Palette:
    steps = np.linspace(0, 255, 1 << _BITS)
    cube = oklab(np.stack(np.meshgrid(steps, steps, steps, indexing="ij"), axis=-1).reshape(-1, 3))
    lightness, a, b = cube.T
    ring = np.digitize(np.hypot(a, b), _CHROMA_CUTS)
    hue = (np.arctan2(b, a) / (2 * np.pi) % 1 * _HUES_IN_RING[ring]).astype(int) % _HUES_IN_RING[ring]
    sectors = (np.digitize(lightness, _LIGHTNESS_CUTS) * len(_HUES_IN_RING) + ring) * _HUES_IN_RING[-1] + hue
    _, table, sizes = np.unique(sectors, return_inverse=True, return_counts=True)
    colors = np.stack([np.bincount(table, axis) / sizes for axis in cube.T], axis=1)
    return Palette(table.astype(np.uint8), colors)


def likeness(wanted: np.ndarray, found: np.ndarray) -> np.ndarray:
    """How well each of (m, 3) found Oklab colors passes for each of (n, 3) wanted ones: (n, m), 0 to 1.

    People pick purer colors than photographs hold. So hue counts most, chroma counts little once a color is
    plainly colored, and lightness counts much only among greys.
    """
    wanted_tint, found_tint = tint(wanted)[:, None], tint(found)[None]
    lightness = (wanted[:, None, 0] - found[None, :, 0]) / lightness_tolerance(wanted_tint)
    return np.exp(-(lightness**2) - (np.abs(wanted_tint - found_tint) / TINT_TOLERANCE) ** 2).astype(
        np.float32
    )


def lightness_tolerance(wanted_tint: np.ndarray) -> np.ndarray:
    return 0.17 + 0.25 * np.abs(wanted_tint)


@lru_cache(maxsize=1024)
def likeness_of_bins(color: Color) -> np.ndarray:
    """How well each palette bin passes for an sRGB color: (256,), and 1 for the best."""
    values = likeness(oklab(np.array([color])), palette().colors)[0]
    return np.pad(values / values.max(), (0, SIZE - len(values)))


@cache
def coarse_bins() -> np.ndarray:
    """(256, 32) weights that share each bin among broad colors: 5 greys, and 9 hues in 3 shades."""
    greys = [(lightness, 0, 0) for lightness in (0.15, 0.37, 0.57, 0.77, 0.97)]
    hues = np.radians([25, 60, 90, 120, 150, 200, 245, 280, 335])
    shades = [(level, 0.09 * np.cos(hue), 0.09 * np.sin(hue)) for level in (0.35, 0.6, 0.85) for hue in hues]
    broad, fine = np.array(greys + shades), palette().colors
    lightness = (fine[:, None, 0] - broad[None, :, 0]) / 0.15
    hue = np.abs(tint(fine)[:, None] - tint(broad)[None]) / 0.3
    weights = np.exp(-(lightness**2) - hue**2)
    return np.pad(shares(weights), ((0, SIZE - len(fine)), (0, 0))).astype(np.float32)


def count_colors(picture: Picture, grid: int) -> np.ndarray:
    """The palette histogram of the visible pixels in each cell of a grid: (grid, grid, 256) float32."""
    small = picture.within(WORKING_SIDE)
    bins = _look_up(small.rgb.reshape(-1, 3), palette().table).reshape(small.height, small.width)
    return count_by_cell(bins, small.visible, grid, SIZE)


def tint(colors: np.ndarray) -> np.ndarray:
    """Hue and colorfulness, as the angle and length (under 1) of a complex number."""
    chroma = colors[:, 1] + 1j * colors[:, 2]
    return chroma / (np.abs(chroma) + _HALF_COLORFUL)


@njit(cache=True, nogil=True)
def _look_up(pixels: np.ndarray, table: np.ndarray) -> np.ndarray:
    bins = np.empty(len(pixels), np.uint8)
    drop = 8 - _BITS
    for index in range(len(pixels)):
        red, green, blue = pixels[index, 0] >> drop, pixels[index, 1] >> drop, pixels[index, 2] >> drop
        bins[index] = table[np.uint32((red << _BITS | green) << _BITS | blue)]
    return bins
