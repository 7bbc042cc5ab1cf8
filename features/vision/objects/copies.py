"""Copies: pictures that share their pixels with the example, however resized, cropped or dressed up.

Keypoints or a fingerprint propose where the example lies in a picture, and the shading must then agree.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from features.vision.objects.alignment import Candidates, Question
from features.vision.objects.holdings import Holdings
from features.vision.objects.keypoints import Keypoints, describe, mirrored, unpack_frames
from features.vision.objects.miniature import Shading, agreement_of_wholes, extent_of, fingerprint, miniature
from features.vision.objects.retrieval import FEWEST_KEYPOINTS
from features.vision.objects.sighting import Sighting, project
from features.vision.objects.verification import MOST_WEIGHT, guided_matches
from features.vision.objects.vocabulary import vocabulary
from features.vision.picture import Picture

LOOKED_UP, PATIENCE = 300, 6
SAME_PRINT = 14  # bits of a fingerprint that may differ
MOST_PRINTS = 200
AGREEMENT = 0.4  # leaves room for a large caption, or for burnt-out highlights
UNAIDED_AGREEMENT = 0.9  # where no keypoints agree, or the copy is tilted
CLOSE_MATCHES = 0.14  # the mean weight of a copy's keypoints: another photograph's are less alike
DETAILED, SAME_DETAIL = 300, 0.15  # from this many keypoints on, this share of them must match closely
SHARED = 0.4  # of the smaller of the two pictures
ASKEW = 0.012  # of the example's size: how far its corners may lie from a rectangle's


def find_copies(holdings: Holdings, example: Picture) -> list[Sighting]:
    """At most one sighting a picture."""
    extent = extent_of(example.width, example.height)
    flip = np.array([[-1, 0, extent[0]], [0, 1, 0], [0, 0, 1]])
    described = describe(example, rivals=True)
    reflection = Picture(cv2.flip(example.rgb, 1), example.visible[:, ::-1])
    views = (example, described, np.eye(3)), (reflection, mirrored(*described, extent[0]), flip)
    best: dict[int, Sighting] = {}
    for view, (frames, descriptors), onto_view in views:
        question = Question(
            Keypoints.telling(frames, vocabulary().project(descriptors)), _corners(extent), Shading.of(view)
        )
        for picture, homography, agreement in (
            *_by_keypoints(holdings, question),
            *_by_fingerprint(holdings, view, question.keypoints),
        ):
            shared = _shared(homography, extent, extent_of(*holdings.arrays(picture)["original"][0]))
            # Of two copies, the one with less added or cut away comes first.
            confidence = 0.5 + 0.5 * (min(agreement, 1) - AGREEMENT) / (1 - AGREEMENT) * (0.8 + 0.2 * shared)
            if shared and (picture not in best or confidence > best[picture].confidence):
                best[picture] = Sighting(picture, homography @ onto_view, confidence)
    return list(best.values())


def _by_keypoints(holdings: Holdings, question: Question) -> Iterator[tuple[int, np.ndarray, float]]:
    if len(question.keypoints.frames) < FEWEST_KEYPOINTS:
        return
    for found in Candidates(holdings, question, LOOKED_UP).alignments(PATIENCE):
        if found.strength < 1 or found.pairs[:, 6].mean() < CLOSE_MATCHES or found.agreement is None:
            continue
        if found.agreement >= _needed_agreement(project(found.homography, question.outline)):
            yield found.picture, found.homography, found.agreement


def _needed_agreement(corners: np.ndarray) -> float:
    """A copy is a rectangle, and nearly always an upright one. Even from the same spot, a new photograph is not."""
    sides = corners - np.roll(corners, 1, axis=0)
    slack = ASKEW * cv2.contourArea(corners) ** 0.5
    if np.abs(sides).min(axis=1).max() <= slack + 0.001:
        return AGREEMENT
    diagonals = np.linalg.norm(corners[:2] - corners[2:], axis=1)
    is_rectangle = max(np.linalg.norm(sides[0] + sides[2]), np.ptp(diagonals)) <= slack / 2
    return UNAIDED_AGREEMENT if is_rectangle else np.inf


def _by_fingerprint(
    holdings: Holdings, view: Picture, asking: Keypoints
) -> Iterator[tuple[int, np.ndarray, float]]:
    """Whole copies, which need no keypoints: a smooth or tiny picture has none, and a pattern's are all alike."""
    small = miniature(view)
    apart = np.bitwise_count(holdings.fingerprints ^ fingerprint(small))
    near = np.flatnonzero((apart <= SAME_PRINT) & holdings.allowed)
    for picture in near[np.argsort(apart[near], kind="stable")[:MOST_PRINTS]].tolist():
        stored = holdings.arrays(picture)
        if (agreement := agreement_of_wholes(small, stored["miniature"][0])) >= UNAIDED_AGREEMENT:
            stretch = extent_of(*stored["original"][0]) / extent_of(view.width, view.height)
            if not _differ_in_detail(asking, stored, stretch):
                yield picture, np.diag([*stretch, 1]), agreement


def _differ_in_detail(asking: Keypoints, stored: dict[str, np.ndarray], stretch: np.ndarray) -> bool:
    """Two pages of one book have the same miniature, but not the same keypoints."""
    count = min(len(asking.frames), len(stored["frames"]))
    if count < DETAILED:
        return False
    unturned = np.array([[0, 0, 0, 0, stretch.prod() ** 0.5, 0, 1]])
    ours, theirs = (asking.frames, asking.signatures, asking.chance), unpack_frames(stored["frames"])
    pairs = guided_matches(np.diag([*stretch, 1]), unturned, *ours, theirs, stored["signatures"])
    return (pairs[:, 6] >= MOST_WEIGHT).sum() < SAME_DETAIL * count


def _shared(homography: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> float:
    """The share of the larger picture that the two have in common, or 0 if they have too little."""
    placed = project(homography, _corners(ours))
    # A hair larger, because OpenCV can miss the overlap of polygons whose edges coincide.
    common, _ = cv2.intersectConvexConvex(placed, _corners(theirs + 2e-4) - np.float32(1e-4))
    smaller, larger = sorted([cv2.contourArea(placed), float(theirs.prod())])
    return min(common / larger, 1.0) if common >= SHARED * smaller else 0.0


def _corners(extent: np.ndarray) -> np.ndarray:
    return (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * extent).astype(np.float32)
