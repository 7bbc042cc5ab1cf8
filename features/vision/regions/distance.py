"""The distance between regions: a weighted sum of the Euclidean distances of each group (section 3)."""

from dataclasses import dataclass

import numpy as np
from numba import njit

GROUPS = ("color", "texture", "shape", "size", "setting")
COLOR, TEXTURE, SHAPE, SIZE, SETTING = range(len(GROUPS))
EDGES = np.cumsum([0, 73, 56, 26, 1, 43])  # where each group starts in a vector
DIMENSIONS = int(EDGES[-1])
LEVELS = 127  # a stored int8 over this is the feature
CHUNK = 2048
GAINS = np.array([1.0, 1.0, 0.25, 0.3, 1.15])  # what each group is worth at equal weights


@dataclass(frozen=True)
class Weights:
    """What the user cares for. Only the ratios matter. Color, texture and shape must not all be zero."""

    color: float = 1.0
    texture: float = 1.0
    shape: float = 1.0
    setting: float = 1.0

    def factors(self) -> np.ndarray:
        """What each group's distance between stored vectors is multiplied by."""
        weights = np.array([self.color, self.texture, self.shape, 0, self.setting], float)
        weights /= weights.max()
        weights[SIZE] = weights[:SIZE].mean()
        return normalized(GAINS * weights)


def normalized(factors: np.ndarray) -> np.ndarray:
    """Factors that make the distance a weighted mean, in the features' own units."""
    return factors / factors.sum(axis=-1, keepdims=True) / LEVELS


def quantize(**groups: np.ndarray) -> np.ndarray:
    """Groups of features between -1 and 1 as (regions, DIMENSIONS) int8 vectors."""
    features = np.hstack([groups[name] for name in GROUPS])
    return np.rint(features.clip(-1, 1) * LEVELS).astype(np.int8)


def group(number: int) -> slice:
    return slice(EDGES[number], EDGES[number + 1])


def distances(vectors: np.ndarray, rows: np.ndarray, queries: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """From each int8 query vector, with its row of factors, to those rows of `vectors`: (queries, rows)."""
    result = np.empty((len(queries), len(rows)), np.float32)
    for start in range(0, len(rows), CHUNK):  # gathered first, so that memory serves many rows at once
        chunk = vectors.take(rows[start : start + CHUNK], axis=0)
        for query, weights, out in zip(np.array(queries), np.array(factors), result, strict=True):
            _measure(chunk, query, weights, out[start : start + CHUNK])
    return result


@njit(cache=True, nogil=True)
def _measure(vectors: np.ndarray, query: np.ndarray, factors: np.ndarray, out: np.ndarray) -> None:
    squares = np.empty(DIMENSIONS, np.int32)
    for i in range(len(vectors)):
        for k in range(DIMENSIONS):
            difference = np.int32(vectors[i, k] - query[k])
            squares[k] = difference * difference
        distance = 0.0
        for number in range(len(GROUPS)):
            total = np.int32(0)
            for k in range(np.uint32(EDGES[number]), np.uint32(EDGES[number + 1])):
                total = np.int32(total + squares[k])
            distance += factors[number] * np.sqrt(np.float64(total))
        out[i] = distance
