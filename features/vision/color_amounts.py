"""Search by colors given in percentages (section 5.1)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numba import njit

from features.vision.histograms import to_bytes
from features.vision.palette import SIZE, Color, likeness, likeness_of_bins, palette
from features.vision.sketches import BLOCK

# A pixel at least this like a color counts in full towards its amount.
_PASSES = 0.4
# A share too small to notice. Added to every share, it lets 0 ask for none of a color.
_TRACE = 0.005
_BLOCKS_AT_ONCE = 8
_TERMS = 12  # the neighborhoods from which a color's two volumes are estimated
_RIDGE = np.float32(0.01)


@dataclass(frozen=True)
class Amount:
    color: Color
    share: float


class Recipe:
    """Amounts of colors. Too little of one costs more than too much, and what the shares leave over is free."""

    def __init__(self, amounts: Sequence[Amount]) -> None:
        self._wanted = np.array([amount.share + _TRACE for amount in amounts], np.float32)
        alike = np.stack([likeness_of_bins(amount.color) for amount in amounts])
        # No pixel counts twice: one that passes for several colors goes mostly to the nearest.
        claims = self._wanted[:, None] * alike**4
        passes = np.minimum(alike / _PASSES, 1) ** 2
        portions = passes * claims / np.maximum(claims.sum(axis=0), 1e-30)
        self._weights = np.stack([portions, portions * alike], axis=1)

    def match(self, histograms: np.ndarray) -> np.ndarray:
        """How well packed (n, 256) palette histograms hold the amounts, from 0 to 1."""
        weights = self._weights.reshape(-1, histograms.shape[1])
        return _fit(_weighted_volumes(histograms, weights).reshape(len(self._wanted), 2, -1), self._wanted)

    def matcher(self) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
        """Nearly the same for `neighborhood_volumes` that are filed as (256, blocks, BLOCK), and some blocks."""
        columns, factors = _as_neighborhoods(self._weights)
        return lambda codes, blocks: _match_blocks(codes, blocks, columns, factors, self._wanted)


def neighborhood_volumes(histograms: np.ndarray) -> np.ndarray:
    """A sketch of packed (n, 256) histograms: the root of the volume in and around each bin.

    Some fifty bins pass for one color, but a weighted sum of a few of these gives nearly their volume.
    """
    return to_bytes(np.sqrt(np.square(histograms, dtype=np.float32) @ _neighborhoods()[0].T))


@cache
def _neighborhoods() -> tuple[np.ndarray, np.ndarray]:
    """(256, 256) weights of the bins around each bin, and the products of those rows with each other."""
    colors = palette().colors
    around = np.pad(likeness(colors, colors) ** 3, (0, SIZE - len(colors)))
    return around, around @ around.T + _RIDGE * np.eye(SIZE, dtype=np.float32)


def _as_neighborhoods(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(colors, 2, 256) weights as sums of (colors, terms) neighborhoods with (colors, terms, 2) factors."""
    around, products = _neighborhoods()
    targets = weights @ around.T
    columns = np.array([_best_terms(each, products) for each in targets])
    among = products[columns[:, :, None], columns[:, None]]
    chosen = np.take_along_axis(targets, columns[:, None], axis=2).swapaxes(1, 2)
    return columns, np.linalg.solve(among, chosen) / 255**2


@njit(cache=True, nogil=True, fastmath=True)
def _best_terms(targets: np.ndarray, products: np.ndarray) -> np.ndarray:
    """Orthogonal least squares: each term is the one that explains most of what the others left."""
    left, lengths = targets.copy(), np.diag(products)
    terms, basis = np.empty(_TERMS, np.int64), np.empty((_TERMS, SIZE), np.float32)
    for term in range(_TERMS):
        best = terms[term] = ((left[0] ** 2 + left[1] ** 2) / (lengths + _RIDGE)).argmax()
        basis[term] = products[best]
        for earlier in range(term):
            basis[term] -= basis[earlier, best] * basis[earlier]
        basis[term] /= np.sqrt(lengths[best])
        for row in left:
            row -= row[best] / basis[term, best] * basis[term]
        lengths = np.maximum(lengths - basis[term] ** 2, _RIDGE)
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
            found = max(volumes[color, 0, row], np.float32(0)) + np.float32(_TRACE)
            alike = min(max(volumes[color, 1, row], np.float32(0)) + np.float32(_TRACE), found)
            enough = min(found * found / (share * share), share / found)
            total[row] += say * np.sqrt(np.sqrt(enough * alike / found))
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
    codes: np.ndarray, blocks: np.ndarray, columns: np.ndarray, factors: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    matches = np.empty(len(blocks) * BLOCK, np.float32)
    for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
        run = blocks[start : start + _BLOCKS_AT_ONCE]
        volumes = np.empty((len(wanted), 2, len(run), BLOCK), np.float32)
        for color in range(len(wanted)):
            for number, block in enumerate(run):
                found, alike = volumes[color, 0, number], volumes[color, 1, number]
                found[:] = alike[:] = 0
                for term in range(_TERMS):
                    roots, (to_found, to_alike) = codes[columns[color, term], block], factors[color, term]
                    for member in range(BLOCK):
                        root = np.float32(roots[member])
                        found[member] += root * root * to_found
                        alike[member] += root * root * to_alike
        matches[start * BLOCK : (start + len(run)) * BLOCK] = _fit(
            volumes.reshape(len(wanted), 2, -1), wanted
        )
    return matches.reshape(-1, BLOCK)
