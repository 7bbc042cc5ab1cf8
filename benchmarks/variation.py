"""Synthetic descriptors: real ones, varied with a seed."""

import numpy as np
from numba import njit

from search.indexes.segment import Segment

# These hold roots of shares. Mixed as shares, they describe a collage of the two pictures.
HISTOGRAMS = {"histogram", "chromaticity", "ratios"}
# These cannot be averaged. Each value is one parent's or the other's.
CODES = {"layout", "colors", "shares"}
UNMIXED = {"size", "original", "fingerprint"}
NOISE = 0.06  # the standard deviation of each value's gain, about its usual value or zero
_PATTERNS = 1021


def varied(seeds: Segment, numbers: np.ndarray, unchanged: int) -> Segment:
    """The stills with these ids. Those up to `unchanged` are the first seeds themselves.

    Each other is a seed mixed with up to 45% of a second, with noise. The same id has the same two parents
    for every extractor that has the same seeds.
    """
    is_real = numbers <= unchanged
    first, second, dice = (_hashed(numbers, salt) for salt in range(3))
    first = np.where(is_real, numbers - 1, first % len(seeds))
    mixture = np.where(is_real, 0, 0.45 * dice / 2**31).astype(np.float32)
    rng = np.random.default_rng(int(numbers[0]))
    arrays, offsets = {}, {}
    for name, rows in seeds.arrays.items():
        counts = np.diff(seeds.offsets[name])
        offsets[name] = np.concatenate([[0], counts[first].cumsum()])
        if (counts == 1).all() and name not in UNMIXED:
            patterns = np.where(is_real, 0, rng.integers(1, _PATTERNS, len(numbers)))
            arrays[name] = _mixed(name, rows, first, second % len(seeds), mixture, patterns)
        else:
            shifts = np.repeat(seeds.offsets[name][first] - offsets[name][:-1], counts[first])
            arrays[name] = rows[np.arange(len(shifts)) + shifts]
            _disturb(name, arrays[name][offsets[name][is_real.sum()] :], rng)
    return Segment(numbers, arrays, offsets)


def _hashed(numbers: np.ndarray, salt: int) -> np.ndarray:
    bits = numbers.astype(np.uint64) * np.uint64(3) + np.uint64(salt)
    for _ in range(2):
        bits = (bits ^ bits >> np.uint64(31)) * np.uint64(0xBF58476D1CE4E5B9)
    return (bits >> np.uint64(33)).astype(np.int64)


def _mixed(
    name: str,
    rows: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    mixture: np.ndarray,
    patterns: np.ndarray,
) -> np.ndarray:
    flat, rng = rows.reshape(len(rows), -1), np.random.default_rng(0)
    if name in CODES:
        chances = rng.random((_PATTERNS, flat.shape[1]), np.float32)
        mixed = np.where(chances[patterns] < mixture[:, None], flat[second], flat[first])
    else:
        gains = 1 + NOISE * rng.standard_normal((_PATTERNS, flat.shape[1]), np.float32)
        gains[0] = 1
        if rows.dtype == np.uint8:
            usual = None if name in HISTOGRAMS else flat.mean(axis=0, dtype=np.float32)
            mixed = _mixed_bytes(flat, first, second, mixture, gains, patterns, usual)
        else:
            mixed = (flat[first] + mixture[:, None] * (flat[second] - flat[first])) * gains[patterns]
    return mixed.astype(rows.dtype, copy=False).reshape(-1, *rows.shape[1:])


@njit(cache=True, fastmath=True)
def _mixed_bytes(
    rows: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    mixture: np.ndarray,
    gains: np.ndarray,
    patterns: np.ndarray,
    usual: np.ndarray | None,
) -> np.ndarray:
    mixed = np.empty((len(first), rows.shape[1]), np.uint8)
    for row in range(len(first)):
        one, other, share, gain = rows[first[row]], rows[second[row]], mixture[row], gains[patterns[row]]
        # A mean of two lies nearer the usual than real pictures do, unless it is stretched back.
        stretch = np.float32(1 / np.sqrt(share**2 + (1 - share) ** 2))
        for index in range(rows.shape[1]):
            a, b = np.float32(one[index]), np.float32(other[index])
            if usual is None:
                value = np.sqrt(a * a + share * (b * b - a * a)) * gain[index]
            else:
                value = usual[index] + (a + share * (b - a) - usual[index]) * stretch * gain[index]
            mixed[row, index] = np.int32(min(max(value + np.float32(0.5), np.float32(0)), np.float32(255)))
    return mixed


def _disturb(name: str, rows: np.ndarray, rng: np.random.Generator) -> None:
    """Regions and locales are jittered. Keypoints keep their words, but no longer show their seed's object."""
    if name in ("vectors", "colors"):
        rows[:] = rows * (1 + NOISE * rng.standard_normal(rows.shape, np.float32))
    elif name == "signatures":
        rows[:] = np.roll(rows, rng.integers(len(rows) + 1), axis=0)
    elif name == "fingerprint":
        rows ^= rng.integers(2**64, size=rows.shape, dtype=np.uint64) << np.uint64(16)
