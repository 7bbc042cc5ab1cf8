"""Inhomogeneous diffusion of color and texture (section 2, equations 1 to 5)."""

from collections.abc import Callable

import numpy as np
from numba import njit

TIME_STEP = 0.2  # Δt of equation 5, which is stable up to 1/4
CYCLES = (1, 2, 4)  # further cycles that lead to each scale level

Gradient = Callable[[np.ndarray], np.ndarray]


def scale_levels(features: np.ndarray, gradient: Gradient, k: float) -> list[np.ndarray]:
    """Ever more diffused forms of (components, height, width) features, which share one diffusivity."""
    levels = []
    for cycles in CYCLES:
        for _ in range(cycles):
            features = diffuse(features, diffusivity(gradient(features), k))
        levels.append(features)
    return levels


def diffusivity(gradient: np.ndarray, k: float) -> np.ndarray:
    """Equation 4."""
    return 1 / (1 + (gradient / np.float32(k)) ** 2)


def diffuse(features: np.ndarray, d: np.ndarray) -> np.ndarray:
    """One cycle of equation 5 on every component. Nothing flows across the picture's border."""
    across = np.diff(features, axis=2) * ((d[:, 1:] + d[:, :-1]) * (TIME_STEP / 2))
    down = np.diff(features, axis=1) * ((d[1:] + d[:-1]) * (TIME_STEP / 2))
    result = features.copy()
    result[:, :, :-1] += across
    result[:, :, 1:] -= across
    result[:, :-1] += down
    result[:, 1:] -= down
    return result


def color_gradient(lab: np.ndarray) -> np.ndarray:
    """The length of the change in color per pixel, over luminance and chroma together."""
    padded = np.pad(lab, ((0, 0), (1, 1), (1, 1)), mode="edge")
    across = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
    down = padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    return np.sqrt((across * across + down * down).sum(axis=0)) / 2


def texture_gradient(relative: np.ndarray) -> np.ndarray:
    """Equation 3, for components that are already divided by their maxima."""
    return _largest_local_difference(np.pad(relative, ((0, 0), (1, 1), (1, 1)), mode="edge"))


@njit(cache=True, nogil=True, fastmath=True)
def _largest_local_difference(padded: np.ndarray) -> np.ndarray:
    height, width = padded.shape[1] - 2, padded.shape[2] - 2
    largest = np.zeros((height, width), np.float32)
    for k in range(len(padded)):
        for y in range(height):
            for x in range(width):
                total = np.float32(0)
                for row in range(3):
                    for column in range(3):
                        total += abs(padded[k, y + 1, x + 1] - padded[k, y + row, x + column])
                largest[y, x] = max(largest[y, x], total)
    return largest
