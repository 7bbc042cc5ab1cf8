"""The inverted file: from a visual word to the keypoints that have it, and so to a keypoint's near neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from features.vision.objects.vocabulary import HALF_WORDS, WORDS, cosine, vocabulary

KEYPOINT_BITS = 10  # a posting is a picture's number, then its keypoint's
# Postings read for each asking keypoint: a few more once the library has outgrown this many keypoints.
POSTINGS_READ, SMALL_LIBRARY, GROWTH = 1000, 500_000, 0.3
NEAREST_HALVES = 24
NEIGHBOURS = 24
# A neighbour counts by how far it beats the keypoint's NEIGHBOURS-th best, kept within these cosines.
LOWEST_BAR, HIGHEST_BAR = 0.5, 0.85
_LEVELS = 128  # of cosine
# Pairs of ranks, one for each half of a word, with the likelier pairs first.
_RANKS: np.ndarray = np.array(
    sorted(np.ndindex(NEAREST_HALVES, NEAREST_HALVES), key=lambda ranks: (ranks[0] + 1.5) * (ranks[1] + 1.5))[
        :160
    ]
)


@dataclass(frozen=True)
class Shelf:
    """The stacked keypoints of some pictures: picture p has rows offsets[p] to offsets[p + 1]."""

    offsets: np.ndarray
    frames: np.ndarray
    signatures: np.ndarray
    postings: np.ndarray
    word_starts: np.ndarray
    allowed: np.ndarray  # a bool for each picture


@dataclass(frozen=True)
class Neighbours:
    """Tentative matches, one a row. Pictures are numbered through all the shelves."""

    asking: np.ndarray
    picture: np.ndarray
    frames: np.ndarray  # of the stored keypoint, packed
    weight: np.ndarray


def file_keypoints(words: np.ndarray, offsets: np.ndarray, pictures: np.ndarray) -> dict[str, np.ndarray]:
    """The postings of these pictures' keypoints, in the order of the words, and where each word's start."""
    counts = np.diff(offsets)[pictures]
    keypoint = np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)
    words = words[offsets[pictures].repeat(counts) + keypoint]
    postings = (pictures.repeat(counts) << KEYPOINT_BITS | keypoint).astype(np.uint32)
    return {
        "postings": postings[np.argsort(words, kind="stable")],
        "word_starts": np.append(0, np.cumsum(np.bincount(words, minlength=WORDS))).astype(np.uint32),
    }


class InvertedFile:
    """The shelves of a library, searched as one: the answer does not depend on how pictures are shelved."""

    def __init__(self, shelves: Sequence[Shelf]) -> None:
        self.shelves = shelves
        self.firsts = np.cumsum([0] + [len(shelf.allowed) for shelf in shelves])
        self.lengths = sum((np.diff(shelf.word_starts) for shelf in shelves), np.zeros(WORDS, np.uint32))
        allowed = sum(int(np.diff(shelf.offsets)[shelf.allowed].sum()) for shelf in shelves)
        # Under a filter some postings are passed over, so more of them are read.
        passed_over = int(self.lengths.sum()) / max(allowed, 1)
        self.budget = int(POSTINGS_READ * max(allowed / SMALL_LIBRARY, 1) ** GROWTH * passed_over)

    def keypoints(self, picture: int) -> tuple[np.ndarray, np.ndarray]:
        """A picture's packed frames and signatures."""
        number = int(np.searchsorted(self.firsts, picture, side="right")) - 1
        shelf, place = self.shelves[number], picture - self.firsts[number]
        rows = slice(shelf.offsets[place], shelf.offsets[place + 1])
        return shelf.frames[rows], shelf.signatures[rows]

    def neighbours(self, vectors: np.ndarray, signatures: np.ndarray) -> Neighbours:
        probes = _probes(vocabulary().nearness(vectors), self.lengths, self.budget, _RANKS)
        tally = np.zeros((len(vectors), _LEVELS + 1), np.int32)
        found = [
            _scan(probes, signatures, s.word_starts, s.postings, s.offsets, s.signatures, s.allowed, tally)
            for s in self.shelves
        ]
        at_least = np.cumsum(tally[:, ::-1], axis=1)
        bar = (_LEVELS - (at_least < NEIGHBOURS).sum(axis=1)).clip(
            LOWEST_BAR * _LEVELS, HIGHEST_BAR * _LEVELS
        )
        parts = []
        for shelf, first, rows in zip(self.shelves, self.firsts, found, strict=False):
            asking, picture, row, level = rows[rows[:, 3] > bar[rows[:, 0]]].T
            parts.append((asking, picture + first, shelf.frames[row], (level - bar[asking]) / _LEVELS))
        return Neighbours(*(np.concatenate(column) for column in zip(*parts, strict=True)))


