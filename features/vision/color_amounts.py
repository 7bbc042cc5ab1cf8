"""Search by colors given in percentages (section 5.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from features.vision.palette import Color, likeness_of_bins
from features.vision.sketches import BLOCK

# A pixel at least this like a color counts in full towards its amount.
_PASSES = 0.4
# A share too small to notice. Added to every share, it lets 0 ask for none of a color.
_TRACE = 0.005
_BLOCKS_AT_ONCE = 32  # a page of each bin
_NEGLIGIBLE = 0.02 / 255**2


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
        """Nearly the same for a sketch's (256, blocks, BLOCK) histograms. It skips the unlike bins."""
        return _match_blocks(codes, blocks, self._weights / 255**2, self._wanted)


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


@njit(cache=True, nogil=True, fastmath=True)
def _match_blocks(
    codes: np.ndarray, blocks: np.ndarray, weights: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    matches = np.empty(len(blocks) * BLOCK, np.float32)
    colors, bins = np.nonzero(weights[:, 0] > _NEGLIGIBLE)
    for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
        run = blocks[start : start + _BLOCKS_AT_ONCE]
        volumes = np.zeros((len(wanted), 2, len(run), BLOCK), np.float32)
        for term, color in enumerate(colors):
            column = bins[term]
            passes, likeness = weights[color, 0, column], weights[color, 1, column]
            for number, block in enumerate(run):
                for member in range(BLOCK):
                    root = np.float32(codes[column, block, member])
                    volumes[color, 0, number, member] += root * root * passes
                    volumes[color, 1, number, member] += root * root * likeness
        matches[start * BLOCK : (start + len(run)) * BLOCK] = _fit(
            volumes.reshape(len(wanted), 2, -1), wanted
        )
    return matches.reshape(-1, BLOCK)
