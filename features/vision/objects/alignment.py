"""One question to the inverted file: which pictures hold these keypoints in the same arrangement."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from features.vision.objects.inverted_file import InvertedFile, Neighbours
from features.vision.objects.keypoints import Keypoints, unpack_frames
from features.vision.objects.sighting import inside, plausible, project
from features.vision.objects.verification import (
    MOST_WEIGHT,
    consensus,
    evidence,
    fit,
    guided_matches,
    pair_up,
)

PROMISING = 0.4  # evidence that is worth another round of guided matching
ROUNDS = 3
ANOTHER = 0.12  # the support that a further occurrence needs, as a share of the first one's


@dataclass(frozen=True, eq=False)
class Alignment:
    """`pairs` are the matched keypoints (see `verification.fit`), and `evidence` is their weight."""

    picture: int
    homography: np.ndarray
    pairs: np.ndarray
    evidence: float


class Candidates:
    """The pictures that hold near neighbours of the asking keypoints, which lie inside `outline`.

    Only the first `looked_up` keypoints go to the index. All of them take part in verification.
    """

    def __init__(self, index: InvertedFile, asking: Keypoints, outline: np.ndarray, looked_up: int) -> None:
        self._index, self._asking, self._outline = index, asking, outline
        found = index.neighbours(asking.vectors[:looked_up], asking.signatures[:looked_up])
        weight = _weights(found)
        order = np.argsort(found.picture - weight / 2)
        self._pictures, starts = np.unique(found.picture[order], return_index=True)
        self._starts = np.append(starts, len(order))
        self._ours, self._theirs = asking.frames[found.asking[order]], unpack_frames(found.frames[order])
        self._weight = weight[order]
        self._support, self._agreed = consensus(self._starts, self._ours, self._theirs, self._weight)

    def alignments(self, enough: float, patience: int, skip: set[int]) -> Iterator[Alignment]:
        """Verify the likeliest pictures first, until `patience` in a row have less than `enough` evidence."""
        failures = 0
        for group in np.argsort(-self._support, kind="stable").tolist():
            picture, first = int(self._pictures[group]), self._starts[group]
            if picture in skip:
                continue
            rows = first + np.flatnonzero(self._agreed[first : self._starts[group + 1]])
            if alignment := self._grown(picture, rows, *self._index.keypoints(picture)):
                yield alignment
            failures = 0 if alignment and alignment.evidence >= enough else failures + 1
            if failures >= patience:
                return

    def further(self, alignment: Alignment, enough: float) -> Iterator[Alignment]:
        """The picture's other occurrences: what can still be verified outside those already found."""
        picture, group = alignment.picture, int(self._pictures.searchsorted(alignment.picture))
        rows = np.arange(self._starts[group], self._starts[group + 1])
        packed, signatures = self._index.keypoints(picture)
        while True:
            taken = project(alignment.homography, self._outline)
            rows = rows[~inside(taken, self._theirs[rows])]
            support, agreed = consensus(
                np.array([0, len(rows)]), self._ours[rows], self._theirs[rows], self._weight[rows]
            )
            if support[0] < ANOTHER * self._support[group]:
                return
            free = ~inside(taken, unpack_frames(packed))
            packed, signatures = packed[free], signatures[free]
            signatures.flags.writeable = packed.flags.writeable = False
            another = self._grown(picture, rows[agreed], packed, signatures)
            rows = rows[~agreed]
            if not another or another.evidence < enough:
                return
            yield (alignment := another)

    def _grown(
        self, picture: int, rows: np.ndarray, packed: np.ndarray, signatures: np.ndarray
    ) -> Alignment | None:
        """Fit the tentative matches in `rows`, and match again under that fit for as long as it pays."""
        asking, frames, weight = self._asking, unpack_frames(packed), self._weight[rows]
        pairs = pair_up(
            self._ours, rows, self._theirs, rows, weight * np.float32(MOST_WEIGHT / weight.mean())
        )
        homography, strength = fit(pairs), 0.0
        for _ in range(ROUNDS):
            pairs = guided_matches(
                homography, pairs, asking.frames, asking.signatures, asking.chance, frames, signatures
            )
            if not len(pairs):
                return None
            homography, before, strength = fit(pairs), strength, evidence(pairs)
            if strength < max(PROMISING, 1.25 * before):
                break
        if strength < PROMISING or not plausible(homography, self._outline):
            return None
        return Alignment(picture, homography, pairs, strength)


def _weights(found: Neighbours) -> np.ndarray:
    """A keypoint that matches much, or many times in one picture, says less (Jégou and others: burstiness)."""
    weight = found.weight**1.5 / np.sqrt(np.bincount(found.asking, found.weight)[found.asking] + 0.1)
    _, burst, sizes = np.unique(found.picture << 16 | found.asking, return_inverse=True, return_counts=True)
    return (weight / np.sqrt(sizes[burst])).astype(np.float32)
