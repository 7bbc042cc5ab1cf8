"""One question to the inverted file: which pictures hold these keypoints in the same arrangement."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from features.vision.objects.holdings import Holdings
from features.vision.objects.inverted_file import Neighbours
from features.vision.objects.keypoints import Keypoints, unpack_frames
from features.vision.objects.miniature import Shading, extent_of
from features.vision.objects.sighting import distortion, inside, plausible, project
from features.vision.objects.verification import (
    MOST_WEIGHT,
    consensus,
    evidence,
    fit,
    guided_matches,
    pair_up,
    spread,
)

PROMISING = 0.4  # evidence that is worth another round of guided matching
ROUNDS = 3
ANOTHER = 0.12  # the support that a further occurrence needs, as a share of the first one's
LEAST_EVIDENCE, CHANCE_EVIDENCE = 1.0, 1.2
WELL_SPREAD = 0.6  # the side of the matches' patch, in that of all the keypoints that ask
LOOSE_WEIGHT, USUAL_WEIGHT = 0.055, 0.1  # mean weights of the matches
USUAL_AGREEMENT = 0.3
FEW_MATCHES = 33
HOPEFUL = 0.7  # a strength that is not counted as a failure
DOUBTFUL = 0.25  # the least strength that is reported


@dataclass(frozen=True, eq=False)
class Question:
    """The keypoints and the shading of what lies inside an outline."""

    keypoints: Keypoints
    outline: np.ndarray
    shading: Shading

    @cached_property
    def middle(self) -> np.ndarray:
        return self.outline.mean(axis=0)

    @cached_property
    def spread(self) -> float:
        rows = np.column_stack([self.keypoints.frames[:, :2], np.ones(len(self.keypoints.frames))])
        return spread(rows[:, :2], rows[:, 2]) + 1e-9

    @cached_property
    def enough(self) -> float:
        """Evidence that unrelated pictures seldom reach. Chance grows with the number of keypoints that ask."""
        return LEAST_EVIDENCE + CHANCE_EVIDENCE * (len(self.keypoints.frames) / 1000) ** 0.5


@dataclass(frozen=True, eq=False)
class Alignment:
    """`pairs` are the matched keypoints (see `verification.fit`). Chance seldom gives a `strength` of 1."""

    picture: int
    homography: np.ndarray
    pairs: np.ndarray
    agreement: float | None
    strength: float


class Candidates:
    """The pictures that hold near neighbours of the question's keypoints.

    Only the first `looked_up` keypoints go to the index. All of them take part in verification.
    """

    def __init__(self, holdings: Holdings, question: Question, looked_up: int) -> None:
        self._holdings, self._question, asking = holdings, question, question.keypoints
        found = holdings.index.neighbours(asking.vectors[:looked_up], asking.signatures[:looked_up])
        weight = _weights(found)
        order = np.argsort(found.picture - weight / 2)
        self._pictures, starts = np.unique(found.picture[order], return_index=True)
        self._starts = np.append(starts, len(order))
        self._ours, self._theirs = asking.frames[found.asking[order]], unpack_frames(found.frames[order])
        self._weight = weight[order]
        self._support, self._agreed = consensus(self._starts, self._ours, self._theirs, self._weight)

    def alignments(self, patience: int, skip: Collection[int] = ()) -> Iterator[Alignment]:
        """Verify the likeliest pictures first, until `patience` in a row have failed."""
        failures = 0
        for group in np.argsort(-self._support, kind="stable").tolist():
            picture, first = int(self._pictures[group]), self._starts[group]
            if picture in skip:
                continue
            rows = first + np.flatnonzero(self._agreed[first : self._starts[group + 1]])
            if alignment := self._grown(picture, rows, *self._holdings.index.keypoints(picture)):
                yield alignment
            failures = 0 if alignment and alignment.strength >= HOPEFUL else failures + 1
            if failures >= patience:
                return

    def further(self, alignment: Alignment) -> Iterator[Alignment]:
        """The picture's other occurrences: what can still be verified outside those already found."""
        picture, group = alignment.picture, int(self._pictures.searchsorted(alignment.picture))
        rows = np.arange(self._starts[group], self._starts[group + 1])
        packed, signatures = self._holdings.index.keypoints(picture)
        while True:
            taken = project(alignment.homography, self._question.outline)
            rows = rows[~inside(taken, self._theirs[rows], 0.0)]
            support, agreed = consensus(
                np.array([0, len(rows)]), self._ours[rows], self._theirs[rows], self._weight[rows]
            )
            if support[0] < ANOTHER * self._support[group]:
                return
            free = ~inside(taken, unpack_frames(packed), 0.0)
            packed, signatures = packed[free], signatures[free]
            signatures.flags.writeable = packed.flags.writeable = False
            another = self._grown(picture, rows[agreed], packed, signatures)
            rows = rows[~agreed]
            if not another or another.strength < 1:
                return
            yield (alignment := another)

    def _grown(
        self, picture: int, rows: np.ndarray, packed: np.ndarray, signatures: np.ndarray
    ) -> Alignment | None:
        """Fit the tentative matches in `rows`, and match again under that fit for as long as it pays."""
        asking, frames, weight = self._question.keypoints, unpack_frames(packed), self._weight[rows]
        pairs = pair_up(
            self._ours, rows, self._theirs, rows, weight * np.float32(MOST_WEIGHT / weight.mean())
        )
        homography, found = fit(pairs), 0.0
        for _ in range(ROUNDS):
            pairs = guided_matches(
                homography, pairs, asking.frames, asking.signatures, asking.chance, frames, signatures
            )
            if not len(pairs):
                return None
            homography, before, found = fit(pairs), found, evidence(pairs)
            if found < max(PROMISING, 1.25 * before):
                break
        return self._judged(picture, homography, pairs, found) if found >= PROMISING else None

    def _judged(
        self, picture: int, homography: np.ndarray, pairs: np.ndarray, found: float
    ) -> Alignment | None:
        """Lines of print match one another by the dozen, but loosely, in patches, and not in their shading."""
        question, stored = self._question, self._holdings.arrays(picture)
        extent = extent_of(*stored["original"][0])
        weights = pairs[:, 6]
        covered = max(
            spread(pairs[:, :2], weights) / question.spread, spread(pairs[:, 2:4], weights) / extent.prod()
        )
        strength = found / question.enough * min(covered**0.5 / WELL_SPREAD, 1)
        closeness = weights.sum() / len(weights)
        strength *= max(closeness / USUAL_WEIGHT, 1) ** 0.7 * min(closeness / LOOSE_WEIGHT, 1)
        if strength < DOUBTFUL or not plausible(homography, question.outline):
            return None
        agreement = question.shading.agreement(homography, stored["miniature"][0], extent)
        # A skewed fit can explain a few matches of any two pictures.
        strength *= math.exp(-distortion(homography, question.middle) * (FEW_MATCHES / len(pairs)) ** 4)
        if agreement is not None:
            strength *= _backing(agreement, closeness)
        return Alignment(picture, homography, pairs, agreement, float(strength))


def _backing(agreement: float, closeness: float) -> float:
    """What the agreement of the shading does to the strength of matches with this mean weight.

    Smooth shading, as of glare, agrees by chance, so it cannot make up for loose matches. Close matches promise
    close agreement: without it they are mere corners and dots, as in any drawing.
    """
    credit = min(agreement, 6 * closeness) - max(USUAL_AGREEMENT, 3 * closeness)
    return math.exp(1.2 * credit - 3 * max(3 * closeness - agreement, 0))


def _weights(found: Neighbours) -> np.ndarray:
    """A keypoint that matches much, or many times in one picture, says less (Jégou and others: burstiness)."""
    weight = found.weight**1.5 / np.sqrt(np.bincount(found.asking, found.weight)[found.asking] + 0.1)
    _, burst, sizes = np.unique(found.picture << 16 | found.asking, return_inverse=True, return_counts=True)
    return (weight / np.sqrt(sizes[burst])).astype(np.float32)
