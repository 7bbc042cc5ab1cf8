"""Search by colors given in percentages (section 5.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from features.vision.palette import Color, likeness_of_bins

# A pixel at least this like a color counts in full towards its amount.
_PASSES = 0.4
# A share too small to notice. Added to every share, it lets 0 ask for none of a color.
_TRACE = 0.005


@dataclass(frozen=True)
class Amount:
    color: Color
    share: float


def amounts_match(histograms: np.ndarray, amounts: Sequence[Amount]) -> np.ndarray:
    """How well packed (n, 256) palette histograms hold the amounts, from 0 to 1.

    Too little of a color costs more than too much, and what the shares leave over is free.
    """
    wanted = np.array([[amount.share + _TRACE] for amount in amounts], np.float32)
    likeness = np.stack([likeness_of_bins(amount.color) for amount in amounts])
    # No pixel counts twice: one that passes for several colors goes mostly to the nearest.
    claims = wanted * likeness**4
    passes = np.minimum(likeness / _PASSES, 1) ** 2
    portions = passes * claims / np.maximum(claims.sum(axis=0), 1e-30)
    volumes = _weighted_volumes(histograms, np.vstack([portions, portions * likeness])) + _TRACE
    found, alike = np.split(volumes, 2)
    fit = np.minimum(found / wanted, np.sqrt(wanted / found)) * np.sqrt(alike / found)
    # Averaging roots prefers some of every color to plenty of one, and a small accent still has a say.
    return np.average(np.sqrt(fit), axis=0, weights=wanted[:, 0] + 0.2) ** 2


@njit(cache=True, nogil=True, fastmath=True)
def _weighted_volumes(histograms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    volumes = np.empty((len(weights), len(histograms)), np.float32)
    for row in range(len(histograms)):
        for weighting in range(len(weights)):
            volume = np.float32(0)
            for index in range(histograms.shape[1]):
                root = np.float32(histograms[row, index])
                volume += root * root * weights[weighting, index]
            volumes[weighting, row] = volume / 255**2
    return volumes
