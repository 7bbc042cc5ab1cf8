"""Re-ranking by diffusion (Zhou and others, "Ranking on data manifolds").

Likeness spreads from the examples through the graph of nearest neighbors, so that a picture rises when its
own neighbors are like the examples too. The graph is built for each query, on a shortlist: nothing is stored
or trained, and the cost does not grow with the library.
"""

from collections.abc import Callable

import numpy as np
from numba import njit

from features.vision.histograms import l1_between_all

SHORTLIST = 192
MOST_EXAMPLES = 256 - SHORTLIST  # `_nearest` numbers the pictures with one byte
_NEIGHBORS = 14
_STEPS = 20
_PASSED_ON = 0.97  # the share of its likeness that a picture hands to its neighbors at each step
# The weight of a link that only one end returns. Bland pictures are many others' neighbors, but not mutually.
_ONE_SIDED = 0.1


def shortlist(distances: np.ndarray, length: int) -> np.ndarray:
    """The positions of the nearest pictures, nearest first. Exact copies need no second look."""
    positions = np.flatnonzero(distances > 0)
    if len(positions) > length:
        positions = np.sort(positions[np.argpartition(distances[positions], length)[:length]])
    return positions[np.argsort(distances[positions], kind="stable")]


def reordered(distances: np.ndarray, positions: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The distances, with those of a shortlist dealt out again in the order of the keys.

    Keeping the set of distances keeps scores comparable with other clauses'.
    """
    dealt = distances.astype(np.float64)
    # The small steps keep the order among equal distances.
    steps = np.linspace(1 - 1e-6, 1, len(positions))
    dealt[positions[np.argsort(keys, kind="stable")]] = distances[positions] * steps
    return dealt


def rerank(
    distances: np.ndarray,
    examples: np.ndarray,
    rows_at: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The distances, with the nearest re-ranked.

    `examples` are (m, length) uint8 descriptors, and `rows_at` gives those of the pictures at some positions.
    """
    positions = shortlist(distances, SHORTLIST)
    # Among few pictures everything is everything's neighbor, and the graph knows less than the distances.
    neighbors = min(_NEIGHBORS, len(positions) // 6)
    if neighbors < 3:
        return distances
    nearest = _nearest(l1_between_all(np.concatenate([examples, rows_at(positions)])), neighbors)
    likeness = _diffuse(nearest, _links(nearest), len(examples))[len(examples) :]
    # The distance stays a factor, so that a near copy stays ahead of pictures that are only well connected.
    return reordered(distances, positions, distances[positions] / np.sqrt(likeness + 0.1 * likeness.mean()))


def _links(nearest: np.ndarray) -> np.ndarray:
    """The weight of each link in `nearest`, by its rank at both ends, normalized by both ends' degrees."""
    count, neighbors = nearest.shape
    sources, by_rank = np.arange(count)[:, None], 1 / (np.arange(neighbors, dtype=np.float32) + 3)
    outward = np.zeros((count, count), np.float32)
    outward[sources, nearest] = by_rank
    weights = _ONE_SIDED * by_rank + (1 - _ONE_SIDED) * np.sqrt(by_rank * outward[nearest, sources])
    degrees = weights.sum(axis=1) + np.bincount(nearest.ravel(), weights.ravel(), count)
    return (_PASSED_ON * weights / np.sqrt(degrees[sources] * degrees[nearest])).astype(np.float32)


@njit(cache=True, nogil=True)
def _nearest(distances: np.ndarray, neighbors: int) -> np.ndarray:
    """For each picture, the others that are nearest to it, in order."""
    count = len(distances)
    nearest = np.empty((count, neighbors), np.int32)
    keys = np.empty(count, np.int32)
    for source in range(count):
        # With the index in its low byte a key is unique, and each neighbor costs one vectorized minimum.
        for other in range(count):
            keys[other] = distances[source, other] << 8 | other
        keys[source], passed = -1, np.int32(-1)
        for rank in range(neighbors):
            least = np.int32(2**31 - 1)
            for other in range(count):
                least = min(least, keys[other] if keys[other] > passed else np.int32(2**31 - 1))
            nearest[source, rank], passed = least & 255, least
    return nearest


@njit(cache=True, nogil=True, fastmath=True)
def _diffuse(nearest: np.ndarray, links: np.ndarray, sources: int) -> np.ndarray:
    """How much reaches each picture from the first `sources`. Links carry both ways."""
    likeness = np.zeros(len(nearest), np.float32)
    for _ in range(_STEPS + 1):
        spread = np.zeros(len(nearest), np.float32)
        spread[:sources] = 1
        for picture in range(len(nearest)):
            received = np.float32(0)
            for rank in range(nearest.shape[1]):
                other = np.uint32(nearest[picture, rank])
                received += links[picture, rank] * likeness[other]
                spread[other] += links[picture, rank] * likeness[picture]
            spread[picture] += received
        likeness = spread
    return likeness
