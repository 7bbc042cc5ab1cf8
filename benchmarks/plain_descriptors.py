"""The paper's four descriptors as one would first write them, with NumPy and scikit-image.

They look at as many pixels as ours do: a picture is first reduced by an exact factor, which is the quickest
way that scikit-image has.
"""

import numpy as np
from scipy.fft import dctn
from scipy.ndimage import convolve1d
from skimage.color import rgb2gray, rgb2lab
from skimage.filters import sobel_h, sobel_v
from skimage.transform import downscale_local_mean

from features.vision.chromaticity import HISTOGRAM_SIDE, REDUCED_SIDE, SCALING_FUNCTION, ZONE_SIDE
from features.vision.histograms import LAYOUT_GRIDS, WORKING_SIDE


def describe(rgb: np.ndarray) -> list[np.ndarray]:
    factor = -(-max(rgb.shape) // WORKING_SIDE)
    small = (downscale_local_mean(rgb, (factor, factor, 1)) if factor > 1 else rgb) / 255
    lab = rgb2lab(small)
    return [color_histogram(lab), color_layout(lab), edge_layout(rgb2gray(small)), chromaticity(small)]


def color_histogram(lab: np.ndarray) -> np.ndarray:
    counts, _ = np.histogramdd(lab.reshape(-1, 3), (4, 8, 8), ((0, 100), (-110, 110), (-110, 110)))
    return counts / counts.sum()


def color_layout(lab: np.ndarray) -> np.ndarray:
    return cell_means(lab)


def edge_layout(grey: np.ndarray) -> np.ndarray:
    down, across = sobel_h(grey), sobel_v(grey)
    edges, doubled = np.hypot(down, across) > 16 / 255, 2 * np.arctan2(across, down)
    return cell_means(np.dstack([edges, edges * np.cos(doubled), edges * np.sin(doubled)]))


def chromaticity(rgb: np.ndarray) -> np.ndarray:
    pixels = rgb.reshape(-1, 3) / (np.linalg.norm(rgb.reshape(-1, 3), axis=0) + 1e-9)
    r, g, _ = (pixels / (pixels.sum(axis=1, keepdims=True) + 1e-9)).T
    histogram = np.histogram2d(r, g, HISTOGRAM_SIDE, ((0, 1), (0, 1)))[0] / len(pixels)
    while len(histogram) > REDUCED_SIDE:
        histogram = convolve1d(convolve1d(histogram, SCALING_FUNCTION, 0), SCALING_FUNCTION, 1)[::2, ::2]
    return dctn(histogram, norm="ortho")[np.add.outer(*[np.arange(REDUCED_SIDE)] * 2) < ZONE_SIDE]


def cell_means(values: np.ndarray) -> np.ndarray:
    """The means in the cells of every grid, the coarser taken from the finest."""
    finest = LAYOUT_GRIDS[-1]
    rows = np.array_split(values, finest)
    cells = np.array(
        [[cell.mean(axis=(0, 1)) for cell in np.array_split(row, finest, axis=1)] for row in rows]
    )
    spans = [finest // grid for grid in LAYOUT_GRIDS]
    return np.concatenate([downscale_local_mean(cells, (span, span, 1)).reshape(-1, 3) for span in spans])
