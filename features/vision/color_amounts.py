"""Search by colors given in percentages (section 5.1)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from features.vision.palette import Color, likeness_of_bins
from features.vision.sketches import BLOCK, sums_of_squares

# A pixel at least this like a color counts in full towards its amount.
_PASSES = 0.4
# A share too small to notice. Added to every share, it lets 0 ask for none of a color.
_TRACE = 0.005
_NEGLIGIBLE = 0.02


@dataclass(frozen=True)
class Amount:
    color: Color
    share: float


class Recipe:
    """Amounts of colors. Too little of one costs more than too much, and what the shares leave over is free."""

    def __init__(self, amounts: Sequence[Amount]) -> None:
        self._wanted = np.array([amount.share + _TRACE for amount in amounts], np.float32)
        likeness = np.stack([likeness_of_bins(amount.color) for amount in amounts])
        # No pixel counts twice: one that passes for several colors goes mostly to the nearest.
        claims = self._wanted[:, None] * likeness**4
        passes = np.minimum(likeness / _PASSES, 1) ** 2
        portions = passes * claims / np.maximum(claims.sum(axis=0), 1e-30)
        self._weights = np.stack([portions, portions * likeness], axis=1)

    def match(self, histograms: np.ndarray) -> np.ndarray:
        """How well packed (n, 256) palette histograms hold the amounts, from 0 to 1."""
        weights = self._weights.reshape(-1, histograms.shape[1])
        return _fit(_weighted_volumes(histograms, weights).reshape(len(self._wanted), 2, -1), self._wanted)

    def match_blocks(self, codes: np.ndarray, blocks: np.ndarray) -> np.ndarray:
        """Nearly the same for histograms that are filed in blocks, as sketches are. It skips the unlike bins."""
        volumes = np.array([sums_of_squares(codes, blocks, *terms) for terms in self._terms])
        return _fit(volumes.reshape(len(self._wanted), 2, -1), self._wanted).reshape(len(blocks), BLOCK)

    @cached_property
    def _terms(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        terms = []
        for weights in self._weights:
            bins = np.flatnonzero(weights[0] > _NEGLIGIBLE)
            factors = np.sqrt(weights.take(bins, axis=1)) / 255
            terms.append((bins, factors, np.zeros_like(factors)))
        return terms


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fit(volumes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """From (colors, 2, n) volumes: of what passes for each color, and of the same weighted by its likeness."""
    # Averaging roots prefers some of every color to plenty of one, and a small accent still has a say.
    says = (wanted + np.float32(0.2)) / (wanted + np.float32(0.2)).sum()
    total = np.zeros(volumes.shape[2], np.float32)
    for color in range(len(wanted)):
        share, say = wanted[color], says[color]
        for row in range(len(total)):
            found = volumes[color, 0, row] + np.float32(_TRACE)
            alike = volumes[color, 1, row] + np.float32(_TRACE)
            total[row] += say * np.sqrt(min(found / share, np.sqrt(share / found)) * np.sqrt(alike / found))
    return total * total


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