@njit(cache=True, nogil=True)
def _probes(nearness: np.ndarray, lengths: np.ndarray, budget: int, ranks: np.ndarray) -> np.ndarray:
    """For each keypoint, the nearest words whose postings fill the budget, ended by -1."""
    probes = np.empty((nearness.shape[1], len(ranks) + 1), np.int32)
    keys = np.empty(HALF_WORDS, np.int32)
    nearest = np.empty((2, NEAREST_HALVES), np.int32)
    for i in range(nearness.shape[1]):
        for half in range(2):
            for centre in range(HALF_WORDS):
                keys[centre] = (
                    np.int32((nearness[half, i, centre] + np.float32(2)) * np.float32(1e6)) << 8 | centre
                )
            for rank in range(NEAREST_HALVES):  # repeated maxima run on vectors, and beat a sort
                best = np.int32(0)
                for centre in range(HALF_WORDS):
                    best = max(best, keys[centre])
                nearest[half, rank] = best & 255
                keys[best & 255] = 0
        count, read = 0, 0
        for pair in range(len(ranks)):
            word = nearest[0, ranks[pair, 0]] * HALF_WORDS + nearest[1, ranks[pair, 1]]
            probes[i, count] = word
            count += lengths[word] > 0
            read += lengths[word]
            if read >= budget:
                break
        probes[i, count] = -1
    return probes


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _scan(
    probes: np.ndarray,
    asking: np.ndarray,
    starts: np.ndarray,
    postings: np.ndarray,
    offsets: np.ndarray,
    signatures: np.ndarray,
    allowed: np.ndarray,
    tally: np.ndarray,
) -> np.ndarray:
    """Rows of (asking keypoint, picture, row, level of cosine) that may be neighbours; `tally` counts levels."""
    found, count = np.empty((len(probes) * NEIGHBOURS, 4), np.int32), 0
    most = 0
    for i in range(len(probes)):
        total = 0
        for word in probes[i]:
            if word < 0:
                break
            total += starts[word + 1] - starts[word]
        most = max(most, total)
    pictures, rows = np.empty(most + 1, np.uint32), np.empty(most + 1, np.uint32)
    fetched, levels = np.empty((most, 2), np.uint64), np.empty(most, np.int32)
    for i in range(len(probes)):
        # Separate short loops let the processor fetch many signatures at once.
        read = 0
        for word in probes[i]:
            if word < 0:
                break
            for place in range(starts[word], starts[word + 1]):
                picture = np.uint32(postings[place] >> KEYPOINT_BITS)
                pictures[read], rows[read] = (
                    picture,
                    offsets[picture] + (postings[place] & 2**KEYPOINT_BITS - 1),
                )
                read += allowed[picture]
        for k in range(read):
            fetched[k, 0], fetched[k, 1] = signatures[rows[k], 0], signatures[rows[k], 1]
        for k in range(read):
            levels[k] = max(np.int32(cosine(asking, i, fetched, k) * _LEVELS), np.int32(0))
        for k in range(read):
            tally[i, levels[k]] += 1
        bar, better = _LEVELS, tally[i, _LEVELS]
        while bar > HIGHEST_BAR * _LEVELS or (bar > LOWEST_BAR * _LEVELS and better < NEIGHBOURS):
            bar -= 1
            better += tally[i, bar]
        if count + better > len(found):
            found = np.concatenate((found, np.empty((len(found) + better, 4), np.int32)))
        for k in range(read):
            if levels[k] > bar:
                found[count, 0], found[count, 1], found[count, 2], found[count, 3] = (
                    i,
                    pictures[k],
                    rows[k],
                    levels[k],
                )
                count += 1
    return found[:count]
