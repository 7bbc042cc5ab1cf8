"""From a descriptor to a visual word and a 16-byte signature.

The vocabulary is the same in every library, so nothing is trained when pictures are added. It comes from
drawn shapes and scikit-image's sample pictures: see `benchmarks/object_vocabulary.py`.
"""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

FILE = Path(__file__).with_name("vocabulary.npz")
DIMENSIONS = 64  # one machine word holds one bit of each
HALF_WORDS = 256  # a word is a pair of these: an inverted multi-index (Babenko and Lempitsky)
WORDS = HALF_WORDS**2
# Bits a dimension, and the step in standard deviations that suits a normal variable (Max, 1960).
STORED_BITS, STORED_STEP = 2, 0.996
ASKING_BITS, ASKING_STEP = 3, 0.586


@dataclass(frozen=True)
class Vocabulary:
    mean: np.ndarray  # (128,)
    axes: np.ndarray  # (128, DIMENSIONS): principal axes, whitened
    centres: np.ndarray  # (2, HALF_WORDS, DIMENSIONS / 2)
    strangers: np.ndarray  # (DIMENSIONS, n): vectors of unrelated keypoints

    def project(self, descriptors: np.ndarray) -> np.ndarray:
        return _unit((descriptors - self.mean) @ self.axes)

    def nearness(self, vectors: np.ndarray) -> np.ndarray:
        """(2, n, HALF_WORDS): the higher, the nearer that half of the vector is to that centre."""
        nearness = np.stack(np.split(vectors, 2, axis=1)) @ self.centres.transpose(0, 2, 1)
        nearness -= (self.centres**2).sum(axis=2)[:, None] / 2
        return nearness

    def chance(self, vectors: np.ndarray) -> np.ndarray:
        """The cosine that each vector reaches with about one stranger in a hundred. A plain edge's is high."""
        return _upper_tail(vectors @ self.strangers)

    def words(self, vectors: np.ndarray) -> np.ndarray:
        first, second = self.nearness(vectors).argmax(axis=2)
        return (first * HALF_WORDS + second).astype(np.uint16)


@cache
def vocabulary() -> Vocabulary:
    with np.load(FILE) as arrays:
        return Vocabulary(**{name: arrays[name].astype(np.float32) for name in arrays})


def stored_signatures(vectors: np.ndarray) -> np.ndarray:
    """(n, 2) uint64: the low and the high bit of each dimension's level."""
    return _bit_planes(_levels(vectors, STORED_BITS, STORED_STEP), STORED_BITS)


def asking_signatures(vectors: np.ndarray) -> np.ndarray:
    """(n, 4) uint64: three bit planes, since the asking side is not stored, and the squared length."""
    levels = _levels(vectors, ASKING_BITS, ASKING_STEP)
    squared_length = ((2 * levels.astype(np.int16) - 7) ** 2).sum(axis=1).astype(np.uint64)
    return np.column_stack([_bit_planes(levels, ASKING_BITS), squared_length])


def restore(signatures: np.ndarray) -> np.ndarray:
    """Vectors close to those that gave these stored signatures."""
    bits = np.unpackbits(np.ascontiguousarray(signatures).view(np.uint8), axis=1)
    return _unit((bits[:, :DIMENSIONS] + 2 * bits[:, DIMENSIONS:]).astype(np.float32) - 1.5)


def _population_count(_typing: Any, _word: Any) -> Any:
    """The number of bits set, in one instruction."""
    return types.int64(types.uint64), lambda _context, builder, _signature, values: builder.ctpop(values[0])


_ones: Any = intrinsic(_population_count)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def cosine(asking: np.ndarray, i: int, stored: np.ndarray, j: int) -> float:
    """The cosine between asking signature i and stored signature j."""
    low, high = stored[j, 0], stored[j, 1]
    unlike = 0
    for plane in range(ASKING_BITS):
        unlike += (_ones(asking[i, plane] ^ low) + 2 * _ones(asking[i, plane] ^ high)) << plane
    squared_length = 9 * DIMENSIONS - 8 * _ones(low ^ high)
    return np.float32(21 * DIMENSIONS - 2 * unlike) / math.sqrt(  # type: ignore[return-value]
        np.float32(squared_length * np.int64(asking[i, 3]))
    )


@njit(cache=True, nogil=True, fastmath=True)
def _upper_tail(cosines: np.ndarray) -> np.ndarray:
    """A sixth-power mean of each row's positive values: steadier and quicker than a percentile."""
    tail = np.empty(len(cosines), np.float32)
    for i in range(len(cosines)):
        total = np.float32(0)
        for j in range(cosines.shape[1]):
            square = max(cosines[i, j], np.float32(0)) ** 2
            total += square * square * square
        tail[i] = 1.8 * (total / cosines.shape[1]) ** (1 / 6)
    return tail


def _levels(vectors: np.ndarray, bits: int, step: float) -> np.ndarray:
    levels = np.floor(vectors * np.float32(math.sqrt(DIMENSIONS) / step)) + 2 ** (bits - 1)
    return levels.clip(0, 2**bits - 1).astype(np.uint8)


def _bit_planes(levels: np.ndarray, bits: int) -> np.ndarray:
    return np.packbits(np.hstack([levels & (1 << plane) for plane in range(bits)]), axis=1).view(np.uint64)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
